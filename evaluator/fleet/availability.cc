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
    const Duration watched = range_.Overlap(range_) - Total(pauses_);
    Availability result{std::nullopt,
                        std::ssize(outages_),
                        to_acknowledge_.Get(),
                        to_recover_.Get(),
                        to_acknowledge_.count(),
                        to_recover_.count(),
                        range_,
                        outages_,
                        pauses_};
    if (watched > 0s)
      result.uptime = std::max(1 - Seconds(Total(outages_)) / Seconds(watched), 0.0);
    return result;
  }

 private:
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
  void EndPause(Time at) { End(paused_since_, at, pauses_); }

  TimeRange range_;
  bool first_ = true;  // No event has yet shown how the agent stood.
  Time down_since_ = kNever;
  Time paused_since_ = kNever;
  bool acknowledged_ = false;
  std::vector<TimeRange> outages_;
  std::vector<TimeRange> pauses_;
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
