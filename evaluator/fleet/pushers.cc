// The part of Fleet for agents that push metrics.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {

absl::StatusOr<const Agent*> Fleet::AddPusher(const std::string& id, Time now) {
  if (by_id_.Find(id) == nullptr) {
    if (absl::Status room = AdmitNew(id); !room.ok()) return room;
  }
  const Slot slot = SlotFor(id, now);
  const Agent& agent = *records_[slot].agent;
  if (!agent.heard_at && !agent.job) MakeJob(slot);
  if (agent.archival) Review(slot, now);
  return &agent;
}

Pushes& Fleet::EditPushes(const Agent& agent, bool routine) {
  const Slot slot = by_id_.at(agent.id);
  if (!routine) MarkChanged(slot);
  return records_[slot].agent->pushes.Edit();
}

void Fleet::SetJob(const Agent& host, const std::string& job) {
  if (!resolver_.SetJob(host.id, job)) return;
  if (dependents_.IsParent(host.id)) BeginRefresh();
  EditPushes(host).job = job;
  Resolve(by_id_.at(host.id));
}

void Fleet::NoteSignOfLife(const Heartbeat& beat, Batch batch, Time now) {
  const Slot slot = by_id_.at(beat.agent_id);
  Agent& agent = *records_[slot].agent;
  NoteRoute(slot, beat);
  agent.heard_at = now;
  if (beat.last_success) {
    agent.last_success = beat.last_success;
    agent.progress_at = now;
  }
  // A learned schedule goes by runs, and the timer is set again when it fires.
  if (!agent.settings->Learns() || agent.pushes->streams) Reschedule(agent, clock_);
  NoteHeard(agent);
  MarkTimesMoved(slot, batch);
}

const Agent& Fleet::NextToJudge() const {
  return *records_[static_cast<Slot>(timers_.NextKey())].agent;
}

}  // namespace heartwatch
