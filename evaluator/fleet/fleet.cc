#include "evaluator/fleet/fleet.h"

#include <span>

#include "evaluator/policy/absorb.h"
#include "evaluator/policy/archiving.h"
#include "evaluator/policy/flapping.h"
#include "evaluator/policy/footprint.h"
#include "evaluator/policy/meaning.h"
#include "evaluator/policy/outages.h"
#include "evaluator/policy/pause.h"
#include "evaluator/policy/repeats.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/settle.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

// The report as it counts for this agent, or nothing if it stands as it was sent.
std::optional<Heartbeat> Recast(const Heartbeat& beat, const Agent& agent) {
  std::optional<Heartbeat> recast = DecideByWords(beat, *agent.settings);
  if (!agent.interruptions->manual_resume || beat.via.method.empty()) return recast;
  Heartbeat ignored = recast.value_or(beat);
  ignored.via.ignored = true;
  return ignored;
}

}  // namespace

Fleet::Fleet(const Clock& clock, const Gaps& gaps, const Calendars& calendars, Plans plans,
             const std::shared_ptr<const Config>& config, std::vector<AgentRow> rows)
    : clock_(clock),
      gaps_(gaps),
      calendars_(calendars),
      plans_(std::move(plans)),
      resolver_(config) {
  if (!rows.empty()) records_.resize(std::ranges::max_element(rows, {}, &AgentRow::slot)->slot + 1);
  for (AgentRow& row : rows) {
    auto agent = std::make_unique<Agent>(*std::exchange(row.agent, {}));
    if (agent->archival->at) {
      const std::string share = config->ShareOf(agent->id);
      archive_.Add(row.slot, std::move(agent), share);
    } else {
      records_[row.slot].agent = std::move(agent);
    }
  }
  UseConfig(config);
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    if (Agent* agent = records_[slot].agent.get()) {
      agent->settings = resolver_.SettingsFor(agent->id, agent->job);
      Index(slot);
    }
  }
  for (auto slot = static_cast<Slot>(records_.size()); slot-- > 0;) {
    if (!records_[slot].agent && archive_.In(slot) == nullptr) free_.push_back(slot);
  }
  if (const Agent* self = Find(kSelfId); self != nullptr && self->IsDown())
    shares_.AssumeRefusals();
}

absl::StatusOr<Fleet::Reported> Fleet::Report(const Heartbeat& beat, Batch batch, Time now) {
  const Slot* known = by_id_.Find(beat.agent_id);
  const bool created = known == nullptr;
  if (created && beat.agent_id != kSelfId) {
    if (absl::Status room = AdmitNew(beat.agent_id); !room.ok()) return room;
  }
  const Slot slot = created ? SlotFor(beat.agent_id, now) : *known;
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  NoteRoute(slot, beat);
  if (agent.pushes && agent.pushes->all && !beat.of_groups) {
    agent.pushes.Edit().all = {};
    MarkChanged(slot);
  }
  if (ShowsJob(beat, agent)) MakeJob(slot);

  std::optional<Heartbeat> recast = Recast(beat, agent);
  absl::Status memory = shares_.CheckMemory(agent.settings->tenants, resolver_.config());
  if (agent.id == kSelfId) memory = absl::OkStatus();
  if (!memory.ok()) recast = Slimmed(recast.value_or(beat), agent);
  const Heartbeat& meant = recast ? *recast : beat;
  const bool was_expected = !agent.IsPaused() && !agent.AwaitsFirstReport();
  if (EndsPause(meant, agent)) Resume(agent.id, /*by_report=*/true, now);

  const std::optional<Time> heard_before = agent.heard_at;
  const Time progress_before = agent.progress_at;
  const bool was_degraded = agent.status == Health::kDegraded;
  const bool had_drifted = agent.HasDrifted();
  const bool was_late = now >= agent.due;
  const Judged judged = JudgeAfter(slot, /*by_report=*/true, now, [&](auto& ended) {
    const bool behind = agent.work && !agent.settings->ancestors.empty();
    const auto causes = behind ? PossibleCauses(agent) : std::vector<const Agent*>();
    if (Absorb(agent, meant, clock_, GapsOf(slot), now, ended, causes)) MarkChanged(slot);
  });
  if (logbook_.NoteOutput(agent, meant)) MarkChanged(slot);
  if (meant.type == BeatType::kLog && !meant.via.method.empty()) NoteSidePing(slot, meant, now);
  NoteHeard(agent);

  if (judged.held_before.Any() || !MayStoreLater(agent, heard_before, progress_before, gaps_))
    MarkChanged(slot);
  MarkTimesMoved(slot, batch);
  if (record.changed) {
    record.must_store = batch;
    Weigh(slot);
  }
  return Reported{judged,
                  created,
                  !was_expected && !agent.IsPaused() && !agent.AwaitsFirstReport(),
                  was_late,
                  !was_degraded && agent.status == Health::kDegraded,
                  !had_drifted && agent.HasDrifted(),
                  record.must_store,
                  std::move(memory)};
}

