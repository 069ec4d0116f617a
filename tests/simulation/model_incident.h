#pragma once

#include <array>

#include "evaluator/outbox/notification.h"
#include "tests/simulation/scenario.h"

namespace heartwatch::simulation {

// What one incident owes to each receiver, what it may send, and what has been answered. A message
// whose answer was lost leaves no mark here, which is the only way that it may be sent again.
struct ModelIncident {
  enum class Ending : uint8_t { kOpen, kRecovered, kArchived };

  // Lets `listened` pass, in which the agent was down and nothing held its page back.
  void Escalate(Duration listened);

  // Checks one member of a request. `earlier` is whether its page comes first in the same request.
  void CheckMessage(const Notification& message, size_t receiver, bool earlier, Time now) const;
  void Answered(const Notification& message, size_t receiver, bool delivered);

  // For when nothing is queued or under way.
  void CheckSettled() const;
  void CheckReached(bool after_reload) const;

  [[nodiscard]] ReceiverSet Named() const;

  int64_t id = 0;
  size_t agent = 0;
  const Ladder* ladder = nullptr;
  Time opened_at;
  Time changed_at;
  Ending ending = Ending::kOpen;
  bool flapping = false;
  Time acknowledged_until = kAtOnce;
  int64_t prompts = 0;    // Acknowledgements and flapping each end in a reminder.
  bool troubled = false;  // A receiver has failed, so steps may come early.

  bool pageable = false;
  Duration paging_for{};
  Duration unheard_for{};  // While none of its receivers took anything at all.

  ReceiverSet owed;
  ReceiverSet excused;   // It was out of the configuration for a time.
  ReceiverSet answered;  // It took or refused a page...
  ReceiverSet took;
  ReceiverSet resolved;  // ...and likewise the recovery.
  std::array<int64_t, kReceivers> pages{};
  std::array<int64_t, kReceivers> reminders{};
};

}  // namespace heartwatch::simulation
