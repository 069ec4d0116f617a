#include "evaluator/fleet/availability.h"

#include <algorithm>

namespace heartwatch {
namespace {

class Mean {
 public:
  void Add(Duration length) {
    sum_ += std::max(length, Duration());
    ++count_;
  }
  [[nodiscard]] std::optional<Duration> Get() const {
    return count_ == 0 ? std::nullopt : std::optional(sum_ / count_);
  }
  [[nodiscard]] int64_t count() const { return count_; }

 private:
  Duration sum_{};
  int64_t count_ = 0;
};

// A step of the wall clock can leave an event before the start of its watch.
Time StartOf(const Watch& watch) {
  return watch.events.empty() ? watch.span.from : std::min(watch.span.from, watch.events[0].at);
}

std::vector<PastEvent> EventsWithStanding(const Watch& watch) {
  std::vector<PastEvent> events = watch.events;
  const std::optional<PastEvent>& standing = watch.standing;
  if (standing && std::ranges::count(events, standing->type, &PastEvent::type) == 0) {
    const auto later = [&](const PastEvent& event) { return event.at >= standing->at; };
    events.insert(std::ranges::find_if(events, later), *standing);
  }
  return events;
}

// Goes through an agent's watches. What began before the first event on record began at kAtOnce.
class Replay {
 public:
  explicit Replay(TimeRange range) : range_(range) {}

  void Take(const Watch& watch) {
    if (unwatched_since_ != kNever) {
      began_ = std::max(StartOf(watch), unwatched_since_);
      EndUnwatched(began_);
    }
    first_ = true;
    for (const PastEvent& event : EventsWithStanding(watch))
      Take({event.type, std::max(event.at, began_)});
    EndOutage(watch.span.to);
    EndUnwatched(watch.span.to);
    unwatched_since_ = watch.span.to;
  }

  Availability Finish() {
    EndUnwatched(kNever);
    const Duration watched = range_.Overlap(range_) - Total(unwatched_);
    Availability result{std::nullopt,
                        std::ssize(outages_),
                        to_acknowledge_.Get(),
                        to_recover_.Get(),
                        to_acknowledge_.count(),
                        to_recover_.count(),
                        range_,
                        outages_,
                        unwatched_};
    if (watched > 0s)
      result.uptime = std::max(1 - Seconds(Total(outages_)) / Seconds(watched), 0.0);
    return result;
  }

 private:
  void Take(PastEvent event) {
    using enum EventType;
    if (first_) {
      if (event.type == kRecovered || event.type == kWorsened) down_since_ = began_;
      if (event.type == kResumed) unwatched_since_ = began_;
      first_ = event.type == kAcknowledged || event.type == kUnacknowledged ||
               event.type == kStopCommand || event.type == kDeclared;
    }
    if (event.type == kAcknowledged && !std::exchange(acknowledged_, true)) {
      Measure(to_acknowledge_, event.at);
    }
    if (event.type == kRecovered) Measure(to_recover_, event.at);
    if (event.type == kRecovered || event.type == kPaused) EndOutage(event.at);
    if (event.type == kDown) std::tie(down_since_, acknowledged_) = std::pair(event.at, false);
    if (event.type == kPaused) unwatched_since_ = std::min(unwatched_since_, event.at);
    if (event.type == kResumed) EndUnwatched(event.at);
  }

  [[nodiscard]] bool Within(Time at) const { return at >= range_.from && at < range_.to; }

  [[nodiscard]] Duration Total(const std::vector<TimeRange>& spans) const {
    Duration total{};
    for (const TimeRange span : spans) total += range_.Overlap(span);
    return total;
  }

  void Measure(Mean& mean, Time at) const {
    if (Within(at) && down_since_ != kAtOnce && down_since_ != kNever) mean.Add(at - down_since_);
  }

  void End(Time& since, Time at, std::vector<TimeRange>& spans) const {
    const TimeRange span{std::exchange(since, kNever), at};
    if (range_.Overlap(span) > 0s || Within(span.from)) spans.push_back(span);
  }
  void EndOutage(Time at) { End(down_since_, at, outages_); }
  void EndUnwatched(Time at) { End(unwatched_since_, at, unwatched_); }

  TimeRange range_;
  Time began_ = kAtOnce;  // Of this watch, unless it is the first.
  bool first_ = true;     // No event of this watch has yet shown how the agent stood.
  Time down_since_ = kNever;
  Time unwatched_since_ = kNever;
  bool acknowledged_ = false;
  std::vector<TimeRange> outages_;
  std::vector<TimeRange> unwatched_;
  Mean to_acknowledge_;
  Mean to_recover_;
};

}  // namespace

Availability AvailabilityOf(std::span<const Watch> watches, TimeRange range) {
  if (watches.empty()) return {};
  Replay replay({std::max(range.from, StartOf(watches.front())), range.to});
  for (const Watch& watch : watches) replay.Take(watch);
  return replay.Finish();
}

}  // namespace heartwatch