absl::Status Fleet::AdmitNew(const std::string& id) {
  const Config& config = resolver_.config();
  return shares_.Admit(config.TenantsOf(id), config);
}

void Fleet::MakeJob(Slot slot) {
  records_[slot].agent->job = true;
  Resolve(slot);
  MarkChanged(slot);
}

void Fleet::MarkTimesMoved(Slot slot, Batch batch) {
  Record& record = records_[slot];
  // A part of this batch may have its record, which must not be older than the batch's times.
  if (record.taken_in == batch) MarkChanged(slot);
  if (!record.changed && !std::exchange(record.times_moved, true)) times_moved_.push_back(slot);
}

void Fleet::NoteIgnored(Heartbeat beat, Time now) {
  beat.via.ignored = true;
  if (const Slot* slot = by_id_.Find(beat.agent_id)) NoteSidePing(*slot, beat, now);
}

void Fleet::NoteSidePing(Slot slot, const Heartbeat& beat, Time now) {
  logbook_.NoteSidePing(*records_[slot].agent, beat, clock_.ToWall(now));
  MarkChanged(slot);
}

bool Fleet::ResumeNextIfItHangs(Time now) {
  const auto slot = static_cast<Slot>(timers_.NextKey());
  const Agent& agent = *records_[slot].agent;
  if (!agent.IsPaused() || now < PauseEndsAt(agent, GapsOf(slot))) return false;
  Resume(agent.id, /*by_report=*/true, now);
  return true;
}

Fleet::Judged Fleet::FireTimer(Time now) {
  const auto slot = static_cast<Slot>(timers_.NextKey());
  timers_.Set(slot, records_[slot].timer, kNever);
  return JudgeAfter(slot, /*by_report=*/false, now, [](auto&) {});
}

Fleet::Judged Fleet::JudgeAfter(Slot slot, bool by_report, Time now,
                                absl::FunctionRef<void(std::vector<EndedRun>&)> change) {
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  const bool by_settings = std::exchange(record.refitted, false) && !by_report;
  Judged judged{&agent, agent.holding, {}, by_settings};
  const bool is_parent = dependents_.IsParent(agent.id);
  const std::optional<Outage> outage = is_parent ? OutageOf(agent, gaps_, now) : std::nullopt;
  if (Replan(slot, now)) Reschedule(agent, clock_);
  if (agent.archival) MarkChanged(slot);
  RestoreStanding(agent, by_report, clock_, now);
  if (now >= agent.due && agent.replicas) NoteOutagesOf(PossibleCauses(agent), agent, gaps_, now);

  std::vector<EndedRun> ended;
  change(ended);
  const TimedUpdate update = Settle(agent, clock_, GapsOf(slot), now, ended);
  judged.bad_runs = NoteEnded(slot, std::move(ended));
  if (update.changed) MarkChanged(slot);
  if (update.changed && !by_report) Weigh(slot);
  if (judged.held_before.Any() != agent.IsDown()) NoteState(agent);
  if (outage && !OutageOf(agent, gaps_, now)) NoteOutage(agent, *outage);

  // A timer that is now too early stays, and the agent is judged again when it fires.
  if (update.next < record.timer) timers_.Set(slot, record.timer, update.next);
  return judged;
}

