#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/core/core.h"
#include "evaluator/store/store.h"
#include "tests/unit/support/values.h"

namespace heartwatch {

// One request to a receiver.
struct Attempt {
  Duration at;
  Delivery delivery;
  Result result;

  [[nodiscard]] std::string Words() const;  // Such as "10m chat down".
  [[nodiscard]] std::string Text() const;
};

// The core and a real store in memory, on a virtual clock. Every time here is the time that has
// elapsed since the start, whatever happens to the wall clock.
class Rig {
 public:
  explicit Rig(std::string yaml, Time start = kMidnight);

  // Fires timers, runs commands, stores and sends, up to and including `elapsed`.
  void RunTo(Duration elapsed);

  // `fields` reads like "type=started boot_id=7". A heartbeat for a killed core is lost.
  Core::Receipt Beat(const std::string& id, std::string_view fields = "");
  int64_t AddSilence(std::string match, Duration length, std::string tenant = "");
  void Feed(const std::string& calendar, std::vector<Occurrence> occurrences);

  // As the server does every second.
  void Save();
  void Kill() { core_.reset(); }
  void Boot();
  void Reload(std::string yaml);
  void Pause(Duration length);
  void StepClock(Duration by);

  // How the receiver answers from now on. At first, all take everything.
  void Answer(const std::string& receiver, Result result, Duration wait = 0s);
  void LoseAnswers(const std::string& receiver) {
    Answer(receiver, Result::kRetry);
    answers_[receiver].maybe_taken = true;
  }
  void MissOneUrl(const std::string& receiver) { answers_[receiver].partial = true; }
  void Poison(const std::string& receiver, std::string prefix) {
    poisons_[receiver] = std::move(prefix);
  }
  void AcknowledgeOnPhone(size_t attempt) { acknowledged_ = std::to_string(attempt); }
  void StallStore() { store_stalled_ = true; }

  // None leaves commands running for ever.
  void EndCommandsWith(std::optional<CommandResult> result) { command_result_ = std::move(result); }

  // Such as "10m heartbeat-stale; 15m up".
  [[nodiscard]] std::string Events(const std::string& agent = "a") const;

  // Such as "10m chat down; 1h10m oncall escalation loud refused". Retries are left out.
  [[nodiscard]] std::string Messages() const;

  [[nodiscard]] size_t Count(EventType type) const;
  [[nodiscard]] std::vector<Attempt> AttemptsAt(const std::string& receiver) const;
  [[nodiscard]] const std::vector<Attempt>& attempts() const { return attempts_; }
  [[nodiscard]] const std::vector<Command>& commands() const { return commands_; }
  [[nodiscard]] const std::string& yaml() const { return yaml_; }
  [[nodiscard]] Time now() const { return core_->clock().now(); }
  [[nodiscard]] Time wall() const { return origin_ + elapsed_; }
  [[nodiscard]] Core& core() { return core_.value(); }
  [[nodiscard]] Store& store() { return *store_; }

 private:
  void Write(bool with_times);
  void Observe(Duration elapsed);
  void TickToward(Duration elapsed);
  void RunCommands();
  void Send();

  std::string yaml_;
  Time origin_;  // When the wall clock now says that the start was.
  Duration elapsed_{};
  Duration booted_{};
  std::unique_ptr<Store> store_;
  std::optional<Core> core_;

  bool store_stalled_ = false;
  std::map<std::string, Outcome> answers_;
  std::map<std::string, std::string> poisons_;  // A message about such an id always fails.
  std::string acknowledged_;
  std::optional<CommandResult> command_result_ = CommandResult{true, "exit code 0", ""};

  std::vector<std::pair<Duration, Event>> events_;
  std::vector<Attempt> attempts_;
  std::vector<Command> commands_;
};

}  // namespace heartwatch
