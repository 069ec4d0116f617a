#include "evaluator/policy/flapping.h"

#include <algorithm>

#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// Keeps every span under a day, so that each new failure of a nightly job pages.
constexpr Duration kLongestPeriod = 30min;

// A new job's interval is a day, however often it runs, so the observed spacing counts too.
Duration PeriodOf(const Agent& agent, const Clock& clock) {
  if (agent.due == kNever) return agent.work->run_spacing;
  if (agent.settings->schedule) return PeriodFrom(agent, agent.due, clock);
  return std::min(agent.settings->interval, agent.work->run_spacing);
}

}  // namespace

// A job that fails one run in three at random seldom has 12 good runs in a row, or 6 bad ones.
FlapSpans FlapSpansOf(const Agent& agent, const Clock& clock) {
  const Duration period = std::min(PeriodOf(agent, clock), kLongestPeriod);
  const FlapSpans least;
  return {std::max(least.window, 24 * period), std::max(least.up, 12 * period),
          std::max(least.down, 6 * period)};
}

bool StartsToFlap(const Agent& agent, const FlapSpans& spans, Time now) {
  const auto recent = [&](Time down) { return now - down < spans.window; };
  return static_cast<size_t>(std::ranges::count_if(agent.interruptions->downs, recent)) + 1 >=
         kDownsToFlap;
}

}  // namespace heartwatch
