#include "evaluator/incidents/causes.h"

#include "evaluator/incidents/waiting.h"
#include "evaluator/policy/outages.h"
#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

using On = Blame::On;

// Blames `cause`, whose outage began at `since` and is still going on.
Blame HeldBy(const Agent& cause, On on, Time since, Time until, Blame blame, const Agent& agent,
             Time now) {
  NoteOutage(blame, agent, cause.id, {Span::Between(since, now), on == On::kCause});
  std::tie(blame.on, blame.cause, blame.until) = std::tie(on, cause.id, until);
  return blame;
}

// Holds further pages while a late job's run is under way. It applies only once somebody knows, so
// it never holds the first page or a resend.
std::optional<Hold> LateRunHold(const Incident& incident, const Agent& agent, const Gaps& gaps) {
  const std::optional<Time> until = CatchingUpUntil(agent, gaps);
  const auto is_owed = [](const Recipient& one) { return one.owed.has_value(); };
  const bool known = incident.AnyRecipient(&Recipient::knows) && !incident.AnyRecipient(is_owed) &&
                     !incident.IsUnanswered() && !incident.worsened;
  if (!until || !known) return std::nullopt;
  return Hold{Hold::By::kLateRun, *until, ""};
}

}  // namespace

// A cause must have fewer ancestors than the agent that it explains. So no chain of causes is a
// cycle or exceeds the limit on ancestors, whatever the store holds and even during a reload.
bool Causes::IsDownCause(const Agent& agent, std::string_view id) const {
  if (id == kSelfId) return fleet_.cut_off();
  const Agent* cause = fleet_.Find(id);
  const std::vector<std::string>& ancestors = agent.settings->ancestors;
  return cause != nullptr && cause->IsDown() &&
         cause->settings->ancestors.size() < ancestors.size() && Contains(ancestors, id);
}

bool Causes::Explains(const Agent& cause, const Agent& agent, Time lapse) const {
  if (!IsDownCause(agent, cause.id)) return false;
  if (cause.id == kSelfId) return fleet_.last_heard() <= lapse;
  const bool silent = cause.holding.Has(Reason::kHeartbeatStale);
  if (silent && cause.SilentSince() > lapse) return false;
  const Incident& incident = Existing(table_.OfAgent(cause.id), "an incident while down");
  const Spans& outages = incident.blame.outages;
  const bool released = incident.blame.on != On::kCause && !outages.empty();
  const Time since = std::max({incident.changed_at, released ? outages.back().ended : kAtOnce,
                               silent ? cause.deadline : kAtOnce});
  return agent.SilentSince() <= since + kOutlivesParent;
}

// When a late parent that may yet explain the silence will go down. kNever for any other parent.
Time Causes::GoesDownAt(const Agent& parent, Time lapse, Time now) const {
  if (parent.id == kSelfId || !IsLate(parent, now) || parent.SilentSince() > lapse ||
      parent.holding.Has(Reason::kHeartbeatStale)) {
    return kNever;
  }
  const Gaps& gaps = fleet_.GapsOf(parent);
  const Time deadline = Deadline(NextReport(parent), gaps);
  // The parent's own timer may be due too, and not have fired yet.
  return now < deadline ||
                 Judge(parent, fleet_.clock(), gaps, now).holding.Has(Reason::kHeartbeatStale)
             ? deadline
             : kNever;
}

Blame Causes::WithOutagesSoFar(Blame blame, const Agent& agent, Time now) const {
  if (blame.on == On::kCause || blame.on == On::kLateParent) {
    const Time since = blame.outages.empty() ? now : blame.outages.back().ended;
    NoteOutage(blame, agent, blame.cause, {Span::Between(since, now), blame.on == On::kCause});
  }
  for (const Agent* cause : fleet_.PossibleCauses(agent)) {
    // Lulls between the reports of the few that are left must not add up to an outage.
    const bool lull = cause->id == kSelfId && !cause->outage->down;
    if (!cause->outage || (lull && !blame.outages.empty())) continue;
    const Time last_heard = cause->outage->span.began() - cause->settings->Interval();
    if (last_heard <= LapseOf(blame, agent, fleet_.gaps()))
      NoteOutage(blame, agent, cause->id, *cause->outage);
  }
  return blame;
}

// The jobs behind one cause share one message, so each waits for the others' deadlines if it can.
Time Causes::WaitsUntil(const Blame& blame, const Agent& agent, Time now) const {
  const Time latest = EndOfWait(blame, agent, fleet_.gaps());
  const Time earliest = EarliestEndOfWait(latest, blame, agent, fleet_.clock(), fleet_.gaps());
  if (now < earliest || now >= latest) return earliest;
  return scanner_.LastDeadlineBehind(blame.cause, latest, now);
}

