#include "evaluator/base/clock.h"

#include <algorithm>

namespace heartwatch {
namespace {

// The two clocks are not read at the same instant.
constexpr Duration kReadingError = 100ms;

// A step of the wall clock that is undone sooner than this is ignored.
constexpr Duration kTimeToBelieve = 10s;

constexpr Duration kLongestMistake = 15min;

constexpr size_t kMostOffsets = 16;

}  // namespace

Clock::Clock(std::vector<Offset> offsets, std::optional<Time> ended, Time wall)
    : offsets_(std::move(offsets)) {
  started_ = now_ = std::max(FromWall(wall), ended.value_or(kAtOnce));
  if (ToWall(now_) != wall) Believe(wall);
}

bool Clock::Read(Duration uptime, Time wall) {
  now_ = std::max(now_, started_ + uptime);
  if (std::chrono::abs(wall - ToWall(now_)) <= kReadingError) {
    doubted_since_.reset();
    return false;
  }
  if (!doubted_since_) doubted_since_ = now_;
  if (now_ - *doubted_since_ < kTimeToBelieve) return false;
  Believe(wall);
  return true;
}

void Clock::Believe(Time wall) {
  if (offsets_.size() == kMostOffsets) {
    // Drop the offset that held for the shortest time, since the fewest heartbeats depend on it.
    const auto held_for = [](const Offset& offset) { return (&offset + 1)->since - offset.since; };
    offsets_.erase(std::ranges::min_element(offsets_.begin(), offsets_.end() - 1, {}, held_for));
  }
  offsets_.push_back({doubted_since_.value_or(now_), wall - now_});
  doubted_since_.reset();
}

Duration Clock::AheadAt(Time time) const {
  const auto later = std::ranges::upper_bound(offsets_, time, {}, &Offset::since);
  return later == offsets_.begin() ? 0s : std::prev(later)->ahead;
}

Duration Clock::LastingAheadAt(Time time) const {
  const auto later = std::ranges::upper_bound(offsets_, time, {}, &Offset::since);
  const bool corrected = later != offsets_.begin() && later != offsets_.end() &&
                         later->since - std::prev(later)->since < kLongestMistake;
  return corrected ? later->ahead : AheadAt(time);
}

}  // namespace heartwatch