Fleet::Judged Fleet::SetCutOff(std::optional<int64_t> from_agents, Time now) {
  const Slot slot = SlotFor(std::string(kSelfId), now);
  Agent& self = *records_[slot].agent;
  const Judged judged{&self, self.holding};
  cut_off_from_ = from_agents;
  self.holding.Set(Reason::kCutOff, cut_off());
  if (!cut_off()) NoteOutage(self, {Span::Between(std::exchange(last_heard_, now), now), true});
  NoteState(self);
  MarkChanged(slot);
  return judged;
}

void Fleet::NoteBriefCutOff(Time now) {
  Agent& self = *records_[SlotFor(std::string(kSelfId), now)].agent;
  NoteOutage(self, {Span::Between(std::exchange(last_heard_, now), now), false});
}

// Only a cause needs to remember it.
void Fleet::NoteOutage(Agent& cause, const Outage& outage) {
  if (cause.id != kSelfId && !dependents_.IsParent(cause.id)) return;
  cause.outage.Edit() = outage;
  MarkChanged(by_id_.at(cause.id));
}

void Fleet::Pause(const std::string& id, bool manual_resume, Time now) {
  const Slot slot = by_id_.at(id);
  Agent& agent = *records_[slot].agent;
  if (const std::optional<Outage> outage = OutageOf(agent, gaps_, now)) NoteOutage(agent, *outage);
  BeginPause(agent, manual_resume, clock_, now);
  NoteState(agent);
  MarkChanged(slot);
}

void Fleet::Resume(const std::string& id, bool by_report, Time now) {
  const Slot slot = by_id_.at(id);
  std::vector<EndedRun> ended;
  EndPause(*records_[slot].agent, by_report, clock_, now, ended);
  NoteState(*records_[slot].agent);
  NoteEnded(slot, std::move(ended));
  Review(slot, now);
  MarkChanged(slot);
}

void Fleet::ExpectAgain(const std::string& id) {
  const Slot* known = by_id_.Find(id);
  if (known == nullptr) return;
  ExpectFinishAgain(*records_[*known].agent, true);
  MarkChanged(*known);
}

void Fleet::NoteDown(const std::string& id, Time now) {
  const Slot slot = by_id_.at(id);
  std::vector<Time>& downs = records_[slot].agent->interruptions.Edit().downs;
  if (downs.size() == kDownsToFlap) downs.erase(downs.begin());
  downs.push_back(now);
  MarkChanged(slot);
}

BadRuns Fleet::NoteEnded(Slot slot, std::vector<EndedRun> runs) {
  BadRuns bad;
  for (EndedRun& run : runs) {
    if (run.outcome != RunOutcome::kSucceeded)
      ++(run.outcome == RunOutcome::kMissed ? bad.missed : bad.failed);
    logbook_.NoteRun(*records_[slot].agent, std::move(run), clock_.ToWall(clock_.now()));
    MarkChanged(slot);
  }
  return bad;
}

bool Fleet::Replan(Slot slot, Time now) {
  Agent& agent = *records_[slot].agent;
  const bool changed = heartwatch::Replan(agent, MayBeJob(agent) ? plans_(agent) : Spans(), now);
  if (changed) MarkChanged(slot);
  return changed;
}

void Fleet::Review(Slot slot, Time now) {
  Replan(slot, now);
  Record& record = records_[slot];
  timers_.Set(slot, record.timer, SettleAgainAt(*record.agent, clock_, GapsOf(slot), now));
}

void Fleet::Index(Slot slot) {
  const Agent& agent = *records_[slot].agent;
  by_id_[ById{&agent}] = slot;
  in_order_.insert(ById{&agent});
  Enlist(slot);
  NoteState(agent);
  NoteHeard(agent);
  if (agent.holding.Has(Reason::kCutOff)) cut_off_from_ = 0;
}

void Fleet::Enlist(Slot slot) {
  const Agent& agent = *records_[slot].agent;
  directory_.Add(agent);
  dependents_.Add(*agent.settings);
  shares_.Count(agent.settings->tenants, agent.id == kSelfId ? 0 : 1, 0);
  Weigh(slot);
}

void Fleet::Delist(Slot slot) {
  const Agent& agent = *records_[slot].agent;
  directory_.Remove(agent);
  dependents_.Remove(*agent.settings);
  shares_.Count(agent.settings->tenants, agent.id == kSelfId ? 0 : -1,
                -std::exchange(records_[slot].footprint, 0));
}

