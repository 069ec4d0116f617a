#include "evaluator/incidents/causes.h"

#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

using On = Blame::On;

// An agent that has reported for this long behind a parent that is down does not need it.
constexpr Duration kOutlivesParent = 15min;

// The stretch in which the report that never came was expected.
struct Expected {
  Time from;
  Time until;
};

Expected ExpectedOf(const Agent& agent) {
  const Settings& settings = *agent.settings;
  if (agent.holding.Has(Reason::kRunOverdue) && !agent.work->runs.empty()) {
    const Time renewed = std::ranges::min(agent.work->runs, {}, &Run::renewed).renewed;
    return {renewed, renewed + settings.MaxRuntime()};
  }
  const bool short_only =
      agent.replicas->short_since && !agent.holding.Has(Reason::kHeartbeatStale);
  return {short_only ? *agent.replicas->short_since + settings.interval : agent.due,
          Plus(agent.due, settings.Grace() / 2)};
}

// A gap prolongs a wait that it interrupts, and none that was over.
Time EndOfWait(Time from, Time until, const Gaps& gaps) {
  return gaps.AwayBetween(from, until) > 0s ? gaps.Enforceable(from, until) : until;
}

Blame Moved(Blame blame, On on, const std::string& cause, Time until, const Gaps& gaps, Time now) {
  if (blame.on == On::kRecoveredCause)
    blame.spared += now - blame.back_at - gaps.AwaySince(blame.back_at);
  return {on, cause, until, blame.back_at, 0s, blame.spared};
}

// Only once somebody knows, so that it never holds the first page or its resending.
std::optional<Hold> LateRunHold(const Incident& incident, const Agent& agent, const Gaps& gaps) {
  const std::optional<Time> until = CatchingUpUntil(agent, gaps);
  const auto is_owed = [](const Recipient& one) { return one.owed.has_value(); };
  const bool known = incident.AnyRecipient(&Recipient::knows) && !incident.AnyRecipient(is_owed) &&
                     !incident.IsUnanswered() && !incident.worsened;
  if (!until || !known) return std::nullopt;
  return Hold{Hold::By::kLateRun, *until, ""};
}

}  // namespace

bool Causes::IsDownCause(const Agent& agent, std::string_view id) const {
  if (id == kSelfId) return fleet_.cut_off();
  const Agent* cause = fleet_.Find(id);
  return cause != nullptr && cause->IsDown() && Contains(agent.settings->ancestors, id);
}

// What was still being heard after this cannot have kept the agent from reporting.
Time Causes::LapseOf(const Blame& blame, const Agent& agent) const {
  const auto listened = [&gaps = fleet_.gaps()](Time from, Time until) {
    if (gaps.AwayBetween(from, until) == 0s) return until;
    return std::max(gaps.Enforceable(from, until), gaps.AfterListening(from, until - from));
  };
  const Time lapse = listened(agent.SilentSince(), ExpectedOf(agent).until);
  if (blame.back_at == Time()) return lapse;
  const Settings& settings = *agent.settings;
  const Time due = DueAfter(settings, blame.back_at, fleet_.clock());
  return std::max(lapse, listened(blame.back_at, due + settings.Grace() / 2));
}

bool Causes::Explains(const Agent& cause, const Agent& agent, Time lapse) const {
  if (!IsDownCause(agent, cause.id)) return false;
  if (cause.id == kSelfId) return fleet_.last_heard() <= lapse;
  const bool silent = cause.holding.Has(Reason::kHeartbeatStale);
  if (silent && cause.SilentSince() > lapse) return false;
  const Incident& incident = Existing(roster_.OfAgent(cause.id), "an incident while down");
  const Time since =
      std::max({incident.changed_at, incident.blame.back_at, silent ? cause.deadline : kAtOnce});
  return agent.SilentSince() <= since + kOutlivesParent;
}

