#include "evaluator/store/durations.h"

#include <algorithm>
#include <span>

namespace heartwatch {
namespace {

// With this many, one odd run does not move the median.
constexpr size_t kLeastSample = 3;

std::optional<Duration> MedianOf(std::span<const TimedRun> runs) {
  if (runs.empty()) return std::nullopt;
  std::vector<Duration> lengths(runs.size());
  std::ranges::transform(runs, lengths.begin(), &TimedRun::took);
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return lengths.size() % 2 == 1 ? *middle
                                 : (*std::max_element(lengths.begin(), middle) + *middle) / 2;
}

// How many runs stand for the end at `edge`. A whole day's even out a job's busy hours.
size_t SampleAt(Time edge, std::span<const TimedRun> runs) {
  const auto of_day = static_cast<size_t>(std::ranges::count_if(
      runs, [&](const TimedRun& run) { return std::chrono::abs(run.ended - edge) < 24h; }));
  return std::max(kLeastSample, std::min(of_day, runs.size() / 4));
}

}  // namespace

RunDurations DurationsOf(std::vector<TimedRun> runs, Time from) {
  if (!std::ranges::is_sorted(runs, {}, &TimedRun::ended))
    std::ranges::stable_sort(runs, {}, &TimedRun::ended);
  RunDurations durations;
  if (runs.empty() || runs.back().ended < from) return durations;
  durations.latest = runs.back().took;

  std::erase_if(runs, [](const TimedRun& run) { return !run.good; });
  const std::span<const TimedRun> good = runs;
  const auto before = static_cast<size_t>(
      std::ranges::lower_bound(good, from, {}, &TimedRun::ended) - good.begin());
  durations.usual = MedianOf(good.subspan(before));
  if (!durations.usual || good.size() < 2) return durations;

  // A job with too little before the range is compared with its own first runs.
  const size_t recent =
      std::min({SampleAt(good.back().ended, good), good.size() - before, good.size() / 2});
  const size_t earlier = before >= kLeastSample ? before : SampleAt(good.front().ended, good);
  durations.recent = MedianOf(good.last(recent));
  durations.earlier = MedianOf(good.first(std::min(earlier, good.size() - recent)));
  return durations;
}

}  // namespace heartwatch
