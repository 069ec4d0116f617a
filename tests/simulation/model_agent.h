#pragma once

#include <optional>
#include <vector>

#include "evaluator/policy/heartbeat.h"
#include "tests/simulation/model_clock.h"
#include "tests/simulation/scenario.h"

namespace heartwatch::simulation {

// Whether one agent is down, worked out afresh at every step and with no timers. Where the manual
// leaves room, `MayBeDown` holds and `MustBeDown` does not.
class ModelAgent {
 public:
  struct Context {
    const ModelClock& clock;
    Rules rules;
    Duration startup_grace;
  };

  explicit ModelAgent(Time now) : known_since_(now), last_start_(now) {}

  // Returns whether the heartbeat must be stored before it is acknowledged.
  bool Hear(const Heartbeat& beat, const Context& context);
  void Judge(const Context& context);

  [[nodiscard]] bool MustBeDown() const {
    return Certain() || looping_ || long_degraded_ || stuck_;
  }
  [[nodiscard]] bool MayBeDown() const {
    return Certain() || maybe_looping_ || maybe_degraded_ || maybe_stuck_;
  }
  [[nodiscard]] Time SilentSince() const { return heard.value_or(known_since_); }

  std::optional<Time> heard;
  std::optional<Time> heard_for_good;  // A crash may take `heard` back this far, and no further.
  std::optional<Time> last_success;
  Time progressed;

 private:
  struct OpenRun {
    int64_t id;
    Time renewed;
    bool operator==(const OpenRun&) const = default;
  };

  // All that the agent has said, apart from when it last spoke.
  struct Said {
    Health status = Health::kHealthy;
    Time degraded_since;
    int64_t failures = 0;
    bool busy = false;
    bool stopped = false;
    bool run_failed = false;
    std::optional<Time> snoozed_until;
    std::vector<int64_t> boots;
    std::vector<OpenRun> runs;
    std::vector<int64_t> finished_runs;
    bool operator==(const Said&) const = default;
  };

  [[nodiscard]] bool Certain() const;
  [[nodiscard]] bool IsRetry(const Heartbeat& beat) const;
  [[nodiscard]] bool Idle(const Context& context, bool down) const;
  [[nodiscard]] Time Deadline(const Context& context) const;
  void HearHealth(const Heartbeat& beat, const Context& context);
  void HearProcess(const Heartbeat& beat, const Context& context);
  void HearRun(const Heartbeat& beat, Time now);

  Said said_;
  Time known_since_;
  Time last_start_;
  bool scaled_down_ = false;
  std::vector<Time> restarts_;

  bool overdue_ = false;
  bool stale_ = false;
  bool looping_ = false;
  bool maybe_looping_ = false;  // Time in a gap may or may not count towards a quiet window.
  bool long_degraded_ = false;
  bool maybe_degraded_ = false;  // A gap may or may not earn these an allowance.
  bool stuck_ = false;
  bool maybe_stuck_ = false;
};

}  // namespace heartwatch::simulation
