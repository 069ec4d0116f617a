#include "evaluator/policy/learning/run_times.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace heartwatch::learning {
namespace {

using Segments = std::vector<Segment>;

// A forecast needs the last two weeks whole. A monthly job needs its last runs however old.
constexpr Duration kKeptWhole = 2 * kWeek + kDay;
constexpr Duration kKeptAtMost = 5 * kWeek;
constexpr size_t kKeptAnyway = 32;

// The latest segments show how regular the job is, so they are never merged to make room.
constexpr size_t kNeverMerged = 24;

constexpr int64_t kKinds = 4;

uint32_t ToSeconds(Time time) {
  return static_cast<uint32_t>(std::clamp<int64_t>(time.time_since_epoch() / 1s, 0, UINT32_MAX));
}

uint16_t ToPace(Duration gap) {
  return static_cast<uint16_t>(std::clamp<int64_t>(gap / 1s, 1, UINT16_MAX));
}

bool IsSampling(const RunTimes& times) {
  const size_t last = times.size() - 1;
  return times.IsBusy(last) && times.Length(last) < RunTimes::kSample;
}

// Merges the segment at `index` and the one before it into one busy segment.
void Merge(RunTimes& times, size_t index, Duration pace) {
  times.segments[index] = {times.segments[index].until, ToPace(pace), Segment::Kind::kBusy};
  times.segments.erase(times.segments.begin() + static_cast<ptrdiff_t>(index) - 1);
}

// Makes room by merging the shortest silences. Merging only makes forecasts later, and there least.
bool MergeShortest(RunTimes& times) {
  const auto spacing = [&](size_t index) {
    return times.KindOf(index) >= Segment::Kind::kQuiet ? times.Spacing(index) : 0s;
  };
  size_t best = 0;
  Duration shortest = UINT16_MAX * 1s;
  for (size_t index = 2; index < times.size() - kNeverMerged; ++index) {
    const Duration pace = std::max(spacing(index - 1), spacing(index));
    if (pace > 0s && pace < shortest) std::tie(best, shortest) = std::pair(index, pace);
  }
  if (best > 0) Merge(times, best, shortest);
  return best > 0;
}

void Push(RunTimes& times, Segment segment) {
  Segments& segments = times.segments;
  if (segments.size() >= kKeptAnyway) {
    const Duration age = times.Last() - times.End(1);
    const bool full = segments.size() >= RunTimes::kMostSegments;
    if (age > kKeptAtMost || (full && (age > kKeptWhole || !MergeShortest(times)))) {
      segments.erase(segments.begin());
      segments[0] = {segments[0].until};
    }
  }
  // Grow by hand: a vector's own doubling would exceed a job's share of memory.
  if (segments.size() == segments.capacity())
    segments.reserve(std::min(segments.size() + 8, RunTimes::kMostSegments));
  segments.push_back(segment);
}

}  // namespace

size_t RunTimes::IndexAt(Time time) const {
  const uint32_t second = ToSeconds(time + 999ms);
  return static_cast<size_t>(std::ranges::lower_bound(segments, second, {}, &Segment::until) -
                             segments.begin());
}

void RunTimes::AddSilence(Time at, Segment::Kind kind) {
  if (!segments.empty() && IsSampling(*this)) {
    const size_t last = size() - 1;
    if (IsBusy(last - 1)) {
      Merge(*this, last, std::max(Spacing(last - 1), Spacing(last)));
    } else if ((KindOf(last - 1) == Segment::Kind::kQuiet && kind == Segment::Kind::kQuiet) ||
               Length(last) < 2 * Spacing(last)) {
      segments.pop_back();  // A short burst is one run and its retries.
    }
  }
  Push(*this, {ToSeconds(at), 0, kind});
}

std::optional<Duration> RunTimes::AddBusy(Time at, Duration gap) {
  if (!IsSampling(*this)) Push(*this, {0, 0, Segment::Kind::kBusy});
  segments.back().until = ToSeconds(at);
  segments.back().pace = std::max(segments.back().pace, ToPace(gap));
  if (IsSampling(*this)) return std::nullopt;

  const size_t last = size() - 1;
  const Duration pace = Spacing(last);
  if (IsBusy(last - 1) && IsSamePace(pace, Spacing(last - 1))) {
    const int64_t samples = std::min<int64_t>(Length(last - 1) / Length(last), 7) + 1;
    Merge(*this, last, Spacing(last - 1) + (pace - Spacing(last - 1)) / samples);
  }
  return pace;
}

void RunTimes::Move(Duration by, absl::FunctionRef<bool(Time)> is_moved) {
  uint32_t earliest = 0;
  for (size_t index = 0; index < size(); ++index) {
    const Time end = End(index);
    earliest = segments[index].until =
        std::max(ToSeconds(is_moved(end) ? end + by : end), earliest + 1);
  }
}

std::vector<int64_t> ToNumbers(const RunTimes& times) {
  std::vector<int64_t> numbers;
  numbers.reserve(2 * times.size());
  int64_t began = 0;
  for (const auto& [until, pace, kind] : times.segments) {
    numbers.push_back((until - std::exchange(began, until)) * kKinds + static_cast<int64_t>(kind));
    if (kind == Segment::Kind::kBusy) numbers.push_back(pace);
  }
  return numbers;
}

RunTimes FromNumbers(const std::vector<int64_t>& numbers) {
  RunTimes times;
  uint32_t until = 0;
  for (size_t next = 0; next < numbers.size(); ++next) {
    const auto number = static_cast<uint64_t>(numbers[next]);
    until += static_cast<uint32_t>(number / kKinds);
    const auto kind = static_cast<Segment::Kind>(next == 0 ? 0 : number % kKinds);
    const int64_t pace = kind == Segment::Kind::kBusy ? numbers.at(++next) : 0;
    times.segments.push_back({until, static_cast<uint16_t>(pace), kind});
  }
  times.segments.shrink_to_fit();
  return times;
}

}  // namespace heartwatch::learning
