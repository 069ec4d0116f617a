#pragma once

#include "evaluator/base/json.h"
#include "evaluator/core/core.h"
#include "evaluator/incidents/outlook.h"
#include "exporter/http/access.h"

namespace heartwatch {

// A tenant may not know of other tenants' receivers.
bool MaySeeReceiver(const Caller& caller, const Config& config, std::string_view name);

// Who has heard of an incident, who has it, and who is next: the part of AgentView for that.
class IncidentView {
 public:
  IncidentView(const Incident& incident, const Core& core, Time now);

  void HideFrom(const Caller& caller, const Config& config);

  [[nodiscard]] bool acknowledged() const { return acknowledged_; }
  void AddTo(Json& alert) const;

 private:
  // For one rotation of its steps.
  struct OnCall {
    std::string rotation;
    std::vector<std::string> members;
    std::vector<std::string> receivers;
  };

  Clock clock_;
  int64_t id_;
  Time changed_at_;
  std::vector<Addressee> told_;
  std::string root_;  // The agent whose incident its pages go into, if another.
  std::vector<Addressee> told_of_root_;
  bool acknowledged_ = false;
  std::optional<Event> acknowledgement_;
  std::optional<NextPage> next_;
  std::vector<OnCall> on_call_;
};

}  // namespace heartwatch
