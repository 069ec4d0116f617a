#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/unheard.h"

namespace heartwatch {

// A job whose runs are no further apart than this makes up for a lost report with its next.
inline constexpr Duration kBriefWait = 15min;

// How long a client needs to send a report again, once it can be heard.
inline constexpr Duration kTimeToRetry = 2min;

// Sets `due` and `deadline` from the last heartbeat and the settings. Both are kNever if its
// schedule has no more runs.
//
//   heard ├── interval, or until its slot ──┤ due ├── grace ──┤ deadline
//                         up                         late        down
void Reschedule(Agent& agent, const Clock& clock);

// When the agent's next report should come. A job's allowance is less than its whole period, or its
// next run would hide the one that it missed.
Expectation NextReport(const Agent& agent);

// The configured schedule in words, such as "every 5m". Not for a learned one.
std::string GivenInWords(const Settings& settings);

// The first slot after `time` that is not in the agent's time off, or kNever.
Time NextExpected(const Agent& agent, Time time, const Clock& clock);

// The slot of a run that began at `time`, if there is a schedule. Both are wall times.
std::optional<Time> SlotOf(const Settings& settings, Time time);

// When a run began that is known only by one report, at `at`. A report just before a slot may be
// the end of the run for the previous slot, if the job is frequent or slow.
//
//   slot ├──── run ────┤ ping ┊ slot      It began at the first slot, and the second is still owed.
Time LoneRunBegan(const Agent& agent, const Clock& clock, Time at);

// Like LoneRunBegan, for a finish whose start was lost. If runs take most of their period, the
// finish belongs to an owed slot half a run back, even if the next slot has passed.
Time UnheardStartAt(const Agent& agent, const Clock& clock, Time at);

// Notes that a run began, so its slot is no longer owed. Nor is an earlier slot, or one that is
// recorded as missed.
void MeetSlot(Agent& agent, Time began);

// When the agent would be due, had it been heard at `heard`. If its schedule has no more runs, it
// gets the time that a run may take, so that nothing waits for it for ever.
Time DueAfter(const Agent& agent, Time heard, const Clock& clock);

// The time from `heard` to DueAfter.
inline Duration PeriodFrom(const Agent& agent, Time heard, const Clock& clock) {
  return DueAfter(agent, heard, clock) - heard;
}

}  // namespace heartwatch
