#include "evaluator/incidents/incidents.h"

#include "evaluator/incidents/escalation.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/incidents/missed_jobs.h"
#include "evaluator/incidents/relief.h"
#include "evaluator/incidents/route.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// How long a ticket waits for its log command to get a turn.
constexpr Duration kLogsPatience = 1min;

}  // namespace

Incidents::Incidents(const std::shared_ptr<const Config>& config, Fleet& fleet,
                     const Silences& silences, const Rotas& rotas, Journal& journal, Outbox& outbox,
                     std::vector<IncidentRow> stored)
    : fleet_(fleet),
      calendars_(rotas.calendars()),
      journal_(journal),
      table_(std::move(stored)),
      scanner_(fleet, silences),
      causes_(fleet, table_, silences, scanner_),
      pager_(config, fleet, rotas, table_, outbox),
      refresher_(table_, pager_),
      emergencies_(table_, outbox, fleet.clock().now()),
      commands_(fleet, silences, scanner_, journal) {}

void Incidents::Reconsider(Time now) {
  for (const int64_t id : table_.Ids()) Reconsider(fleet_.Get(table_.AgentOf(id)), now);
}

void Incidents::Reconsider(const Agent& agent, Time now) {
  const IncidentTable::Visit visit(table_);
  const Incident* incident = table_.OfAgent(agent.id);
  if (incident == nullptr) return;
  if (pager_.IsMisrouted(*incident)) return Reopen(agent, now);
  const int64_t id = incident->id();
  // A postponed page has not failed, and may be for a step of an agent behind this one.
  const bool postponed = incident->AnyRecipient([&](const Recipient& one) {
    return one.state == PageState::kPostponed && one.owed &&
           pager_.IsOnCall(*incident, one.receiver);
  });
  if (!incident->ladder.HasStepsLeft() && !pager_.HasPagedAnyone(*incident) && !postponed) {
    Incident& unheard = *table_.Edit(id);
    for (Recipient& one : unheard.recipients) {
      if (pager_.IsOnCall(unheard, one.receiver)) one.owed.reset();
    }
    StartOver(unheard, agent.settings->escalation, kAtOnce);
  } else if (*incident->ladder.steps != *agent.settings->escalation) {
    ChangeSteps(*table_.Edit(id), agent.settings->escalation, pager_, now);
  }
  table_.Wake(id, now);
  if (incident->AnyRecipient(&Recipient::IsTold)) refresher_.Start(id, now);
}

// Closes the incident and opens a new one. To a tenant that has lost the agent this looks like a
// pause, which also ends the incident's links and emergencies.
void Incidents::Reopen(const Agent& agent, Time now) {
  const std::string why = "as its receivers have changed";
  Unwatch({.type = EventType::kPaused, .at = now, .agent = agent.id, .detail = why}, now);
  journal_.Record(EventType::kResumed, agent.id, now, why);
  if (agent.IsDown()) table_.SetTimer(GoDown(agent, now), now);
}

Event Incidents::RecordEvent(EventType type, const Agent& agent, Reason reason, Time now,
                             std::string_view detail) {
  const bool cut_off = reason == Reason::kCutOff && type != EventType::kRecovered;
  Event event;
  event.type = type;
  event.at = now;
  event.agent = agent.id;
  event.reason = reason;
  event.detail = detail;
  event.last_heartbeat = cut_off ? fleet_.last_heard() : agent.heard_at;
  if (type != EventType::kRecovered)
    event.message = GatherEvidence(agent, reason, fleet_, now).message;
  event.silent_for = now - event.last_heartbeat.value_or(agent.known_since);
  if (event.EndsIncident()) event.held = TakeHolds(agent.id, now);
  return journal_.Record(std::move(event));
}

