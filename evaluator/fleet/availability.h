#pragma once

#include <optional>
#include <span>
#include <vector>

#include "evaluator/fleet/event.h"

namespace heartwatch {

// From `from` up to, but not including, `to`. These, like all times here, are wall times.
struct TimeRange {
  Time from;
  Time to;

  [[nodiscard]] Duration Overlap(TimeRange other) const {
    const Time first = std::max(from, other.from);
    const Time last = std::min(to, other.to);
    return first < last ? last - first : Duration();
  }
};

struct PastEvent {
  EventType type = EventType::kDown;
  Time at;
};

// A time in which an agent was watched: until it was archived, or to kNever.
struct Watch {
  TimeRange span;
  std::vector<PastEvent> events{};  // In order. Retention may have taken the oldest.

  // That it is down or paused, or was so in the end, which may predate all history.
  std::optional<PastEvent> standing{};
};

struct Availability {
  std::optional<double>
      uptime;             // Of the time that it was watched and not paused, if there was any.
  int64_t incidents = 0;  // Times down that overlap the range.

  // Means over the acknowledgements and recoveries within the range, each from its AGENT_DOWN.
  std::optional<Duration> to_acknowledge;
  std::optional<Duration> to_recover;
  int64_t acknowledgements = 0;
  int64_t recoveries = 0;

  // What `uptime` and `incidents` come from. Each list is in order, and holds what overlaps
  // `known`, uncut: from kAtOnce if its start is not on record, and to kNever if it goes on.
  TimeRange known{};
  std::vector<TimeRange> outages{};
  std::vector<TimeRange> unwatched{};  // It was paused or archived.
};

// From all of one agent's watches, in order.
Availability AvailabilityOf(std::span<const Watch> watches, TimeRange range);

}  // namespace heartwatch