Blame Causes::Assess(const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  const Blame& before = incident.blame;
  if (!agent.holding.HasAny(kAbsences)) return {};
  if (agent.id == kSelfId) return {On::kItself};
  if (before.on == On::kItself) return before;
  if (before.on == On::kCause && IsDownCause(agent, before.cause)) return before;

  // The agent failed under an older, shorter threshold. Raising that does not let a later outage
  // take the blame.
  const bool by_old_limits = agent.holding.Has(Reason::kHeartbeatStale) && now < agent.deadline;
  if (before.on == On::kNothing && by_old_limits)
    return silences_.Cover(agent, now) ? Blame() : Blame{On::kItself};

  Blame blame = WithOutagesSoFar(before, agent, now);
  const Time lapse = LapseOf(blame, agent, fleet_.gaps());
  const Agent* late = nullptr;
  Time late_until = kNever;
  for (const Agent* cause : fleet_.PossibleCauses(agent)) {
    if (Explains(*cause, agent, lapse)) {
      const Time since = cause->id == kSelfId ? fleet_.last_heard() : cause->due;
      return HeldBy(*cause, On::kCause, since, kNever, std::move(blame), agent, now);
    }
    // A parent that has come back is not waited for again at each heartbeat.
    if (before.on == On::kRecoveredCause && !IsPlainlyLate(*cause, fleet_.gaps(), now)) continue;
    const Time until = GoesDownAt(*cause, lapse, now);
    if (until < late_until) std::tie(late, late_until) = std::pair(cause, until);
  }

  if (late != nullptr)
    return HeldBy(*late, On::kLateParent, late->due, late_until, std::move(blame), agent, now);
  blame.on = On::kRecoveredCause;
  blame.cause = blame.outlasted;
  blame.until = WaitsUntil(blame, agent, now);
  if (now < blame.until) return blame;
  // Leave the blame open during a silence, since a cause may appear before it ends. No later cause
  // can explain a run that is already missed.
  if (silences_.Cover(agent, now) && !HasMissedRun(agent)) return {};
  return {On::kItself, blame.cause};
}

bool Causes::CouldBeCutOff(const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  if (fleet_.cut_off() || incident.blame.on == On::kItself || !agent.holding.HasAny(kAbsences))
    return false;
  const Time lapse = LapseOf(WithOutagesSoFar(incident.blame, agent, now), agent, fleet_.gaps());
  // A moment's lull at the end of a long run is no outage.
  const Time lull_by = std::min(lapse, now - agent.Grace() / 2);
  return fleet_.last_heard() <= lull_by && !Assess(incident, now).IsElsewhere();
}

const Incident* Causes::Above(const Incident& incident) const {
  const Agent& agent = fleet_.Get(incident.agent());
  const bool explained = incident.blame.on == On::kCause && !incident.OwnReasons(agent).Any() &&
                         IsDownCause(agent, incident.blame.cause);
  return explained ? table_.OfAgent(incident.blame.cause) : nullptr;
}

const Incident& Causes::RootOf(const Incident& incident) const {
  const Incident* root = &incident;
  while (const Incident* above = Above(*root)) root = above;
  return *root;
}

std::optional<Hold> Causes::OwnHold(const Incident& incident, bool is_root, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  if (std::optional<Hold> cover = silences_.Cover(agent, now)) return cover;
  const Blame& blame = incident.blame;
  if (is_root && blame.IsElsewhere() && !incident.OwnReasons(agent).Any()) {
    const bool late = blame.on == On::kLateParent;
    return Hold{late ? Hold::By::kLateParent : Hold::By::kRecoveredCause, blame.until, blame.cause};
  }
  if (incident.acknowledged_until > now) {
    return Hold{Hold::By::kAcknowledgement, *incident.acknowledged_until, ""};
  }
  return is_root ? LateRunHold(incident, agent, fleet_.gaps()) : std::nullopt;
}

std::optional<Hold> Causes::HoldOf(const Incident& incident, Time now) const {
  for (const Incident* one = &incident;;) {
    const Incident* above = Above(*one);
    std::optional<Hold> hold = OwnHold(*one, above == nullptr, now);
    if (!hold && above != nullptr) {
      one = above;
      continue;
    }
    if (one == &incident) return hold;
    if (!hold) hold = {Hold::By::kCause, kNever, ""};
    if (hold->cause.empty()) hold->cause = one->agent();
    return hold;
  }
}

}  // namespace heartwatch