// The incident's holds, for its closing event. Everyone who may see the agent can read that, so a
// cause is named only if they may all see it too.
std::vector<PastHold> Incidents::TakeHolds(const std::string& agent, Time now) {
  Incident* incident = table_.Edit(agent);
  if (incident == nullptr) return {};
  NoteHold(*incident, std::nullopt, fleet_.clock().ToWall(now));
  for (PastHold& hold : incident->held) {
    const auto is_hidden_from = [&](const std::string& tenant) {
      return !Contains(pager_.config().TenantsOf(hold.cause), tenant);
    };
    if (!hold.cause.empty() &&
        std::ranges::any_of(fleet_.Get(agent).settings->tenants, is_hidden_from))
      hold.cause = kUnnamedCause;
  }
  return std::exchange(incident->held, {});
}

void Incidents::OnHeard(Time now) {
  if (fleet_.cut_off()) return EndCutOff(now);
  // Even a cut-off too brief to reach any deadline must give the fleet time to be heard again.
  if (scanner_.WasCutOff(now)) fleet_.NoteBriefCutOff(now);
}

void Incidents::EndCutOff(Time now) {
  if (fleet_.cut_off()) OnJudged(fleet_.SetCutOff(std::nullopt, now), now);
}

void Incidents::OnJudged(const Fleet::Judged& judged, Time now) {
  const Agent& agent = *judged.agent;
  const bool changed = agent.holding != judged.held_before;
  if (!changed && !agent.IsDown()) return;
  // Even with the verdict unchanged, a report may end a wait: that of the steps after a gap, or
  // that for a job after its cause's outage.
  if (changed || judged.bad_runs != BadRuns() || !agent.work->runs.empty() ||
      fleet_.gaps().AnyAfter(now - kBriefWait)) {
    Advance(Follow(judged, now), now);
  }
}

Incident& Incidents::Follow(const Fleet::Judged& judged, Time now) {
  const Agent& agent = *judged.agent;
  if (agent.holding != judged.held_before) table_.WakeBehind(agent.id, now);
  const bool opens = table_.OfAgent(agent.id) == nullptr;
  Incident& incident = judged.WentDown()
                           ? GoDown(agent, now)
                           : Existing(table_.Edit(agent.id), "an incident while down");
  incident.bad_runs.missed += judged.bad_runs.missed;
  incident.bad_runs.failed +=
      std::max(judged.bad_runs.failed, opens ? agent.work->FailedInARow() : 0);
  if (!agent.IsDown()) {
    const Event recovered = RecordEvent(EventType::kRecovered, agent, *judged.held_before.First(),
                                        now, judged.by_settings ? kRecoveredBySettings : "");
    ComeUp(incident, recovered, FlapSpansOf(agent, fleet_.clock()), now);
  }
  // Losing the remaining instances is a new silence, which may have a cause.
  const bool fell_silent = agent.holding.Without(judged.held_before).Has(Reason::kHeartbeatStale) &&
                           !agent.holding.Has(Reason::kRunOverdue);
  if (!agent.IsDown() || (fell_silent && !judged.WentDown() && !incident.blame.IsElsewhere())) {
    table_.SetBlame(incident, {});
  }
  return incident;
}

Incident& Incidents::GoDown(const Agent& agent, Time now) {
  Incident* open = table_.Edit(agent.id);
  const Event down = RecordEvent(EventType::kDown, agent, *agent.holding.First(), now,
                                 open != nullptr ? kWhileFlapping : "");
  const FlapSpans spans = FlapSpansOf(agent, fleet_.clock());
  if (open != nullptr) Flap(*open, spans, now);
  Incident& incident = open != nullptr ? *open : table_.Add(OpenIncident(down, agent, now));
  for (const int64_t job : table_.Behind(agent.id, kMostJobsAtOnce))
    ListMissedJob(job, incident.id(), fleet_, table_, now);
  Reassess(incident, now);
  // Going down because a cause flaps does not count as flapping.
  if (incident.OwnReasons(agent).Any()) {
    if (StartsToFlap(agent, spans, now)) Flap(incident, spans, now);
    fleet_.NoteDown(agent.id, now);
  }
  return incident;
}