void Fleet::Weigh(Slot slot) {
  Record& record = records_[slot];
  const auto bytes = static_cast<int32_t>(FootprintOf(*record.agent));
  if (const int32_t growth = bytes - std::exchange(record.footprint, bytes); growth != 0)
    shares_.Count(record.agent->settings->tenants, 0, growth);
}

void Fleet::NoteState(const Agent& agent) {
  if (agent.IsDown() || agent.IsPaused()) {
    down_or_paused_.insert(ById{&agent});
  } else {
    down_or_paused_.erase(agent.id);
  }
}

void Fleet::NoteHeard(const Agent& agent) {
  if (agent.heard_at > last_heard_ && agent.id != kSelfId) last_heard_ = *agent.heard_at;
}

std::vector<const Agent*> Fleet::PossibleCauses(const Agent& agent) const {
  std::vector<const Agent*> causes;
  for (const std::string& id : agent.settings->ancestors) causes.push_back(Find(id));
  causes.push_back(Find(kSelfId));
  std::erase_if(causes, [&](const Agent* cause) { return cause == nullptr || cause == &agent; });
  return causes;
}

const Agent* Fleet::Named(const std::string& match, Reader reader) const {
  for (const std::string& id : {match, OnlyMatch(match).value_or("")}) {
    const Agent* agent = Find(id);
    if (agent != nullptr && MaySee(reader, agent->settings->tenants)) return agent;
  }
  return nullptr;
}

int64_t Fleet::DependentsOf(const std::string& id, Reader reader) const {
  if (id == kSelfId) return reader.empty() ? cut_off_from_.value_or(0) : 0;
  return dependents_.Behind(id, reader);
}

void Fleet::FollowWallClock(Time now) {
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    const Agent* agent = records_[slot].agent.get();
    if (agent != nullptr && (agent->settings->schedule || HasTimeOff(*agent))) Review(slot, now);
  }
}

// The time goes into waiting for memory, so each record is asked for well ahead.
void Fleet::ForEach(absl::FunctionRef<void(const Agent&)> visit) const {
  constexpr size_t kAhead = 8;
  constexpr size_t kCacheLine = 64;
  for (size_t slot = 0; slot < records_.size(); ++slot) {
    const Agent* later = records_[std::min(slot + kAhead, records_.size() - 1)].agent.get();
    for (size_t byte = 0; later != nullptr && byte < sizeof(Agent); byte += kCacheLine)
      __builtin_prefetch(reinterpret_cast<const char*>(later) + byte);
    if (records_[slot].agent) visit(*records_[slot].agent);
  }
}

const Agent* Fleet::Find(std::string_view id) const {
  const Slot* slot = by_id_.Find(id);
  return slot == nullptr ? nullptr : records_[*slot].agent.get();
}

std::shared_ptr<const Settings> Fleet::SettingsFor(const std::string& id) {
  return resolver_.SettingsFor(id, false);
}

void Fleet::MarkChanged(Slot slot) {
  if (!std::exchange(records_[slot].changed, true)) changed_.push_back(slot);
}

void Fleet::MarkAllChanged() {
  for (Slot slot = 0; slot < records_.size(); ++slot) MarkChanged(slot);
}

std::vector<AgentRow> Fleet::TakeChanges(Batch batch, size_t most) {
  std::vector<AgentRow> rows;
  for (const Slot slot : std::span(changed_).first(std::min(most, changed_.size()))) {
    Record& record = records_[slot];
    record.changed = false;
    record.taken_in = batch;
    const Agent* agent = record.agent ? record.agent.get() : archive_.In(slot);
    rows.push_back({slot, agent != nullptr ? *agent : Packed<Agent>()});
  }
  changed_.erase(changed_.begin(), changed_.begin() + std::ssize(rows));
  return rows;
}

std::vector<AgentTimes> Fleet::TakeTimes() {
  std::vector<AgentTimes> rows;
  rows.reserve(times_moved_.size());
  for (const Slot slot : std::exchange(times_moved_, {})) {
    records_[slot].times_moved = false;
    if (const Agent* agent = records_[slot].agent.get()) {
      rows.push_back({slot, agent->heard_at, agent->last_success, agent->progress_at});
    }
  }
  return rows;
}

}  // namespace heartwatch
