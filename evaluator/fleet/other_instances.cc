// The part of Fleet that allows for what other instances have heard, or could not.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/severity.h"

namespace heartwatch {
namespace {

// A copy that was this recent when its leader ended has every report that was made before it, and
// lacks few others.
constexpr Duration kRecentCopy = 1min;

// What people have done to the agent stays, and so does the numbering of its history.
void TakeReports(Agent& own, const Agent& theirs) {
  own.heard_at = theirs.heard_at;
  own.last_success = theirs.last_success;
  own.progress_at = theirs.progress_at;
  own.status = theirs.status;
  own.busy = theirs.busy;
  own.stopped = theirs.stopped;
  own.consecutive_failures = theirs.consecutive_failures;
  own.interruptions.Set(&Interruptions::snoozed_until, theirs.interruptions->snoozed_until);
  own.version = theirs.version;
  own.symptoms = theirs.symptoms;
  own.replicas = theirs.replicas;
  own.pushes = theirs.pushes;
  const auto history = std::pair(own.work->runs_ended, own.work->output_digest);
  own.work = theirs.work;
  if (own.work || history.first > 0)
    std::tie(own.work.Edit().runs_ended, own.work.Edit().output_digest) = history;
}

}  // namespace

const Gaps& Fleet::GapsOf(const Agent& agent) const { return GapsOf(by_id_.at(agent.id)); }

// Until it is heard, nothing says where an agent reports.
const Gaps& Fleet::GapsOf(Slot slot) const {
  return records_[slot].route == Route::kDirect ? gaps_ : relay_gaps_;
}

void Fleet::NoteRoute(Slot slot, const Heartbeat& beat) {
  Route& route = records_[slot].route;
  route = beat.relayed || route == Route::kRelayed ? Route::kRelayed : Route::kDirect;
}

void Fleet::ExcuseRuns(Time copied_at, Time led_until, Time now) {
  const bool recent = led_until - copied_at <= kRecentCopy;
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    Agent* agent = records_[slot].agent.get();
    if (agent == nullptr || agent->holding.HasAny(kAbsences)) continue;
    const bool ran_unseen = !recent && !agent->work->runs.empty();
    if (ran_unseen) agent->work.Edit().runs.clear();
    if (agent->IsOccasional() && agent->due <= led_until && (!recent || agent->due > copied_at)) {
      TimeAfresh(slot, led_until);
    } else if (!ran_unseen) {
      continue;
    }
    Weigh(slot);
    Review(slot, now);
  }
}

// A silence that the other core has not paged is left to this one to judge.
Fleet::Judged Fleet::TakeOver(const Agent& theirs, bool paged, Time now) {
  const Slot slot = SlotFor(theirs.id, now);
  Agent& own = *records_[slot].agent;
  if (own.IsPaused() || theirs.heard_at < own.heard_at) return {&own, own.holding};
  if (theirs.job && !std::exchange(own.job, true)) Resolve(slot);
  const bool later = theirs.heard_at > own.heard_at;
  if (later) SetJob(own, theirs.pushes->job);
  MarkChanged(slot);
  return JudgeAfter(slot, /*by_report=*/true, now, [&](auto&) {
    const Reasons holding =
        paged ? theirs.holding : theirs.holding.Without(kAbsences.Without(own.holding));
    own.holding = later ? holding : own.holding.With(holding);
    if (later) TakeReports(own, theirs);
    Reschedule(own, clock_);
    Weigh(slot);
  });
}

}  // namespace heartwatch