void Incidents::Unwatch(Event event, Time now) {
  event.held = TakeHolds(event.agent, now);
  event = journal_.Record(std::move(event));
  table_.WakeBehind(event.agent, now);
  if (Incident* incident = table_.Edit(event.agent)) Close(*incident, event, now);
}

void Incidents::OnAcknowledged(const Event& event, Time now) {
  Incident& incident = Existing(table_.Edit(event.agent), "an incident to acknowledge");
  Acknowledge(incident, pager_.config().ack_timeout, now);
  incident.acknowledgement = event;
  emergencies_.Stop(incident, now);
  pager_.Acknowledge(incident, event, now);
  Advance(incident, now);
}

// Reminds at once: those who were told that somebody has the incident must hear that nobody does.
void Incidents::OnUnacknowledged(const std::string& agent, Time now) {
  Incident& incident = Existing(table_.Edit(agent), "an acknowledged incident");
  EndAcknowledgement(incident, now);
  RemindAtOnce(incident.ladder, now);
  table_.WakeBehind(agent, now);
  Advance(incident, now);
}

void Incidents::OnOutcome(const Delivery& delivery, const Outcome& outcome, size_t from,
                          size_t until, Time now) {
  for (size_t next = from; next < until && outcome.result != Result::kRetry; ++next) {
    const IncidentTable::Visit visit(table_);
    const Notification member = *delivery.members[next];
    if (delivery.receiver && delivery.receiver->can.refreshes)
      refresher_.OnOutcome(member, outcome, now, fleet_.clock().ToWall(now));
    const bool introduces = IsPage(member.notice) || member.notice == Notice::kHeld;
    Incident* incident = introduces ? table_.Edit(member.incident) : nullptr;
    if (incident == nullptr) continue;
    pager_.Heard(*incident, member, outcome, now);
    if (outcome.result == Result::kRefused || !incident->ladder.HasStepsLeft() ||
        dead_receivers_.contains(member.receiver)) {
      table_.SetTimer(*incident, now);
    }
  }
  // An emergency whose answer was lost may be ringing, and its retry may be another message.
  const bool rings = outcome.result == Result::kDelivered ||
                     (outcome.result == Result::kRetry && outcome.maybe_taken);
  if (rings && until == delivery.members.size()) emergencies_.OnDelivered(delivery, outcome, now);
}

bool Incidents::Postpone(const Notification& page, bool maybe_taken, Time now) {
  const IncidentTable::Visit visit(table_);
  const Incident* incident = table_.WithId(page.incident);
  if (incident == nullptr || !pager_.Postpones(*incident, page, causes_.HoldOf(*incident, now)))
    return false;
  Pager::Postpone(*table_.Edit(page.incident), page, maybe_taken, now);
  table_.Wake(page.incident, now);
  if (!page.handed_over) return true;
  // The page may be about the cause of the incident that was handed over.
  const std::string& behind = page.evidence.for_agent;
  if (Incident* handed = behind.empty() ? table_.Edit(page.incident) : table_.Edit(behind)) {
    UndoHandOver(*handed, page.receiver, pager_, now);
    table_.Wake(handed->id(), now);
  }
  return true;
}

void Incidents::ReviewNext(Time now) {
  constexpr int kIncidentsPerStep = 100;
  for (int step = 0; step < kIncidentsPerStep && InReview(); ++step) {
    const IncidentTable::Visit visit(table_);
    const Incident* incident = table_.Before(review_before_);
    review_before_ = incident != nullptr ? incident->id() : INT64_MAX;
    if (incident == nullptr) --reviews_left_;
    if (incident == nullptr) continue;
    if (FollowsCalendars(*incident->ladder.steps)) return table_.Wake(incident->id(), now);
    if (incident->held_until <= now) continue;
    const std::optional<Hold> hold = causes_.HoldOf(*incident, now);
    if (!hold || hold->until != incident->held_until) table_.Wake(incident->id(), now);
    return;
  }
}

