#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/spans.h"

namespace heartwatch {

// One occurrence of an event. Its times are wall times.
struct Occurrence {
  Span span;
  bool floating = false;  // Its times are local ones, written as if they were in UTC.
  std::string title{};

  [[nodiscard]] Span In(absl::TimeZone zone) const;
  bool operator==(const Occurrence&) const = default;
};

struct Calendar {
  std::vector<Occurrence> occurrences;   // In order of their starts.
  std::optional<absl::TimeZone> zone{};  // The one that a feed names for itself.

  bool operator==(const Calendar&) const = default;
};

using CalendarPtr = std::shared_ptr<const Calendar>;

// One entry under `calendars`. It has dates, a URL or a file.
struct CalendarSource {
  CalendarPtr dates{};
  std::string url{};  // A secret.
  std::string file{};
  std::optional<absl::TimeZone> zone{};
  Duration refresh = 5min;

  [[nodiscard]] bool IsFeed() const { return !dates; }
  bool operator==(const CalendarSource&) const = default;
};

// A local time as a floating occurrence holds it.
inline Time AsIfUtc(absl::CivilSecond local) {
  return FromAbsl(absl::FromCivil(local, absl::UTCTimeZone()));
}

inline Occurrence WholeDay(absl::CivilDay day) {
  return {Span::Between(AsIfUtc(day), AsIfUtc(day + 1)), true};
}

}  // namespace heartwatch
