#pragma once

#include "evaluator/outbox/notification.h"
#include "tests/simulation/scenario.h"
#include "tests/simulation/world.h"

namespace heartwatch::simulation {

// The services that take heartwatch's messages, and their bad days.
class Receivers {
 public:
  enum class Trouble : uint8_t { kOutage, kLostAnswers, kRateLimit, kRefusal };

  struct Answer {
    Duration takes;
    Outcome outcome;
  };

  explicit Receivers(World& world) : world_(world) {}

  void Break(size_t receiver, Trouble trouble, Duration length);
  void Mend();

  Answer Ask(const Delivery& delivery);

  // A wait binds heartwatch from when it hears of it.
  void Heard(const Delivery& delivery, const Outcome& outcome);
  void ForgetWaits(ReceiverSet receivers);

 private:
  struct Service {
    Trouble trouble = Trouble::kOutage;
    Duration troubled_until{};
    bool patchy = false;
    Duration wait_ends{};
  };

  void CountMessages(const Delivery& delivery);

  World& world_;
  std::array<Service, kReceivers> services_;
};

}  // namespace heartwatch::simulation
