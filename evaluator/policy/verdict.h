#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

namespace heartwatch {

// Heartbeat age alone, whatever the kind of agent.
enum class Bucket : uint8_t { kOk, kDegraded, kDown };
constexpr auto NamesOf(Bucket) { return Names("ok", "degraded", "down"); }

enum class State : uint8_t { kUp, kIdle, kDown, kPaused };
constexpr auto NamesOf(State) { return Names("up", "idle", "down", "paused"); }

// The one word for how an agent stands. The last five are kinds of State::kUp.
enum class Condition : uint8_t {
  kDown,
  kPaused,
  kIdle,
  kRunning,
  kLate,
  kDegraded,
  kExpected,
  kUp
};
constexpr auto NamesOf(Condition) {
  return Names("down", "paused", "idle", "running", "late", "degraded", "expected", "up");
}

struct Verdict {
  Reasons holding;
  Time changes_at = kNever;  // Without a heartbeat, nothing changes before this.
  Time loops_until;
};

Bucket BucketOf(const Agent& agent, Time now);
State StateOf(const Agent& agent, Time now);
Condition ConditionOf(const Agent& agent, Time now);

// Stopped, unless it is always-on; or past its deadline, if its kind may idle.
bool IsIdle(const Agent& agent, Time now);

// Whether it is expected to report, whatever work it holds.
bool MustRun(const Agent& agent);
bool SilenceCounts(const Agent& agent);

// Due, and its silence counts.
inline bool IsLate(const Agent& agent, Time now) {
  return SilenceCounts(agent) && now >= agent.due;
}

// Who is down, and why.
Verdict Judge(const Agent& agent, const Clock& clock, const Gaps& gaps, Time now);

}  // namespace heartwatch
