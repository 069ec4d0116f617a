#pragma once

#include "tests/simulation/process.h"

namespace heartwatch::simulation {

// The processes behind one agent id, and the things that can happen to them.
class Service {
 public:
  Service(Stage& stage, const Profile& profile);

  // An ordinary week. None of it deserves a page.
  Story Deploy();
  Story Restart();
  Story ScaleOut();
  Story Work();
  Story Hiccup();

  // Failures.
  Story Die();
  Story Crashloop();
  Story LoseWork();
  Story LoseReplicas();
  Story Ail();
  Story SucceedRarely();
  Story Worsen();
  Story Flap();

 private:
  // A new pod may have a new name. A process that restarts in its pod has the old one.
  void Start(size_t slot, bool new_pod = true, bool announced = true);
  void End(size_t slot, bool politely, std::optional<int64_t> exit_code = {});
  Story Roll();
  void AllowForGaps(Duration since);

  // Before its silence can be held against it, its parent must have been heard again,
  // and it must have had a heartbeat's time after that.
  [[nodiscard]] Duration Doubt() const { return profile_.parent.empty() ? 0s : 3 * kBeatEvery; }

  Failure& Report(size_t slot, Health health);
  void Heal(size_t slot);

  Stage& stage_;
  World& world_;
  const Profile& profile_;
  std::map<size_t, Process> processes_;
  std::map<size_t, std::string> names_;
  bool exit_unheard_ = false;
  int64_t serial_ = 0;
  int64_t version_ = 0;  // None is reported while this is 0.
};

}  // namespace heartwatch::simulation
