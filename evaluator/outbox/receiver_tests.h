#pragma once

#include "evaluator/outbox/outbox.h"

namespace heartwatch {

// The test state of a receiver with `test_every`.
struct ReceiverTest {
  std::string receiver;
  Time taken_at;  // When it last took a message, or was first configured.
  std::optional<Time> failing_since{};
  Time tried_at{};
  std::string trouble{};  // In words, once it has refused a test or failed them for long.
};

// Sends a quiet test to each receiver that has taken nothing for its `test_every`, so that one that
// has died is found before a page needs it.
class ReceiverTests {
 public:
  ReceiverTests(const Clock& clock, Outbox& outbox, std::vector<ReceiverTest> stored);

  void Configure(const Config& config, Time now);

  [[nodiscard]] Time NextTimer() const { return next_; }
  void FireTimer(Time now);

  // Call for every delivery, since any that is taken counts as a passed test.
  void OnOutcome(const Delivery& delivery, const Outcome& outcome, Time now);

  [[nodiscard]] std::vector<std::string> Trouble() const;
  [[nodiscard]] std::vector<ReceiverTest> All() const;

 private:
  struct Entry {
    ReceiverTest test;
    std::shared_ptr<const Receiver> receiver{};
    bool queued = false;

    [[nodiscard]] Time DueAt() const;
  };

  void Reschedule();

  const Clock& clock_;
  Outbox& outbox_;
  std::map<std::string, Entry> entries_;
  Time next_ = kNever;
};

}  // namespace heartwatch
