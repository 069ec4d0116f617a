#pragma once

#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/reporter.h"
#include "tests/unit/support/rig.h"

namespace heartwatch::kubernetes {

// One object called "it", whose reporter talks to the real core on a virtual clock. heartwatch has
// its built-in settings.
class Watched {
 public:
  Watched(Resource resource, Json spec);

  // Each is merged into what was there. Null deletes.
  void SetObject(const Json& changes) { Set(resource_, "it", changes); }
  void SetPod(const std::string& name, const Json& changes) { Set(Resource::kPod, name, changes); }
  void SetJob(const std::string& name, const Json& changes) { Set(Resource::kJob, name, changes); }
  void SetNode(const std::string& name, const Json& changes) {
    Set(Resource::kNode, name, changes);
  }

  // The reporter looks only at news, and when it has asked to.
  void RunTo(Duration elapsed);

  // The next look is the first.
  void Restart();

  [[nodiscard]] std::string Ago(Duration length = 0s) const {
    return FormatTime(rig.wall() - length);
  }
  [[nodiscard]] std::string Events() const;  // Without its declaration.
  [[nodiscard]] const Agent& agent() { return rig.core().fleet().Get(id_); }

  Rig rig{"receivers: {chat: {type: discord, url: 'http://chat.invalid'}}"};
  AgentState state;
  bool adopted = false;

 private:
  void Set(Resource resource, const std::string& name, const Json& changes);
  void Declare(const std::string& id, const Json& settings);
  void Send(const std::string& id, Json packet);
  void Look();

  Resource resource_;
  std::string id_;
  std::map<std::pair<Resource, std::string>, Json> items_;
  Options options_;
  Cluster cluster_;
  DeadNodes nodes_;
  std::vector<std::string> behind_;
  std::unique_ptr<Reporter> reporter_;
  Time again_ = kNever;
};

}  // namespace heartwatch::kubernetes
