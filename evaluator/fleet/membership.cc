// The part of Fleet that takes agents in, and archives them.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/archiving.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {

Slot Fleet::SlotFor(const std::string& id, Time now) {
  if (const Slot* known = by_id_.Find(id)) return *known;
  ForgetExpired(now);
  const std::optional<Slot> archived = archive_.SlotOf(id);
  const Slot slot = archived ? *archived : FreeSlot();
  Agent& agent =
      *(records_[slot].agent = archived ? archive_.Take(slot) : std::make_unique<Agent>());
  agent.id = id;
  agent.settings = resolver_.SettingsFor(id, agent.job);
  agent.in_file = agent.settings->IsInFile();
  if (archived) {
    std::vector<EndedRun> lost;
    Unshelve(agent, clock_, now, lost);
    NoteEnded(slot, std::move(lost));
  }
  agent.known_since = agent.progress_at = now;
  Reschedule(agent, clock_);
  Index(slot);
  MarkChanged(slot);
  return slot;
}

Slot Fleet::FreeSlot() {
  if (free_.empty()) {
    records_.emplace_back();
    if (InRefresh()) ++slots_to_check_;  // The round has become longer.
    return static_cast<Slot>(records_.size() - 1);
  }
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

void Fleet::Remove(const Agent& agent, Time now) {
  Redeclare(agent.id, nullptr);
  resolver_.SetJob(agent.id, "");
  const Slot slot = by_id_.at(agent.id);
  by_id_.erase(agent.id);
  in_order_.erase(agent.id);
  down_or_paused_.erase(agent.id);
  Delist(slot);
  timers_.Set(slot, records_[slot].timer, kNever);
  records_[slot].route = Route::kUnknown;
  if (std::unique_ptr<Agent> record = std::move(records_[slot].agent); Shelve(*record, now)) {
    const std::string share = resolver_.config().ShareOf(record->id);
    archive_.Add(slot, std::move(record), share);
  } else {
    free_.push_back(slot);
  }
  MarkChanged(slot);
  ForgetExpired(now);
}

void Fleet::Purge(const std::string& id) {
  if (const std::optional<Slot> slot = archive_.SlotOf(id)) Forget(*slot);
  logbook_.Erase(id);
}

void Fleet::ForgetExpired(Time now) {
  const Time cutoff = now - resolver_.config().event_retention;
  // Many can expire together. The rest go with the next agent that comes or leaves.
  constexpr int kMostAtOnce = 5000;
  for (int forgotten = 0; forgotten < kMostAtOnce; ++forgotten) {
    const std::optional<Slot> slot = archive_.Expired(cutoff);
    if (!slot) return;
    Forget(*slot);
  }
}

void Fleet::Forget(Slot slot) {
  archive_.Take(slot);
  free_.push_back(slot);
  MarkChanged(slot);
}

}  // namespace heartwatch
