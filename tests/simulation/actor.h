#pragma once

#include "tests/simulation/host.h"

namespace heartwatch::simulation {

// One agent, and the network between it and heartwatch. Its mood changes until the faults stop.
class Actor {
 public:
  Actor(World& world, Host& host, size_t agent);
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

 private:
  enum class Mood : uint8_t {
    kWell,
    kDead,
    kCrashing,
    kFailed,
    kErring,
    kDegraded,
    kStuck,
    kLeaving
  };

  void Act();
  Duration ActAsProcess();
  Duration ActAsJob();
  [[nodiscard]] Heartbeat Beat(BeatType type) const;
  void Transmit(const Heartbeat& beat);
  void Deliver(const Heartbeat& beat, int attempts_left);

  World& world_;
  Host& host_;
  size_t agent_;
  Mood mood_ = Mood::kWell;
  bool running_ = false;
  int64_t serial_ = 0;  // Of its process or run.
  int64_t failures_ = 0;
  Time last_success_;
};

}  // namespace heartwatch::simulation
