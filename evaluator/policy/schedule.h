#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/unheard.h"

namespace heartwatch {

// A job whose runs are no further apart than this makes up for a lost report with its next.
inline constexpr Duration kBriefWait = 15min;

// For a client to send a report again, once it can be heard.
inline constexpr Duration kTimeToRetry = 2min;

// Sets `due` and `deadline` from the last heartbeat and the settings. Both are kNever if its
// schedule has no more runs.
void Reschedule(Agent& agent, const Clock& clock);

// The agent's next report. A job's allowance is not its whole period, or its next run would hide
// the one that it missed.
Expectation NextReport(const Agent& agent);

// Such as "every 5m", of one that is not learned.
std::string GivenInWords(const Settings& settings);

// The first slot after `time` that is not in its time off, or kNever.
Time NextExpected(const Agent& agent, Time time, const Clock& clock);

// The slot of a run that began at `time`, if it has slots. Both are wall times.
std::optional<Time> SlotOf(const Settings& settings, Time time);

// When a run began, of which only a report `at` this time has come. Just before a slot, that may be
// the end of a frequent or a long job's run for the slot before.
//
//   slot ├──── run ────┤ ping ┊ slot      It began at the first slot, and the second is still owed.
Time LoneRunBegan(const Agent& agent, const Clock& clock, Time at);

// The same for a finish whose start was lost. If runs take most of their period, it is of an owed
// slot that lies half a run back, even if the next has passed.
Time UnheardStartAt(const Agent& agent, const Clock& clock, Time at);

// A run has begun, so its slot is not owed any more. Nor is an earlier one, or one that is on
// record as missed.
void MeetSlot(Agent& agent, Time began);

// When an agent would be due, had it been heard at `heard`. One with no more runs gets the time
// that a run may take, so that nothing waits for it for ever.
Time DueAfter(const Agent& agent, Time heard, const Clock& clock);

// How long that is after `heard`.
inline Duration PeriodFrom(const Agent& agent, Time heard, const Clock& clock) {
  return DueAfter(agent, heard, clock) - heard;
}

}  // namespace heartwatch
