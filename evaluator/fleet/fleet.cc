#include "evaluator/fleet/fleet.h"

#include "evaluator/policy/absorb.h"
#include "evaluator/policy/flapping.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/missed.h"
#include "evaluator/policy/pause.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/repeats.h"
#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/words.h"

namespace heartwatch {
namespace {

// It would be down but for a gap, and has missed a heartbeat while heartwatch listened.
bool OnlyGapsExcuse(const Agent& agent, const Gaps& gaps, Time now) {
  return IsLate(agent, now) && now >= agent.deadline &&
         now >= gaps.Enforceable(agent.SilentSince(), agent.due + agent.settings->Grace() / 8);
}

}  // namespace

Fleet::Fleet(const Clock& clock, const Gaps& gaps, const std::shared_ptr<const Config>& config,
             std::vector<AgentRow> rows)
    : clock_(clock), gaps_(gaps), resolver_(config) {
  by_id_.reserve(rows.size());
  if (!rows.empty()) records_.resize(std::ranges::max_element(rows, {}, &AgentRow::slot)->slot + 1);
  for (AgentRow& row : rows) records_[row.slot].agent = std::move(row.agent);
  UseConfig(config);
  for (const AgentRow& row : rows) {
    Agent& agent = *records_[row.slot].agent;
    agent.settings = resolver_.SettingsFor(agent.id, agent.job);
    Index(row.slot);
  }
  for (auto slot = static_cast<Slot>(records_.size()); slot-- > 0;) {
    if (!records_[slot].agent) free_.push_back(slot);
  }
}

std::optional<Fleet::Reported> Fleet::Report(const Heartbeat& beat, Batch batch, Time now) {
  const auto known = by_id_.find(beat.agent_id);
  const bool created = known == by_id_.end();
  if (created && beat.agent_id != kSelfId && IsFull()) return std::nullopt;
  const Slot slot = created ? Add(beat.agent_id, beat.IsOfRun(), now) : known->second;
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  const std::optional<Heartbeat> by_words = DecideByWords(beat, *agent.settings);
  const Heartbeat& meant = by_words ? *by_words : beat;
  const bool resumed = EndsPause(meant, agent);
  const bool awaited = agent.AwaitsFirstReport();
  if (resumed) Resume(agent.id, /*by_report=*/true, now);
  const std::optional<Time> heard_before = agent.heard_at;
  const Time progress_before = agent.progress_at;
  // A longer interval must not pass for a recovery: only a finish is a sign of life.
  if (!heard_before && !agent.job && beat.IsOfRun() &&
      (!agent.IsDown() || beat.type == BeatType::kRunFinished)) {
    agent.job = true;
    Resolve(agent);
  }

  const Judged judged{&agent, agent.holding};
  const bool was_degraded = agent.status == Health::kDegraded;
  const bool had_drifted = agent.HasDrifted();
  const bool was_late = now >= agent.due;
  if (!agent.IsDown() && OnlyGapsExcuse(agent, gaps_, now)) agent.back_at = now;
  NoteUnreachable(agent, now);
  std::vector<EndedRun> ended;
  const bool changed = Absorb(agent, meant, clock_, gaps_, now, ended);
  NoteEnded(slot, std::move(ended));
  if (logbook_.NoteOutput(agent, meant)) MarkChanged(slot);
  NoteHeard(agent);
  Settle(slot, judged.held_before, now);

  if (changed || judged.held_before.Any() || !MayStoreLater(agent, heard_before, progress_before))
    MarkChanged(slot);
  if (record.changed) {
    record.must_store = batch;
  } else if (!std::exchange(record.times_moved, true)) {
    times_moved_.push_back(slot);
  }
  return Reported{judged,
                  created,
                  resumed || (awaited && !agent.paused_at && !agent.AwaitsFirstReport()),
                  was_late,
                  !was_degraded && agent.status == Health::kDegraded,
                  !had_drifted && agent.HasDrifted(),
                  record.must_store};
}

// Losing such a heartbeat in a crash changes no decision: the gap that follows earns the agent its
// whole threshold again. heartwatch's own beat is there to test the store, so it never waits.
bool Fleet::MayStoreLater(const Agent& agent, std::optional<Time> heard_before,
                          Time progress_before) const {
  const std::optional<Duration> success_age = agent.settings->max_success_age;
  const bool averts_no_progress = success_age && agent.progress_at != progress_before &&
                                  progress_before + *success_age < agent.deadline;
  return heard_before && !gaps_.AnyAfter(*heard_before) && agent.status == Health::kHealthy &&
         !agent.settings->schedule &&
         agent.deadline - agent.SilentSince() <= gaps_.startup_grace() && !averts_no_progress &&
         agent.id != kSelfId;
}

Fleet::Judged Fleet::FireTimer(Time now) {
  const auto slot = static_cast<Slot>(timers_.NextKey());
  Agent& agent = *records_[slot].agent;
  const Judged judged{&agent, agent.holding};
  timers_.Set(slot, records_[slot].timer, kNever);
  NoteUnreachable(agent, now);
  Settle(slot, judged.held_before, now);
  return judged;
}

Fleet::Judged Fleet::SetCutOff(std::optional<int64_t> from_agents, Time now) {
  const auto known = by_id_.find(kSelfId);
  const Slot slot = known == by_id_.end() ? Add(std::string(kSelfId), false, now) : known->second;
  Agent& self = *records_[slot].agent;
  const Judged judged{&self, self.holding};
  cut_off_ = from_agents.has_value();
  dependents_[kSelfId] = from_agents.value_or(0);
  self.holding.Set(Reason::kCutOff, cut_off_);
  if (!cut_off_) self.back_at = now;
  NoteState(self);
  MarkChanged(slot);
  return judged;
}

void Fleet::Pause(const std::string& id, bool manual_resume, Time now) {
  const Slot slot = by_id_.at(id);
  BeginPause(*records_[slot].agent, manual_resume, clock_, now);
  NoteState(*records_[slot].agent);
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
  const auto known = by_id_.find(id);
  if (known == by_id_.end()) return;
  ExpectFinishAgain(*records_[known->second].agent, true);
  MarkChanged(known->second);
}

void Fleet::NoteDown(const std::string& id, Time now) {
  const Slot slot = by_id_.at(id);
  std::vector<Time>& downs = records_[slot].agent->downs;
  if (downs.size() == kDownsToFlap) downs.erase(downs.begin());
  downs.push_back(now);
  MarkChanged(slot);
}

void Fleet::Settle(Slot slot, const Reasons& held_before, Time now) {
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  if (agent.paused_at) return;
  const Upkeep processes = MissProcesses(agent, gaps_, now);
  const Upkeep instances = ForgetInstances(agent, gaps_, now);
  const Upkeep doubts = DropDoubtfulRun(agent, now);
  const Verdict verdict = Judge(agent, gaps_, now);
  if (processes.changed || instances.changed || doubts.changed || verdict.holding != agent.holding)
    MarkChanged(slot);
  if (held_before.Any() && !verdict.holding.Any() && agent.id != kSelfId) agent.back_at = now;
  agent.holding = verdict.holding;
  agent.loops_until = verdict.loops_until;
  if (held_before.Any() != agent.IsDown()) NoteState(agent);
  std::vector<EndedRun> ended;
  const Upkeep runs = MissRuns(agent, clock_, now, ended);
  if (runs.changed) MarkChanged(slot);
  NoteEnded(slot, std::move(ended));

  // A timer that is now too early stays, and the agent is judged again when it fires.
  const Time archive = ArchiveAt(agent, gaps_);
  const Time next = std::min({processes.next, instances.next, doubts.next, runs.next,
                              verdict.changes_at, archive > now ? archive : kNever});
  if (next < record.timer) timers_.Set(slot, record.timer, next);
}

void Fleet::NoteEnded(Slot slot, std::vector<EndedRun> runs) {
  for (EndedRun& run : runs) {
    logbook_.NoteRun(*records_[slot].agent, std::move(run), clock_.ToWall(clock_.now()));
    MarkChanged(slot);
  }
}

void Fleet::Review(Slot slot, Time now) {
  Record& record = records_[slot];
  Agent& agent = *record.agent;
  Reschedule(agent, clock_);
  agent.loops_until = Time();
  const Verdict verdict = Judge(agent, gaps_, now);
  const Time next = std::min(verdict.changes_at, std::max(now, ArchiveAt(agent, gaps_)));
  const bool has_upkeep = agent.replicas->processes.size() > 1 ||
                          !agent.replicas->instances.empty() || agent.settings->min_instances > 1 ||
                          agent.replicas->short_since || HasLeft(agent) ||
                          (agent.IsJob() && agent.IsDown());
  timers_.Set(slot, record.timer, verdict.holding == agent.holding && !has_upkeep ? next : now);
}

Slot Fleet::Add(const std::string& id, bool job, Time now) {
  if (free_.empty()) {
    free_.push_back(static_cast<Slot>(records_.size()));
    records_.emplace_back();
  }
  const Slot slot = free_.back();
  free_.pop_back();
  Agent& agent = *(records_[slot].agent = std::make_unique<Agent>());
  agent.id = id;
  agent.job = job;
  agent.known_since = agent.progress_at = now;
  agent.settings = resolver_.SettingsFor(id, job);
  agent.in_file = agent.settings->IsInFile();
  Reschedule(agent, clock_);
  Index(slot);
  MarkChanged(slot);
  return slot;
}

void Fleet::Index(Slot slot) {
  const Agent& agent = *records_[slot].agent;
  by_id_.emplace(agent.id, slot);
  in_order_.emplace(agent.id, &agent);
  directory_.Add(agent);
  NoteState(agent);
  CountDependent(agent, 1);
  NoteHeard(agent);
  cut_off_ |= agent.holding.Has(Reason::kCutOff);
}

void Fleet::CountDependent(const Agent& agent, int64_t change) {
  for (const std::string& ancestor : agent.settings->ancestors) {
    dependents_[ancestor] += change;
  }
}

void Fleet::NoteState(const Agent& agent) {
  if (agent.IsDown() || agent.paused_at) {
    down_or_paused_.emplace(agent.id, &agent);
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

void Fleet::NoteUnreachable(Agent& agent, Time now) {
  if (now < agent.due || (agent.replicas->processes.empty() && agent.replicas->instances.empty()))
    return;
  for (const Agent* cause : PossibleCauses(agent)) {
    // An agent that has been heard while its parent missed two heartbeats does without it.
    const bool away = cause->id == kSelfId
                          ? cut_off_
                          : IsLate(*cause, now) &&
                                agent.SilentSince() <= cause->due + cause->settings->Interval();
    const Time until = away ? now : cause->back_at;
    if (until > agent.SilentSince())
      agent.replicas.Edit().unreachable_until = std::max(agent.replicas->unreachable_until, until);
  }
}

const Agent* Fleet::Named(const std::string& match, const std::string& tenant) const {
  for (const std::string& id : {match, OnlyMatch(match).value_or("")}) {
    const Agent* agent = Find(id);
    if (agent != nullptr && (tenant.empty() || Contains(agent->settings->tenants, tenant)))
      return agent;
  }
  return nullptr;
}

int64_t Fleet::DependentsOf(const std::string& id) const {
  const auto found = dependents_.find(id);
  return found == dependents_.end() ? 0 : found->second;
}

std::vector<const Agent*> Fleet::Remove(const Agent& agent) {
  const std::vector<std::string> parents = resolver_.Declare(agent.id, nullptr);
  const Slot slot = by_id_.extract(agent.id).mapped();
  in_order_.erase(agent.id);
  down_or_paused_.erase(agent.id);
  directory_.Remove(agent);
  CountDependent(agent, -1);
  timers_.Set(slot, records_[slot].timer, kNever);
  records_[slot].agent.reset();
  free_.push_back(slot);
  MarkChanged(slot);
  return ResolveBehind(parents);
}

void Fleet::FollowWallClock(Time now) {
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    if (records_[slot].agent && records_[slot].agent->settings->schedule) Review(slot, now);
  }
}

bool Fleet::IsFull() const {
  return size() - by_id_.count(kSelfId) >= static_cast<size_t>(resolver_.config().max_agents);
}

const Agent* Fleet::Find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : records_[found->second].agent.get();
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

std::vector<AgentRow> Fleet::TakeChanges() {
  std::vector<AgentRow> rows;
  rows.reserve(changed_.size());
  for (const Slot slot : std::exchange(changed_, {})) {
    Record& record = records_[slot];
    record.changed = false;
    rows.push_back({slot, record.agent ? std::make_unique<Agent>(*record.agent) : nullptr});
  }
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
