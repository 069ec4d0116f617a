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

 private:
  Duration sum_{};
  int64_t count_ = 0;
};

// Goes through an agent's events. What began before the first of them began at kAtOnce.
class Replay {
 public:
  explicit Replay(TimeRange range) : range_(range) {}

  void Take(const PastEvent& event) {
    using enum EventType;
    if (first_) {
      if (event.type == kRecovered || event.type == kWorsened) down_since_ = kAtOnce;
      if (event.type == kResumed) paused_since_ = kAtOnce;
      first_ = event.type == kAcknowledged || event.type == kStopCommand || event.type == kDeclared;
    }
    if (event.type == kAcknowledged && !std::exchange(acknowledged_, true)) {
      Measure(to_acknowledge_, event.at);
    }
    if (event.type == kRecovered) Measure(to_recover_, event.at);
    if (event.type == kRecovered || event.type == kPaused) EndOutage(event.at);
    if (event.type == kDown) std::tie(down_since_, acknowledged_) = std::pair(event.at, false);
    if (event.type == kPaused) paused_since_ = std::min(paused_since_, event.at);
    if (event.type == kResumed) EndPause(event.at);
  }

  Availability Finish() {
    EndOutage(kNever);
    EndPause(kNever);
    const Duration watched = Overlap(range_.from, range_.to) - paused_;
    Availability result{std::nullopt, incidents_, to_acknowledge_.Get(), to_recover_.Get()};
    if (watched > 0s) result.uptime = std::max(1 - Seconds(down_) / Seconds(watched), 0.0);
    return result;
  }

 private:
  [[nodiscard]] bool Within(Time at) const { return at >= range_.from && at < range_.to; }

  [[nodiscard]] Duration Overlap(Time from, Time to) const {
    from = std::max(from, range_.from);
    to = std::min(to, range_.to);
    return from < to ? to - from : Duration();
  }

  void Measure(Mean& mean, Time at) const {
    if (Within(at) && down_since_ != kAtOnce && down_since_ != kNever) mean.Add(at - down_since_);
  }

  void EndOutage(Time at) {
    const Duration overlap = Overlap(down_since_, at);
    down_ += overlap;
    if (overlap > 0s || Within(down_since_)) ++incidents_;
    down_since_ = kNever;
  }

  void EndPause(Time at) { paused_ += Overlap(std::exchange(paused_since_, kNever), at); }

  TimeRange range_;
  bool first_ = true;  // No event has yet shown how the agent stood.
  Time down_since_ = kNever;
  Time paused_since_ = kNever;
  bool acknowledged_ = false;
  Duration down_{};
  Duration paused_{};
  int64_t incidents_ = 0;
  Mean to_acknowledge_;
  Mean to_recover_;
};

}  // namespace

Availability AvailabilityOf(std::span<const PastEvent> events, Time known_since, TimeRange range) {
  // Those up to an archiving are of an earlier agent with the same id.
  const auto archived =
      std::ranges::find(events.rbegin(), events.rend(), EventType::kArchived, &PastEvent::type);
  events = {archived.base(), events.end()};
  if (!events.empty()) known_since = std::min(known_since, events.front().at);
  Replay replay({std::max(range.from, known_since), range.to});
  for (const PastEvent& event : events) replay.Take(event);
  return replay.Finish();
}

}  // namespace heartwatch
