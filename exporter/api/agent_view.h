#pragma once

#include <string>

#include "evaluator/base/json.h"
#include "evaluator/core/core.h"
#include "exporter/api/incident_view.h"
#include "exporter/http/access.h"

namespace heartwatch {

// A page of agents ends early once their footprints add up to this.
inline constexpr size_t kMostViewedBytes = 8 << 20;

// An agent as the API shows it: copied under the lock, and put into JSON outside it.
class AgentView {
 public:
  AgentView(const Agent& agent, const Caller& caller, const Core& core, Time now);

  [[nodiscard]] const std::string& id() const { return agent_.id; }

  // Leaves out the agents, tenants and receivers that the caller may not see.
  void HideFrom(const Caller& caller, const Config& config);

  // One member of its JSON object.
  struct Member {
    std::string_view name;
    void (*append)(std::string& json, const AgentView& view);
  };
  static std::span<const Member> Members();

  void AppendTo(std::string& json, std::span<const Member> members) const;
  [[nodiscard]] Json ToJson() const;

 private:
  [[nodiscard]] std::vector<Time> RecentStarts() const;
  [[nodiscard]] std::vector<Json> InstancesJson() const;
  [[nodiscard]] Json HoldJson() const;
  [[nodiscard]] Json AlertJson() const;

  Agent agent_;
  Clock clock_;
  Time now_;
  Time since_;
  Evidence evidence_;
  std::vector<std::string> parents_;
  std::optional<Hold> hold_;
  int64_t behind_;
  std::optional<IncidentView> incident_;  // While it is down.
  std::vector<std::string> tenants_;
  bool controlled_ = false;
  bool may_respond_ = false;
  bool silenced_;
  bool flapping_ = false;
};

}  // namespace heartwatch
