#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>

#include "evaluator/calendar/calendar.h"

// Reads and writes iCalendar (RFC 5545). Nothing outside ical_*.cc knows libical. Any thread may
// call these, but they run one at a time.
namespace heartwatch {

inline constexpr size_t kMaxFeedBytes = 8 << 20;
inline constexpr size_t kMaxOccurrences = 20'000;

// The time around `wall` for which a feed is expanded. It moves once a month, so that a feed which
// has not changed reads the same.
Span FeedWindowAt(Time wall);

// The occurrences that touch `window`. An event that cannot be placed for sure refuses the whole
// feed, as leaving it out could page on a holiday or page the wrong person.
absl::StatusOr<Calendar> ReadICalendar(std::string_view text, const Span& window);

// Writes a feed of the occurrences, none of which may be floating. `wall` is the present time.
std::string WriteICalendar(const std::string& name, std::span<const Occurrence> occurrences,
                           Time wall);

}  // namespace heartwatch
