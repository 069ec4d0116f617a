#include "evaluator/load/feeds.h"

#include <fmt/format.h>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/calendar/icalendar.h"
#include "evaluator/notify/http_client.h"

namespace heartwatch {
namespace {

absl::StatusOr<std::string> Download(const std::string& url) {
  HttpAnswer answer = HttpClient().Fetch({.method = "GET",
                                          .url = url,
                                          .headers = {"Accept: text/calendar, */*"},
                                          .body = "",
                                          .timeout = 30s,
                                          .max_answer_bytes = kMaxFeedBytes,
                                          .follow_redirects = true,
                                          .compressed = true});
  if (answer.status != 0 && !answer.ok())
    return absl::UnavailableError(fmt::format("HTTP {}", answer.status));
  // The reader says so of one that is too large.
  if (!answer.error.empty() && answer.body.size() <= kMaxFeedBytes)
    return absl::UnavailableError(answer.error);
  return std::move(answer.body);
}

}  // namespace

absl::Status Feed::Fetch() {
  absl::StatusOr<std::string> text =
      source_.url.empty() ? ReadFile(source_.file, kMaxFeedBytes) : Download(source_.url);
  if (!text.ok() || *text == text_) return text.status();
  text_ = *std::move(text);
  window_.reset();
  return absl::OkStatus();
}

absl::StatusOr<CalendarPtr> Feed::Around(Time wall) {
  const Span window = FeedWindowAt(wall);
  if (std::exchange(window_, window) == window) return calendar_;
  absl::StatusOr<Calendar> read = ReadICalendar(text_, window);
  if (!read.ok()) return calendar_ = read.status();
  return calendar_ = std::make_shared<const Calendar>(*std::move(read));
}

absl::StatusOr<Feeds> FetchFeeds(const CalendarSources& sources) {
  Feeds feeds;
  for (const auto& [name, source] : sources) {
    if (!source.IsFeed()) continue;
    const absl::Status fetched = feeds.emplace(name, source).first->second.Fetch();
    if (!fetched.ok()) return Explained("the calendar " + name, fetched);
  }
  return feeds;
}

}  // namespace heartwatch