std::string Incidents::FireTimer(Time now) {
  if (NextTimer() < table_.NextTimer()) {
    emergencies_.NextTimer() <= now ? emergencies_.FireTimer(now) : refresher_.FireTimer(now);
    return "";
  }
  if (table_.WakeMore()) return "";
  Incident& incident = *table_.Edit(table_.NextId());
  std::string agent = incident.agent();
  Advance(incident, now);
  return agent;
}

void Incidents::Reassess(Incident& incident, Time now) {
  if (causes_.CouldBeCutOff(incident, now)) {
    if (const std::optional<int64_t> agents = scanner_.CutOffFrom(now)) {
      table_.SetTimer(Follow(fleet_.SetCutOff(agents, now), now), now);
    }
  }
  const Agent& agent = fleet_.Get(incident.agent());
  const auto standing = [&] {
    return std::tuple(incident.blame.on, incident.explained_in, incident.worst);
  };
  const auto before = standing();
  table_.SetBlame(incident, causes_.Assess(incident, now));
  if (incident.blame.on == Blame::On::kItself && std::get<Blame::On>(before) != Blame::On::kItself)
    ReleaseJobsWith(incident, fleet_, table_, now);
  const auto list_in_root = [&]() -> const Incident& {
    const Incident& root = causes_.RootOf(incident);
    if (&root != &incident) ListMissedJob(incident.id(), root.id(), fleet_, table_, now);
    return root;
  };
  list_in_root();
  // Advance the cause first if it is due. It may page and name this agent, or get a cause of its
  // own.
  if (const Incident* above = table_.OfAgent(incident.blame.cause);
      incident.blame.on == Blame::On::kCause && above != nullptr && table_.TimerOf(*above) <= now) {
    Advance(*table_.Edit(above->id()), now);
  }
  const Incident& root = list_in_root();
  if (&root != &incident || incident.OwnReasons(agent).Any()) {
    PlaceUnder(incident, &root == &incident ? nullptr : &root, now);
  }
  if (const std::optional<Reason> worse = Rerank(incident, agent)) {
    Worsen(incident, RecordEvent(EventType::kWorsened, agent, *worse, now), now);
  }
  if (standing() != before) table_.WakeBehind(agent.id, now);
}

Circumstances Incidents::CircumstancesOf(const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  const Time logs_until = incident.changed_at + pager_.config().command_timeout + kLogsPatience;
  const NextDeferred deferred = NextDeferredOf(incident.ladder, calendars_, fleet_.clock(), now);
  const NextRelief relief = NextReliefOf(incident, pager_, now);
  return {.hold = causes_.HoldOf(incident, now),
          .own = incident.OwnReasons(agent).Any(),
          .after_gaps =
              NextPageAfterGaps(incident, deferred, relief.hand_over_at, agent, fleet_.gaps(), now),
          .deferred_at = deferred.at,
          .hand_over_at = relief.hand_over_at,
          .brief_at = relief.brief_at,
          .next_shift = pager_.NextShift(incident.ladder, now),
          .dead_at = pager_.DeadAt(incident, now),
          .logs_until = CommandQueue::NeedsLogs(incident, agent) ? logs_until : kAtOnce,
          .archivable_at = ArchivableAt(incident, agent)};
}

void Incidents::Advance(Incident& incident, Time now) {
  if (incident.IsDown()) Reassess(incident, now);
  FollowShifts(incident, pager_, now);
  pager_.ReviewAnswers(incident, now);
  incident.held_until = std::min(incident.held_until, now);
  while (true) {
    const Circumstances circumstances = CircumstancesOf(incident, now);
    const Due due = NextDuty(incident, circumstances, now);
    if (due.at > now) {
      if (incident.IsDown()) NoteHold(incident, circumstances.hold, fleet_.clock().ToWall(now));
      if (const auto& hold = circumstances.hold; hold && hold->Hushes())
        incident.held_until = hold->until;
      table_.SetTimer(incident, std::min(due.at, NoteTrouble(incident, circumstances.hold, now)));
      commands_.QueueNeeded(incident, now);
      return;
    }
    if (due.duty == Duty::kClose) return Close(incident, *incident.recovered, now);
    Perform(due.duty, incident, circumstances.hold, now);
  }
}

