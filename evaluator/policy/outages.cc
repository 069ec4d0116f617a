#include "evaluator/policy/outages.h"

#include "evaluator/policy/schedule.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {
namespace {

constexpr size_t kOutagesKept = 4;

// Whether the cause's outage may be hiding the agent now. It is not, if the agent has been heard
// since the cause missed two heartbeats.
bool MayBeHiding(const Agent& cause, const Agent& agent, const Gaps& gaps, Time now) {
  if (cause.id == kSelfId) return cause.holding.Has(Reason::kCutOff);
  return (cause.IsDown() ? IsLate(cause, now) : IsPlainlyLate(cause, gaps, now)) &&
         agent.SilentSince() <= cause.due + cause.settings->Interval();
}

}  // namespace

bool IsPlainlyLate(const Agent& agent, const Gaps& gaps, Time now) {
  const Settings& settings = *agent.settings;
  const Duration slack = std::min(settings.Interval(), agent.Grace()) / 8;
  return IsLate(agent, now) && now >= Deadline({NextReport(agent).from, agent.due + slack}, gaps);
}

std::optional<Outage> OutageOf(const Agent& agent, const Gaps& gaps, Time now) {
  if (!agent.IsDown() && !IsPlainlyLate(agent, gaps, now)) return std::nullopt;
  return Outage{Span::Between(agent.due, now), agent.IsDown() || now >= agent.deadline};
}

void NoteOutagesOf(std::span<const Agent* const> causes, Agent& agent, const Gaps& gaps, Time now) {
  for (const Agent* cause : causes) {
    const Time until = MayBeHiding(*cause, agent, gaps, now) ? now : cause->outage->span.ended;
    if (until <= agent.SilentSince()) continue;
    AddSpan(agent.replicas.Edit().outages, Span::Between(agent.SilentSince(), until), kOutagesKept);
  }
}

Time ReplicaDeadline(const Expectation& expected, const Agent& agent, const Gaps& gaps) {
  const Spans& outages = agent.replicas->outages;
  if (expected.deadline == kNever) return kNever;
  const std::span<const Span> since = EndingAfter(expected.from, outages);
  const auto is_brief = [&](const Span& outage) { return outage.length < expected.allowance; };
  const Time deadline =
      !since.empty() && std::ranges::all_of(since, is_brief)
          ? std::max(Deadline(expected, gaps),
                     AfterHearing(expected.from, expected.allowance, gaps, outages))
          : Deadline(expected, gaps, outages);
  if (outages.empty()) return deadline;
  return std::max(deadline, AfterHearing(outages.back().ended, agent.settings->Interval(), gaps));
}

Time AllReplicasGoneAt(const Agent& agent, const Gaps& gaps, Time now) {
  const bool stale = agent.holding.Has(Reason::kHeartbeatStale);
  // Once it is stale, a later gap, such as a crash of heartwatch, does not prolong their lives.
  if (stale && agent.replicas->outages.empty()) return now;
  // The agent must be judged stale first, since its silence may turn out to have a cause.
  const bool judged = stale || !SilenceCounts(agent);
  return Plus(ReplicaDeadline(NextReport(agent), agent, gaps), judged ? 0ms : 1ms);
}

}  // namespace heartwatch
