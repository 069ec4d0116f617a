#pragma once

#include "tests/simulation/team.h"

namespace heartwatch::simulation {

// How hard a run is.
struct Pace {
  Duration lasts;         // Then comes the calm.
  Duration longest_rest;  // Between one agent's stories.
  Duration longest_lull;  // Between the faults of heartwatch and its receivers.
  bool has_undeclared_jobs = false;
};

// What the actors play on.
class Stage {
 public:
  // A client retries a report that it cannot do without for this long, as `heartwatch run` does.
  static constexpr Duration kRetryFor = 2min;
  static constexpr Duration kTimeout = 5s;
  static constexpr Duration kLongestDelay = 20s;

  Stage(uint64_t seed, const Pace& chosen, Tally& tally, std::string* trace)
      : pace(chosen), world(seed, tally, trace) {}

  // Long enough for the last story to be over in the eyes of the person on call.
  World::Nap Rest() { return world.Sleep(1h, pace.longest_rest); }

  // Half the time, until just before the slot of a job behind `cause`, if one comes soon enough.
  World::Nap AimAtSlot(const Profile& cause);

  // Records that `agent` breaks now, and then that it is well again.
  Failure& Break(std::string_view agent, std::string_view symptom, Duration patience);
  void Mend(Failure& failure);

  // Asks for quiet in a time to come. Returns whether that was taken.
  bool Plan(std::string_view agent, Span span, bool expect_runs);

  // One attempt. Returns whether heartwatch heard it.
  bool Send(const Profile& from, const Heartbeat& beat, std::function<void()> on_answer = {});

  // Retries until it is answered 200 or gives up, and tells `then` which. It gives up at once
  // when `alive` says that its process is gone.
  void Insist(const Profile& from, const Heartbeat& beat, std::function<void(bool)> then = {},
              std::function<bool()> alive = {}, Duration left = kRetryFor);

  const Pace pace;
  Record record;
  World world;
  Receivers receivers{world, record};
  Host host{world, record, receivers};
  Team team{world, record, host};
  std::vector<const Profile*> blocked;  // Nothing gets through these.
};

// The actors. Each plays until the world is calm, and then stays well.
Story PlayProxy(Stage& stage, const Profile& profile);
Story PlayService(Stage& stage, const Profile& profile);  // Gateways and workers too.
Story PlayPod(Stage& stage, const Profile& profile, size_t slot);
Story PlayJob(Stage& stage, const Profile& profile, size_t host);
Story PlayFaults(Stage& stage);  // Of heartwatch and its receivers, and the operator's doings.

// What the actors can do, by the names under which they count it.
std::vector<std::string_view> ServiceStoryNames();
std::vector<std::string_view> FaultNames();

}  // namespace heartwatch::simulation
