// Tells a machine's schedule from the chance agreements among runs that people start.

#include <cmath>

#include "evaluator/policy/learning/past.h"

namespace heartwatch::learning {
namespace {

using Errors = absl::InlinedVector<Duration, 24>;

constexpr size_t kRunsWeighed = 24;

// People keep to office hours, so even rare runs by hand fall within this much of the day.
constexpr Duration kWorkingDay = 8h;

// With random gaps, one sample's pace differs from the next by about 0.3.
constexpr int64_t kMostWobble = 220;

// Runs that drift by more than this from one day to the next are not tied to the clock.
constexpr Duration kLeastDrift = 20s;

// The largest of the errors that form a pattern, if at least half do and chance would seldom make
// them so small. The others come from runs by hand, retries and the like. `scale` is the usual gap.
// At least `fewest` must fit, unless all do.
std::optional<Duration> JitterIfPattern(Errors errors, Duration scale, double doubt = 1,
                                        size_t fewest = 1) {
  for (Duration& error : errors) error = std::chrono::abs(error);
  std::ranges::sort(errors);
  const auto all = static_cast<double>(errors.size());
  double ways = 1;  // The binomial coefficient: ways to choose `fitting` of `all`.
  double least_chance = 0.05 / all / doubt;
  size_t best = 0;
  // A random run comes within `error` of one of two others about 4 * error / room of the time.
  const Duration room = std::min(scale, std::max(kWorkingDay, scale / 3));
  for (size_t fitting = 1; fitting <= errors.size(); ++fitting) {
    const auto count = static_cast<double>(fitting);
    ways *= (all - count + 1) / count;
    if (2 * fitting < errors.size() || fitting < std::min(fewest, errors.size())) continue;
    const double each = 4 * Seconds(errors[fitting - 1] + 1s) / Seconds(room);
    const double chance = each < 1 ? ways * std::pow(each, count) : 1;
    if (chance < least_chance) std::tie(least_chance, best) = std::pair(chance, fitting);
  }
  if (best == 0) return std::nullopt;
  const Duration widest = 3 * errors[best - 1] + 1min;
  return *std::prev(std::ranges::upper_bound(errors, widest));
}

// Only the edges of busy time have exact run times. Runs within it are kept as a pace.
bool IsEdge(const Past& past, size_t index, Edge edge) {
  return past.times().End(index) >= past.since &&
         !past.IsBusy(edge == Edge::kFirst ? index : index + 1);
}

std::optional<Duration> OffNearestEdge(const Past& past, Time time, Edge edge) {
  const RunTimes& times = past.times();
  const size_t index = times.IndexAt(time);
  if (index == times.size()) return std::nullopt;
  Duration off = IsEdge(past, index, edge) ? time - times.End(index) : kWeek;
  if (index > 0 && IsEdge(past, index - 1, edge) &&
      time - times.End(index - 1) < std::chrono::abs(off))
    off = time - times.End(index - 1);
  const bool known =
      past.IsQuiet(index) || (past.IsBusy(index) && times.Spacing(index) <= RunTimes::kLongestPace);
  return known || std::chrono::abs(off) < RunTimes::kLongestPace ? std::optional(off)
                                                                 : std::nullopt;
}

Errors ClockErrors(const Past& past) {
  const RunTimes& times = past.times();
  Errors errors;
  for (size_t index = times.size(); index-- > 0 && errors.size() < kRunsWeighed;) {
    if (!past.IsQuiet(index) && !past.IsQuiet(index + 1)) continue;
    // The first days off of a job that is otherwise busy have nothing to be compared with.
    const size_t silence = past.IsQuiet(index) ? index : index + 1;
    const bool first_week = times.End(index) < past.Began() + kWeek;
    if (first_week && past.IsDayOff(silence) && (past.IsBusy(index) || past.IsBusy(index + 1)))
      continue;
    const Edge edge = past.IsBusy(index) ? Edge::kLast : Edge::kFirst;
    if (const std::optional<Duration> off = OffClock(past, times.End(index), edge))
      errors.push_back(*off);
  }
  return errors;
}

bool Drifts(const Errors& errors) {
  const auto late = std::ranges::count_if(errors, [](Duration off) { return off > kLeastDrift; });
  const auto early = std::ranges::count_if(errors, [](Duration off) { return off < -kLeastDrift; });
  return errors.size() >= 2 && 5 * std::max(late, early) > 4 * std::ssize(errors);
}

Duration Median(Errors values) {
  if (values.empty()) return 0s;
  auto* middle = values.begin() + (values.size() - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The normal gaps of the last three weeks, and of longer if those are few.
struct RecentGaps {
  explicit RecentGaps(const Past& past) {
    const RunTimes& times = past.times();
    for (size_t index = times.size(); index-- > 0;) {
      if (all.size() == kRunsWeighed && times.Last() - times.End(index) > 3 * kWeek) break;
      if (past.KindOf(index) < Segment::Kind::kQuiet) continue;
      const Duration gap = times.Spacing(index);
      longest = std::max(longest, gap);
      if (all.size() < kRunsWeighed) all.push_back(gap);
      if (past.IsQuiet(index) && silences.size() < kRunsWeighed) silences.push_back(gap);
      (past.IsQuiet(index) || gap > RunTimes::kLongestPace ? quiet : busy) += times.Length(index);
    }
  }

  Errors all;
  Errors silences;
  Duration longest{};
  Duration quiet{};
  Duration busy{};
};

std::optional<Duration> ClockJitter(const Past& past, const RecentGaps& gaps,
                                    const Errors& errors) {
  const bool even = past.rhythm.samples >= 3 && past.rhythm.wobble <= kMostWobble;
  const bool often_busy = 9 * gaps.busy > gaps.quiet;
  if (often_busy && !even) return std::nullopt;
  // An even pace shows a machine at work, so the edges of its busy time need less proof.
  // Otherwise one run that came at the same time as another may be chance.
  const std::optional<Duration> jitter = JitterIfPattern(
      errors, std::min(Median(gaps.silences), kWeek), often_busy ? 0.2 : 1, often_busy ? 1 : 2);
  const bool nearly_always = even && (gaps.busy > 3 * gaps.quiet || (often_busy && errors.empty()));
  return jitter || !nearly_always ? jitter : 0s;
}

std::optional<Duration> PeriodJitter(Errors gaps, Duration usual) {
  if (gaps.size() < 2) return std::nullopt;
  gaps.erase(std::ranges::find(gaps, usual));
  for (Duration& gap : gaps) gap -= usual;
  return JitterIfPattern(gaps, usual);
}

}  // namespace

std::optional<Duration> OffClock(const Past& past, Time run, Edge edge) {
  std::optional<Duration> least;
  const auto compare = [&](Duration back) {
    const std::optional<Duration> off = OffNearestEdge(past, run - back, edge);
    if (off && (!least || std::chrono::abs(*off) < std::chrono::abs(*least))) least = off;
    return off;
  };
  compare(kDay);
  if (compare(kWeek) || compare(2 * kWeek)) return least;

  // In the job's first week, compare with the last two days on which it ran.
  int days = 0;
  for (Duration back = kDay; back < kWeek && days < 2; back += kDay) {
    if (std::chrono::abs(compare(back).value_or(kDay)) < 12h) ++days;
  }
  return least;
}

Regularity RegularityOf(const Past& past, const Locale& locale) {
  const RecentGaps gaps(past);
  Regularity found{
      .gaps = std::ssize(gaps.all), .usual_gap = Median(gaps.all), .longest_gap = gaps.longest};
  const Errors errors = ClockErrors(past);
  const std::optional<Duration> by_period = PeriodJitter(gaps.all, found.usual_gap);
  std::optional<Duration> by_clock = ClockJitter(past, gaps, errors);
  if (Drifts(errors) && (by_period || past.rhythm.rest.streak > 0) && gaps.busy < gaps.quiet &&
      found.longest_gap < 3 * found.usual_gap / 2) {
    by_clock.reset();
  }
  std::optional<Duration> by_month;
  if (!by_clock && found.longest_gap > kWeek + kDay) {
    const std::vector<Duration> off = OffMonth(past, locale);
    by_month = JitterIfPattern({off.begin(), off.end()}, found.usual_gap);
  }
  found.on_clock = by_clock.has_value();
  found.monthly = by_month.has_value();
  found.steady = by_period.has_value();
  found.jitter = by_clock.value_or(by_month.value_or(by_period.value_or(0s)));
  return found;
}

}  // namespace heartwatch::learning
