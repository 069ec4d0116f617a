#include "evaluator/policy/run_rules.h"

#include <fmt/format.h>

#include "evaluator/policy/unheard.h"

namespace heartwatch {
namespace {

// Runs that are closer together than this part of a window share a tally, which bounds the memory.
constexpr int kTalliesInWindow = 100;

std::string BrokenExitCodes(const std::vector<int64_t>& allowed) {
  if (allowed == Settings().ok_exit_codes) return "";
  return fmt::format("ok_exit_codes allows only {}", fmt::join(allowed, ", "));
}

std::string BrokenMinRuntime(Duration least, std::optional<Duration> took) {
  if (!took || *took >= least) return "";
  return fmt::format("it took {}, and min_runtime is {}", FormatDuration(*took),
                     FormatDuration(least));
}

std::string BrokenValues(const ExpectedValues& expected, const Values& values) {
  for (const auto& [name, bounds] : expected) {
    const auto found = values.find(name);
    if (found == values.end()) {
      return fmt::format("it reported no {}, which expect_values asks for", name);
    }
    const double value = found->second;
    const bool low = bounds.min && value < *bounds.min;
    if (!low && value <= bounds.max.value_or(value)) continue;
    return fmt::format("{} was {}, and expect_values asks for at {} {}", name, value,
                       low ? "least" : "most", (low ? bounds.min : bounds.max).value_or(0));
  }
  return "";
}

bool Exceeds(const Tally& sum, const FailureRate& rule) {
  return static_cast<double>(sum.failed) * 100 > rule.percent * static_cast<double>(sum.runs);
}

bool Exceeds(const Tally& sum, const RunLimit& rule) { return sum.runs > rule.count; }

// The runs that count against each rule.
int64_t Counted(const Tally& sum, const FailureRate&) { return sum.failed; }
int64_t Counted(const Tally& sum, const RunLimit&) { return sum.runs; }

Tally SumOf(const std::vector<Tally>& tallies) {
  Tally sum;
  for (const Tally& tally : tallies) {
    sum.runs += tally.runs;
    sum.failed += tally.failed;
  }
  return sum;
}

// When a tally leaves the window. While the agent is down a gap postpones that, since runs that
// went unheard must not look like a recovery.
Time ExpiryOf(const Tally& tally, Duration window, bool down, const Gaps& gaps) {
  return down ? Deadline({tally.at, tally.at + window}, gaps) : tally.at + window;
}

// A broken rule is mended only once it has room for one more bad run. At its very edge, that run
// would page again.
Time MendsAt(const std::vector<Tally>& tallies, const auto& rule, bool down, const Gaps& gaps) {
  Time at = kAtOnce;
  if (!rule) return at;
  Tally sum = SumOf(tallies);
  const int64_t room = down ? 1 : 0;
  for (auto oldest = tallies.begin();
       Counted(sum, *rule) > 0 && Exceeds({{}, sum.runs + room, sum.failed + room}, *rule);
       ++oldest) {
    sum.runs -= oldest->runs;
    sum.failed -= oldest->failed;
    at = ExpiryOf(*oldest, rule->window, down, gaps);
  }
  return at;
}

void AddRun(std::vector<Tally>& tallies, const auto& rule, bool failed, bool down, const Gaps& gaps,
            Time at) {
  if (!rule) return tallies.clear();
  std::erase_if(
      tallies, [&](const Tally& tally) { return ExpiryOf(tally, rule->window, down, gaps) <= at; });
  if (tallies.empty() || at - tallies.back().at > rule->window / kTalliesInWindow) {
    tallies.push_back({at, 0, 0});
  }
  ++tallies.back().runs;
  if (failed) ++tallies.back().failed;
}

}  // namespace

bool HasBadExitCode(const Heartbeat& beat, const Settings& settings) {
  return beat.exit_code && !Contains(settings.ok_exit_codes, *beat.exit_code);
}

RunVerdict JudgeRun(const Settings& settings, const Heartbeat& finish,
                    std::optional<Duration> took) {
  if (finish.IsMarkedFailed()) return {false, ""};
  if (HasBadExitCode(finish, settings)) return {false, BrokenExitCodes(settings.ok_exit_codes)};
  std::string broken = BrokenMinRuntime(settings.min_runtime, took);
  if (broken.empty()) broken = BrokenValues(settings.expect_values, finish.values);
  return {broken.empty(), broken};
}

bool FailedTooOften(const Agent& agent) {
  const Settings& settings = *agent.settings;
  return agent.work->FailedInARow() > settings.max_failed_runs &&
         (!settings.max_failure_rate || settings.max_failed_runs > 0);
}

std::string BrokenFailureRate(const Agent& agent) {
  const std::optional<FailureRate>& rule = agent.settings->max_failure_rate;
  const Tally sum = SumOf(agent.work->recent_finishes);
  if (!rule) return "";
  return fmt::format("{} of {} within {}, and max_failure_rate is {}%", sum.failed, sum.runs,
                     FormatDuration(rule->window), rule->percent);
}

std::string BrokenMaxRuns(const Agent& agent) {
  const std::optional<RunLimit>& rule = agent.settings->max_runs;
  const Tally sum = SumOf(agent.work->recent_starts);
  if (!rule) return "";
  return fmt::format("{} times within {}, and max_runs is {}", sum.runs,
                     FormatDuration(rule->window), rule->count);
}

Time FailureRateMendsAt(const Agent& agent, const Gaps& gaps) {
  return MendsAt(agent.work->recent_finishes, agent.settings->max_failure_rate,
                 agent.holding.Has(Reason::kFailureRate), gaps);
}

Time MaxRunsMendsAt(const Agent& agent, const Gaps& gaps) {
  return MendsAt(agent.work->recent_starts, agent.settings->max_runs,
                 agent.holding.Has(Reason::kTooManyRuns), gaps);
}

void CountStart(Agent& agent, const Gaps& gaps, Time at) {
  AddRun(agent.work.Edit().recent_starts, agent.settings->max_runs, false,
         agent.holding.Has(Reason::kTooManyRuns), gaps, at);
}

void CountFinish(Agent& agent, bool good, const Gaps& gaps, Time at) {
  AddRun(agent.work.Edit().recent_finishes, agent.settings->max_failure_rate, !good,
         agent.holding.Has(Reason::kFailureRate), gaps, at);
}

}  // namespace heartwatch
