#include "evaluator/outbox/receiver_tests.h"

#include <fmt/core.h>

namespace heartwatch {
namespace {

constexpr Duration kRetestEvery = 1min;
constexpr Duration kRetestDeadEvery = 15min;

}  // namespace

Time ReceiverTests::Entry::DueAt() const {
  if (queued || !receiver || !receiver->test_every) return kNever;
  const Duration every = *receiver->test_every;
  if (!test.failing_since) return test.taken_at + every;
  return test.tried_at + std::min(every, test.trouble.empty() ? kRetestEvery : kRetestDeadEvery);
}

ReceiverTests::ReceiverTests(const Clock& clock, Outbox& outbox, std::vector<ReceiverTest> stored)
    : clock_(clock), outbox_(outbox) {
  for (ReceiverTest& test : stored) {
    Entry& entry = entries_[test.receiver];
    entry.test = std::move(test);
  }
}

void ReceiverTests::Configure(const Config& config, Time now) {
  std::erase_if(entries_, [&](const auto& entry) {
    const Receiver* receiver = config.FindReceiver(entry.first);
    return receiver == nullptr || !receiver->test_every;
  });
  for (const auto& [name, receiver] : config.receivers) {
    if (!receiver->test_every) continue;
    Entry& entry = entries_.try_emplace(name, Entry{{name, now}}).first->second;
    // Retest at once after a change, so that whoever mended the receiver sees the result.
    if (!entry.receiver || *entry.receiver != *receiver) entry.test.tried_at = Time();
    entry.receiver = receiver;
  }
  Reschedule();
}

void ReceiverTests::FireTimer(Time now) {
  for (auto& [name, entry] : entries_) {
    if (entry.DueAt() > now) continue;
    Notification test = TestNotification(clock_.ToWall(now));
    test.receiver = name;
    test.quiet = entry.queued = true;
    outbox_.Push(std::move(test), now);
  }
  Reschedule();
}

void ReceiverTests::OnOutcome(const Delivery& delivery, const Outcome& outcome, Time now) {
  const auto found = entries_.find(delivery.lane);
  if (found == entries_.end()) return;
  ReceiverTest& test = found->second.test;
  const bool is_test = delivery.first().notice == Notice::kTest;
  found->second.queued &= !is_test;
  if (outcome.result == Result::kDelivered) {
    test = {test.receiver, now};
  } else if (is_test) {
    test.tried_at = now;
    test.failing_since = test.failing_since.value_or(now);
    if (outcome.result == Result::kRefused || now >= *test.failing_since + Outbox::kPatience) {
      test.trouble = fmt::format("the receiver {} has not taken its test message ({})",
                                 test.receiver, outcome.answer);
    }
  }
  Reschedule();
}

void ReceiverTests::Reschedule() {
  next_ = kNever;
  for (const auto& [name, entry] : entries_) next_ = std::min(next_, entry.DueAt());
}

std::vector<std::string> ReceiverTests::Trouble() const {
  std::vector<std::string> troubles;
  for (const auto& [name, entry] : entries_) {
    if (!entry.test.trouble.empty()) troubles.push_back(entry.test.trouble);
  }
  return troubles;
}

std::vector<ReceiverTest> ReceiverTests::All() const {
  std::vector<ReceiverTest> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry.test);
  return all;
}

}  // namespace heartwatch
