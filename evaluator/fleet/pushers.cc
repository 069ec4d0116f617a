// The part of Fleet for agents that push metrics.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {

absl::StatusOr<const Agent*> Fleet::AddPusher(const std::string& id, Time now) {
  if (by_id_.Find(id) == nullptr) {
    const Config& config = resolver_.config();
    if (absl::Status room = shares_.Admit(config.TenantsOf(id), config); !room.ok()) return room;
  }
  const Slot slot = SlotFor(id, now);
  Agent& agent = *records_[slot].agent;
  if (!agent.heard_at && !std::exchange(agent.job, true)) {
    Resolve(slot);
    MarkChanged(slot);
  }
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
  if (dependents_.IsParent(host.id)) slots_to_check_ = records_.size();
  EditPushes(host).job = job;
  Resolve(by_id_.at(host.id));
}

void Fleet::NoteSignOfLife(const Heartbeat& beat, Batch batch, Time now) {
  const Slot slot = by_id_.at(beat.agent_id);
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  NoteRoute(slot, beat);
  agent.heard_at = now;
  if (beat.last_success) {
    agent.last_success = beat.last_success;
    agent.progress_at = now;
  }
  // A learned schedule goes by runs, and the timer is set again when it fires.
  if (!agent.settings->Learns() || agent.pushes->streams) Reschedule(agent, clock_);
  NoteHeard(agent);
  if (record.taken_in == batch) MarkChanged(slot);
  if (!std::exchange(record.times_moved, true)) times_moved_.push_back(slot);
}

const Agent& Fleet::NextToJudge() const {
  return *records_[static_cast<Slot>(timers_.NextKey())].agent;
}

}  // namespace heartwatch
