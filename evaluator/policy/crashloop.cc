#include "evaluator/policy/crashloop.h"

#include <algorithm>
#include <map>

#include "evaluator/policy/unheard.h"

namespace heartwatch {
namespace {

// Picks the process that a start replaced, and removes it from `over`, which is in order of last
// heartbeat. Among those that fell silent just before the start it takes the oldest, as in a
// rollout: a younger one may only have lost a heartbeat. Just after a gap, any process that was not
// yet declared missing is a candidate.
const Process* TakeReplaced(std::vector<const Process*>& over, Time start, Duration interval,
                            const Gaps& gaps) {
  const Time lately = start - 3 * interval;
  const bool after_gap = gaps.AwayBetween(lately, start) > 0s;
  const auto went_earlier = [&](const Process* process) {
    return process->heard < lately && !(after_gap && process->missed_at > start);
  };
  auto replaced = std::ranges::min_element(
      over, {}, [&](const Process* process) { return std::pair(went_earlier(process), process); });
  if (went_earlier(*replaced)) replaced = over.end() - 1;
  const Process* process = *replaced;
  over.erase(replaced);
  return process;
}

// For each process, the one that it replaced, or null.
//
// A start replaces at once the last process with the same instance, or else with the same boot id
// or none. Failing that, it replaces a process that has not been heard since and is now over.
std::vector<const Process*> Predecessors(const std::vector<Process>& processes, Duration interval,
                                         const Gaps& gaps) {
  std::vector<const Process*> over;
  for (const Process& process : processes) {
    if (process.instance.empty() && process.IsOver()) over.push_back(&process);
  }
  const auto last_sign = [](const Process* process) { return std::pair(process->heard, process); };
  std::ranges::sort(over, {}, last_sign);

  std::vector<const Process*> predecessors;
  std::vector<const Process*> unreplaced;
  std::map<std::pair<std::string_view, std::string_view>, const Process*> by_place;
  auto next_over = over.begin();
  for (const Process& process : processes) {
    while (next_over != over.end() &&
           last_sign(*next_over) < std::pair(process.started, &process)) {
      unreplaced.push_back(*next_over++);
    }
    const bool named = !process.instance.empty();
    const std::string_view boot_id = named ? std::string_view() : process.boot_id;
    const Process* before = std::exchange(by_place[{process.instance, boot_id}], &process);
    if (before == nullptr && !named && !unreplaced.empty()) {
      before = TakeReplaced(unreplaced, process.started, interval, gaps);
    }
    predecessors.push_back(before);
  }
  return predecessors;
}

// Until when a restart counts toward a crashloop. One that was `proven` late still gets time to be
// paged. Time in which heartwatch could not have seen a start is not counted.
Time CountsUntil(Time started, Time proven, const Agent& agent, const Gaps& gaps,
                 const Spans& outages = {}) {
  const Duration window = agent.settings->crashloop_window;
  return std::max(
      AfterHearing(started, window, gaps, outages),
      AfterHearing(proven, std::min(window, agent.settings->Interval()), gaps, outages));
}

}  // namespace

bool MayCrashloop(const Agent& agent, const Gaps& gaps, Time now) {
  // In a loop, every process but the last is over.
  const int64_t fewest = agent.settings->crashloop_min_restarts;
  if (std::ssize(agent.replicas->processes) < fewest ||
      std::ranges::count_if(agent.replicas->processes, &Process::IsOver) + 1 < fewest) {
    return false;
  }
  const Time proven =
      std::ranges::max_element(agent.replicas->processes, {}, &Process::missed_at)->missed_at;
  return now < CountsUntil(agent.replicas->processes.back().started, proven, agent, gaps);
}

Crashloop TraceCrashloop(const Agent& agent, const Gaps& gaps) {
  struct Lineage {
    const Process* founder;
    std::string_view version;  // A start that gives no version inherits the one before.
    Time proven;
  };
  const Settings& settings = *agent.settings;
  const std::vector<Process>& processes = agent.replicas->processes;
  std::vector<Lineage> lineages;
  lineages.reserve(processes.size());

  // Each version is counted apart, so a deploy begins afresh.
  std::map<std::pair<const Process*, std::string_view>, std::vector<Time>> starts_of;
  Crashloop loop;
  for (const Process* before : Predecessors(processes, settings.Interval(), gaps)) {
    const Process& process = processes[lineages.size()];
    Lineage& line = lineages.emplace_back(
        before != nullptr ? lineages[static_cast<size_t>(before - processes.data())]
                          : Lineage{&process, "", Time()});
    if (!process.version.empty()) line.version = process.version;
    if (before != nullptr && before->fate == ProcessState::kMissing && before->instance.empty()) {
      line.proven = std::max(line.proven, before->missed_at);
    }
    if (before != nullptr ? before->fate == ProcessState::kCleanExit : !process.restart) continue;

    std::vector<Time>& starts = starts_of[{line.founder, line.version}];
    starts.push_back(process.started);
    const int64_t in_window =
        starts.end() -
        std::ranges::upper_bound(starts, process.started - settings.crashloop_window);
    const bool loops = in_window >= settings.crashloop_min_restarts && process.started != Time();
    if (!loops && starts.size() == 1) continue;
    loop.lasts_until = std::max(loop.lasts_until, CountsUntil(process.started, line.proven, agent,
                                                              gaps, agent.replicas->outages));
    if (!loops) continue;
    const Time until = CountsUntil(process.started, line.proven, agent, gaps);
    loop = {std::max(loop.begins_until, until), loop.lasts_until, in_window, process.instance};
  }
  return loop;
}

}  // namespace heartwatch
