#pragma once

#include "tests/simulation/host.h"

namespace heartwatch::simulation {

// The team behind the rotation. It knows who is really on call, and puts that on record.
class Team {
 public:
  Team(World& world, Record& record, Host& host) : world_(world), record_(record), host_(host) {}

  // Somebody covers for a while, and may think better of it.
  void SwapShift();
  Story Play();
  // After a cover or the date has changed, and at the end.
  void Look(bool last = false);

 private:
  struct Swap {
    ReceiverId member;
    Span span;  // By the calendar of the team's own machines.
  };

  World& world_;
  Record& record_;
  Host& host_;
  std::deque<Swap> swaps_;
  int64_t last_cover_ = 0;
  ReceiverId on_call_ = kMembers[0];
  std::array<Duration, kReceivers> off_since_{};
};

}  // namespace heartwatch::simulation
