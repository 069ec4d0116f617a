#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/incidents/incident.h"
#include "evaluator/policy/flapping.h"
#include "evaluator/policy/hold.h"

// The changes of an incident's state, and what is due in each. All of it is pure.

namespace heartwatch {

Incident OpenIncident(const Event& down, const Agent& agent, Time now);

// Marks the incident as flapping and down. Call it again each time that the agent goes down.
void Flap(Incident& incident, const FlapSpans& spans, Time now);
void ComeUp(Incident& incident, const Event& recovered, const FlapSpans& spans, Time now);

// A flapping agent has been down for long enough to be paged as down.
//
//   agent   ──▓▓──▓▓──▓▓──▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓
//                     ↑   ├─ spans.down ─┤
//                   Flap                 StayDown
void StayDown(Incident& incident, Time now);

// Puts the incident under that of a cause, or under none. If steps have fired under a different
// cause, they start again.
void PlaceUnder(Incident& incident, const Incident* cause, Time now);

// Updates the incident's worst rank. Returns the reason if the incident has got worse.
std::optional<Reason> Rerank(Incident& incident, const Agent& agent);
void Worsen(Incident& incident, const Event& worsened, Time now);

void Acknowledge(Incident& incident, Duration length, Time now);

// The steps go on with the time that they had left when the incident was acknowledged.
//
//   step 1 ├── 4m ──┤ acknowledged ├── 6m ──┤ step 2, whose `after` is 10m
void EndAcknowledgement(Incident& incident, Time now);

// Records what holds the incident's pages, for whoever asks later why there was none.
void NoteHold(Incident& incident, const std::optional<Hold>& hold, Time wall);

// Moves past the next step. Later steps count from now, and so keep their spacing.
//
//   planned   1 ├── 10m ──┤ 2 ├── 20m ──┤ 3
//   held      1 ├── 10m ──▓▓▓▓▓▓┤ 2 ├── 20m ──┤ 3
void Climb(Ladder& ladder, Time now);
void ScheduleReminder(Ladder& ladder, Time now);
void RemindAtOnce(Ladder& ladder, Time now);
// Restarts the reminder timers of the fired steps that `applies_to` accepts.
void PutOffReminders(Ladder& ladder, absl::FunctionRef<bool(const Step&)> applies_to, Time now);

// The deferred step that is due first, and when.
struct NextDeferred {
  size_t index = 0;
  Time at = kNever;
};
NextDeferred NextDeferredOf(const Ladder& ladder, const Calendars& calendars, const Clock& clock,
                            Time now);

void ForgetFallBack(Ladder& ladder);

// Stops waiting for any receiver to take the latest step's page.
void StopAwaiting(Incident& incident);

// Back to the first of `steps`, which fires at `at`.
void StartOver(Incident& incident, Escalation steps, Time at);

// Whether an undelivered page of this incident would count as heartwatch's own failure.
bool MayBeTrouble(const Incident& incident, const std::optional<Hold>& hold);

// From when it counts as heartwatch's own failure that nobody has taken the page.
Time UndeliveredAt(const Incident& incident, const std::optional<Hold>& hold);

// When the next step, reminder or hand-over may fire. The agent may have recovered in a gap just
// before it was due, and is first given the time to say so.
//
//   gap ▓▓▓▓▓ due ▓▓▓▓▓├─ as long again, up to its threshold ─┤ fires
Time NextPageAfterGaps(const Incident& incident, const NextDeferred& deferred, Time hand_over_at,
                       const Agent& agent, const Gaps& gaps, Time now);

// When the incident has been paged for long enough, `archive_after`, to archive the agent. kNever
// until the escalation has gone as far as it can, and someone has taken a page.
Time ArchivableAt(const Incident& incident, const Agent& agent);

enum class Duty : uint8_t {
  kClose,
  kStayDown,
  kOutliveAcknowledgement,
  kTellWorse,
  kFireDeferred,
  kFireStep,
  kHandOver,
  kBrief,
  kFallBack,
  kRemind,
  kResend,
  kTellTenants,
  kOpenTickets,
  kLookAgain,  // Never due at once.
};

struct Circumstances {
  std::optional<Hold> hold;
  bool own = true;  // Some reason holds that no cause explains.
  Time after_gaps = kAtOnce;
  Time deferred_at = kNever;
  Time hand_over_at = kNever;
  Time brief_at = kNever;
  Time next_shift = kNever;
  Time dead_at = kNever;      // When all who could still take the latest page count as dead.
  Time logs_until = kAtOnce;  // How long tickets wait for the logs.
  Time archivable_at = kNever;
};

struct Due {
  Duty duty = Duty::kLookAgain;
  Time at = kNever;
};

// The next thing to do. If several are due now, the first in the order of Duty.
Due NextDuty(const Incident& incident, const Circumstances& circumstances, Time now);

}  // namespace heartwatch
