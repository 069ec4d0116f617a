#include "evaluator/inquiry/expectations.h"

#include <fmt/core.h>

#include "evaluator/incidents/evidence.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

using Origins = std::vector<Resolver::Explanation>;

// Says who set the first of `keys` that has a value. Only the operator gets the exact origin, which
// can name other tenants' globs.
std::string SetBy(const Origins& origins, std::initializer_list<std::string_view> keys,
                  const Viewer& viewer) {
  const auto row =
      std::ranges::find_if(origins, [&](auto& one) { return Contains(keys, one.key); });
  if (row == origins.end() || row->source == Source::kBuiltIn) return "by default";
  if (row->source == Source::kSelf) return "as it declares itself";
  if (row->source == Source::kApi) return "as declared through the API";
  return viewer.SeesAll() ? "as set by " + AsCode(row->origin) : "as the configuration says";
}

std::string ScheduleSentence(const Agent& agent, const Origins& origins, const Viewer& viewer) {
  const Settings& settings = *agent.settings;
  const std::string why = SetBy(origins, {"interval", "cron", "on_calendar"}, viewer);
  if (settings.Learns()) return fmt::format("Its schedule is learned from its runs, {}.", why);
  if (settings.timing == Timing::kNone) return fmt::format("No report is ever due, {}.", why);
  return fmt::format("It is expected {}{}, with a grace of {}, {}.", GivenInWords(settings),
                     settings.schedule ? " (" + settings.ScheduleZone().name() + ")" : "",
                     FormatDuration(settings.Grace()), why);
}

std::string DueSentence(const Agent& agent, const Clock& clock, const Viewer& viewer) {
  if (agent.AwaitsFirstReport())
    return "Nothing is due until its first report, by `wait_for_first`.";
  if (agent.due == kNever || !SilenceCounts(agent)) return "";
  return fmt::format("Its next report {} due on {}.", agent.due > clock.now() ? "is" : "was",
                     viewer.When(clock.ToWall(agent.due)));
}

std::string TimeOffSentence(const Agent& agent, Time wall, const Clock& clock,
                            const Viewer& viewer) {
  const auto until = [&](const Span& span) { return viewer.When(span.ended); };
  if (const Span off = DayOffAfter(*agent.settings, wall); off.Has(wall)) {
    return fmt::format("Until {}, {} gives it time off: only a failure that it reports counts.",
                       until(off), ListedAsCode(agent.settings->except));
  }
  const Span window = TimeOffAfter(agent, wall, clock.Ahead());
  if (!window.Has(wall)) return "";
  return fmt::format("Until {}, maintenance holds its pages{}.", until(window),
                     MayBeJob(agent) ? ", and no run is owed" : "");
}

// Sentences for the rules under which a failure or a silence does not page.
Sentences AllowancesOf(const Settings& settings, const Viewer& viewer) {
  Sentences sentences;
  if (settings.MayIdle()) {
    sentences.push_back(
        fmt::format("As its kind is {}, its silence counts only while it is busy{}.",
                    AsCode(Name(settings.kind)),
                    settings.max_idle ? ", or after " + FormatDuration(*settings.max_idle) : ""));
  }
  if (settings.max_failed_runs > 0) {
    sentences.push_back(fmt::format("By `max_failed_runs`, {} in a row may fail without a page.",
                                    Counted(settings.max_failed_runs, "run")));
  }
  if (settings.retry_window > 0s) {
    sentences.push_back(
        fmt::format("By `retry_window`, a failed run pages only if no good one follows within {}.",
                    FormatDuration(settings.retry_window)));
  }
  std::vector<std::string> parents;
  for (const std::string& parent : settings.depends_on) AddMissing({viewer.Cause(parent)}, parents);
  if (!parents.empty())
    sentences.push_back(fmt::format("An outage of {} explains its silence.", Listed(parents)));
  return sentences;
}

}  // namespace

Sentences ExpectationsOf(const Agent& agent, const Core& core, std::optional<Time> at,
                         const Viewer& viewer) {
  const Settings& settings = *agent.settings;
  const Origins origins = core.fleet().Explain(agent);
  Evidence evidence;
  AddHistory(agent, core.clock(), evidence);
  Sentences sentences{at < viewer.wall() && at ? "These are its present settings." : "",
                      ScheduleSentence(agent, origins, viewer),
                      WhatHistorySays(evidence, settings, Markup(Dialect::kPlain)),
                      at ? "" : DueSentence(agent, core.clock(), viewer),
                      TimeOffSentence(agent, at.value_or(viewer.wall()), core.clock(), viewer)};
  std::ranges::move(AllowancesOf(settings, viewer), std::back_inserter(sentences));
  sentences.push_back(fmt::format("Its pages go to {}, {}.", viewer.Route(*settings.escalation),
                                  SetBy(origins, {"escalation"}, viewer)));
  std::erase(sentences, "");
  return sentences;
}

}  // namespace heartwatch
