#pragma once

#include <absl/status/statusor.h>

#include "evaluator/calendar/calendars.h"

namespace heartwatch {

// Reads one calendar's file or URL, as often as it is asked.
class Feed {
 public:
  explicit Feed(CalendarSource source) : source_(std::move(source)) {}

  // Gets the text, which may take half a minute. An error never quotes the URL.
  absl::Status Fetch();
  // That text's events around `wall`. The same text is expanded only once a month.
  absl::StatusOr<CalendarPtr> Around(Time wall);

  [[nodiscard]] const CalendarSource& source() const { return source_; }

 private:
  CalendarSource source_;
  std::string text_;
  std::optional<Span> window_;  // For which `calendar_` was made of that text.
  absl::StatusOr<CalendarPtr> calendar_;
};

// Fetches all that are feeds, for a command that needs them once.
using Feeds = std::map<std::string, Feed>;
absl::StatusOr<Feeds> FetchFeeds(const CalendarSources& sources);

}  // namespace heartwatch