// Gives the agent its time to report, if a cause has come back.
Blame Causes::Released(Blame blame, const Agent& agent, Time now) const {
  // The first threshold is not held against it, since one cause may have hidden the next.
  const Duration used =
      std::max(blame.spared - agent.settings->Interval() - agent.settings->Grace(), Duration());
  const auto wait = [&](const std::string& cause, Time back_at, Time until) {
    return Blame{On::kRecoveredCause, cause, until, back_at, until - back_at, blame.spared};
  };
  const auto release = [&](const std::string& cause, Time back_at) {
    return wait(
        cause, back_at,
        DueAfter(*agent.settings, back_at - used, fleet_.clock()) + agent.settings->Grace());
  };
  if (blame.on == On::kCause) return release(blame.cause, now);
  if (blame.on == On::kLateParent) {
    const Agent* parent = fleet_.Find(blame.cause);
    if (parent == nullptr || now >= parent->due) return blame;
    if (parent->back_at > std::max(blame.back_at, agent.SilentSince()))
      return release(blame.cause, parent->back_at);
    const Time due = DueAfter(*agent.settings, now - blame.spared, fleet_.clock());
    return wait(blame.cause, now, std::min(due, blame.until));
  }
  if (blame.on == On::kNothing) {
    // Its deadline has come only after the recovery.
    for (const Agent* cause : fleet_.PossibleCauses(agent)) {
      if (cause->back_at <= std::max(blame.back_at, ExpectedOf(agent).from)) continue;
      blame = release(cause->id, cause->back_at);
    }
  }
  return blame;
}

Blame Causes::Assess(const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  const Blame& before = incident.blame;
  if (!agent.holding.HasAny(kAbsences)) return {};
  if (agent.id == kSelfId) return {On::kItself, "", kNever, {}, {}, {}};
  if (before.on == On::kItself) return before;
  if (before.on == On::kCause && IsDownCause(agent, before.cause)) return before;

  Blame blame = Released(before, agent, now);
  const Time lapse = LapseOf(blame, agent);
  const Agent* late = nullptr;
  Time late_until = kNever;
  for (const Agent* cause : fleet_.PossibleCauses(agent)) {
    if (Explains(*cause, agent, lapse))
      return Moved(blame, On::kCause, cause->id, kNever, fleet_.gaps(), now);
    if (cause->id == kSelfId || !IsLate(*cause, now) || cause->SilentSince() > lapse) continue;
    const Time deadline = fleet_.gaps().Enforceable(cause->SilentSince(), cause->deadline);
    // Its timer may be due as well, and not have fired yet.
    const bool pending =
        !cause->holding.Has(Reason::kHeartbeatStale) &&
        (now < deadline || Judge(*cause, fleet_.gaps(), now).holding.Has(Reason::kHeartbeatStale));
    if (pending && deadline < late_until) std::tie(late, late_until) = std::pair(cause, deadline);
  }

  if (blame.on == On::kRecoveredCause) {
    blame.until = EndOfWait(blame.back_at, blame.back_at + blame.allowance, fleet_.gaps());
    if (now < blame.until) return blame;
  }
  if (late != nullptr)
    return Moved(blame, On::kLateParent, late->id, late_until, fleet_.gaps(), now);
  // Nothing is settled while it is silenced: a cause may have appeared by the end.
  if (silences_.Cover(agent, now)) return {};
  return {On::kItself, blame.on == On::kRecoveredCause ? blame.cause : "", kNever, {}, {}, {}};
}

bool Causes::CouldBeCutOff(const Incident& incident, Time now) const {
  if (fleet_.cut_off() || incident.blame.on == On::kItself) return false;
  const Agent& agent = fleet_.Get(incident.agent());
  return fleet_.last_heard() <= LapseOf(Released(incident.blame, agent, now), agent) &&
         Assess(incident, now).on == On::kItself;
}

const Incident* Causes::Above(const Incident& incident) const {
  const Agent& agent = fleet_.Get(incident.agent());
  const bool explained = incident.blame.on == On::kCause && !incident.OwnReasons(agent).Any() &&
                         IsDownCause(agent, incident.blame.cause);
  return explained ? roster_.OfAgent(incident.blame.cause) : nullptr;
}

const Incident& Causes::RootOf(const Incident& incident) const {
  const Incident* above = Above(incident);
  return above == nullptr ? incident : RootOf(*above);
}

std::optional<Hold> Causes::HoldOf(const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  if (std::optional<Hold> cover = silences_.Cover(agent, now)) return cover;
  const Blame& blame = incident.blame;
  const bool elsewhere = blame.IsElsewhere() && !incident.OwnReasons(agent).Any();
  const Incident* above = Above(incident);
  if (elsewhere && above == nullptr) {
    const bool late = blame.on == On::kLateParent;
    return Hold{late ? Hold::By::kLateParent : Hold::By::kRecoveredCause, blame.until, blame.cause};
  }
  if (incident.acknowledged_until > now) {
    return Hold{Hold::By::kAcknowledgement, *incident.acknowledged_until, ""};
  }
  if (above == nullptr) return LateRunHold(incident, agent, fleet_.gaps());
  Hold hold = HoldOf(*above, now).value_or(Hold{Hold::By::kCause, kNever, ""});
  if (hold.cause.empty()) hold.cause = above->agent();
  return hold;
}

}  // namespace heartwatch
