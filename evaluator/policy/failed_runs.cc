#include "evaluator/policy/failed_runs.h"

#include <algorithm>

#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// A host that sits out a run or two is still known when it comes back.
constexpr int kPeriodsRemembered = 3;

auto* FindRunner(auto& runners, const std::string& name) {
  const auto found = std::ranges::lower_bound(runners, name, {}, &Runner::name);
  return found != runners.end() && found->name == name ? &*found : nullptr;
}

}  // namespace

void NoteRunner(Agent& agent, const std::string& name, int64_t report, const Clock& clock,
                Time at) {
  if (name.empty()) return;
  const Settings& settings = *agent.settings;
  const Time forget_at =
      at + kPeriodsRemembered * (PeriodFrom(agent, at, clock) + settings.Threshold());
  std::vector<Runner>& runners = agent.work.Edit().runners;
  if (Runner* known = FindRunner(runners, name)) {
    known->forget_at = std::max(known->forget_at, forget_at);
    return;
  }
  std::erase_if(runners, [&](const Runner& runner) { return runner.forget_at <= at; });
  if (runners.size() == kMaxInstances)
    runners.erase(std::ranges::min_element(runners, {}, &Runner::forget_at));
  runners.insert(std::ranges::lower_bound(runners, name, {}, &Runner::name),
                 {name, forget_at, report});
}

bool Supersedes(const Work& work, const std::string& name, const std::string& other,
                int64_t report) {
  const Runner* runner = FindRunner(work.runners, name);
  return IsSameInstance(name, other) || (runner != nullptr && runner->first_report > report);
}

void NoteResult(Work& work, const std::string& name, std::optional<FailedRuns> failure) {
  std::vector<FailedRuns>& failures = work.failures;
  // A retry replaces only one earlier run: the last that failed before it began.
  const auto last = std::ranges::find_if(failures.rbegin(), failures.rend(), [&](const auto& old) {
    return Supersedes(work, name, old.instance, old.report);
  });
  if (last != failures.rend()) {
    if (failure) std::tie(failure->count, failure->since) = std::pair(last->count + 1, last->since);
    failures.erase(std::prev(last.base()));
  }
  std::erase_if(failures, [&](const auto& old) { return IsSameInstance(name, old.instance); });

  if (failure && failures.size() == kMaxInstances) failures.erase(failures.begin());
  if (failure) failures.push_back(*std::move(failure));
  if (Runner* runner = FindRunner(work.runners, name)) runner->first_report = 0;
}

bool ClearImpliedFailures(Agent& agent, const std::string& name) {
  if (agent.work->failures.empty()) return false;
  return std::erase_if(agent.work.Edit().failures, [&](const FailedRuns& failed) {
           return failed.implied && (IsSameInstance(name, failed.instance) ||
                                     std::ranges::count(agent.replicas->instances, failed.instance,
                                                        &Instance::name) == 0);
         }) > 0;
}

}  // namespace heartwatch