Time Incidents::NoteTrouble(const Incident& incident, const std::optional<Hold>& hold, Time now) {
  ForgetTrouble(incident);
  Time next = kNever;
  if (!MayBeTrouble(incident, hold)) return next;
  const auto has_come = [&](Time at) {
    if (at > now) next = std::min(next, at);
    return at <= now;
  };
  if (has_come(UndeliveredAt(incident, hold))) undelivered_.insert(incident.id());
  for (const Recipient& one : incident.recipients) {
    if (has_come(pager_.DeadAt(incident, one, now)))
      dead_receivers_[one.receiver].insert(incident.id());
  }
  return next;
}

void Incidents::ForgetTrouble(const Incident& incident) {
  undelivered_.erase(incident.id());
  for (const Recipient& one : incident.recipients) {
    const auto dead = dead_receivers_.find(one.receiver);
    if (dead != dead_receivers_.end() && dead->second.erase(incident.id()) > 0 &&
        dead->second.empty())
      dead_receivers_.erase(dead);
  }
}

void Incidents::Perform(Duty duty, Incident& incident, const std::optional<Hold>& hold, Time now) {
  switch (duty) {
    case Duty::kStayDown:
      StayDown(incident, now);
      return table_.WakeBehind(incident.agent(), now);
    case Duty::kOutliveAcknowledgement:
      EndAcknowledgement(incident, now);
      return RemindAtOnce(incident.ladder, now);
    case Duty::kResend:
      return pager_.Resend(incident, now);
    case Duty::kFireDeferred:
      return FireDeferred(incident,
                          NextDeferredOf(incident.ladder, calendars_, fleet_.clock(), now).index,
                          pager_, now);
    case Duty::kTellWorse:
      if (incident.ladder.remind_at.value_or(kNever) <= now) ScheduleReminder(incident.ladder, now);
      return pager_.TellWorse(incident, now);
    case Duty::kFireStep:
      return FireStep(incident, pager_, now);
    case Duty::kHandOver:
      return HandOver(incident, pager_, now);
    case Duty::kBrief:
      return Brief(incident, hold.value(), pager_, now);
    case Duty::kFallBack:
      return FallBack(incident, pager_, now);
    case Duty::kRemind:
      return Remind(incident, pager_, now);
    case Duty::kTellTenants:
      return pager_.TellTenants(incident, now);
    case Duty::kOpenTickets:
      return pager_.OpenWaitingTickets(incident, now);
    case Duty::kClose:
    case Duty::kLookAgain:
      Invariant(false, "a duty that leaves the incident open");
  }
}

void Incidents::Close(Incident& incident, const Event& event, Time now) {
  emergencies_.Stop(incident, now);
  pager_.Resolve(incident, event, now);
  ForgetTrouble(incident);
  commands_.Forget(incident);
  table_.Remove(incident);
}

std::optional<Command> Incidents::TakeCommand(Time now) {
  while (commands_.HasQueued()) {
    Incident& incident = Existing(table_.Edit(commands_.NextIncident()), "a command's incident");
    if (auto command = commands_.StartNext(incident, now)) return command;
    table_.SetTimer(incident, now);
  }
  return std::nullopt;
}

void Incidents::FinishCommand(const Command& command, const CommandResult& result, Time now) {
  Incident* incident = table_.Edit(command.incident);
  commands_.Finish(incident, command, result, now);
  if (incident != nullptr) Advance(*incident, now);
}

}  // namespace heartwatch
