#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

namespace heartwatch {

// An agent's class by the age of its last heartbeat alone, whatever its kind.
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

// Whether the agent has stopped and is not always-on, or is past its deadline and may idle.
bool IsIdle(const Agent& agent, Time now);

// Whether the agent is expected to report even when it holds no work.
bool MustRun(const Agent& agent);
bool SilenceCounts(const Agent& agent);

// Whether the agent is past due, and is one whose silence counts.
inline bool IsLate(const Agent& agent, Time now) {
  return SilenceCounts(agent) && now >= agent.due;
}

// Which reasons for being down hold now, and when that can next change.
Verdict Judge(const Agent& agent, const Clock& clock, const Gaps& gaps, Time now);

}  // namespace heartwatch
