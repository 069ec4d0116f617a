#include "evaluator/calendar/calendars.h"

#include <fmt/format.h>

#include "evaluator/base/status.h"

namespace heartwatch {

Span Occurrence::In(absl::TimeZone zone) const {
  const auto local = [&](Time time) {
    return FromAbsl(zone.At(absl::UTCTimeZone().At(ToAbsl(time)).cs).pre);
  };
  return floating ? Span::Between(local(span.began()), local(span.ended)) : span;
}

Calendars::Calendars(const CalendarSources& sources, const std::vector<FeedCopy>& stored) {
  for (const FeedCopy& copy : stored) feeds_[copy.name] = copy;
  Configure(sources);
}

void Calendars::Configure(const CalendarSources& sources) {
  sources_ = sources;
  changed_ |= std::erase_if(feeds_, [&](const auto& feed) {
                const auto source = sources_.find(feed.first);
                return source == sources_.end() || !source->second.IsFeed();
              }) > 0;
  for (const auto& [name, source] : sources_) {
    if (source.IsFeed()) feeds_.try_emplace(name, FeedCopy{name});
  }
  NextEdition();
}

bool Calendars::TakeFeed(const std::string& name, const absl::StatusOr<CalendarPtr>& read,
                         Time now) {
  const auto found = feeds_.find(name);
  if (found == feeds_.end()) return false;
  FeedCopy& copy = found->second;
  const bool edited =
      read.ok() && (!copy.calendar || (copy.calendar != *read && *copy.calendar != **read));
  if (edited || IsAwaited(name)) NextEdition();
  const bool news = edited || copy.error != Cause(read.status());
  changed_ |= news;
  if (read.ok()) copy.calendar = *read;
  copy.error = Cause(read.status());
  copy.failing_since = read.ok() ? std::nullopt : std::optional(copy.failing_since.value_or(now));
  return news;
}

void Calendars::NextEdition() {
  ++edition_;
  spans_.clear();
}

std::vector<Occurrence> Calendars::OccurrencesOf(const std::string& name,
                                                 absl::TimeZone zone) const {
  const auto found = sources_.find(name);
  if (found == sources_.end()) return {};
  const CalendarSource& source = found->second;
  const CalendarPtr& calendar = source.IsFeed() ? feeds_.at(name).calendar : source.dates;
  if (!calendar) return {};
  // The feed's own zone has the lowest priority: Google gives UTC for every country's holidays.
  if (zone == absl::UTCTimeZone()) zone = calendar->zone.value_or(zone);
  std::vector<Occurrence> placed;
  placed.reserve(calendar->occurrences.size());
  for (const Occurrence& one : calendar->occurrences)
    placed.push_back({one.In(source.zone.value_or(zone)), false, one.title});
  return placed;
}

SharedSpans Calendars::SpansOf(const std::vector<std::string>& names, absl::TimeZone zone) const {
  static const SharedSpans kNone = std::make_shared<const Spans>();
  constexpr size_t kMostKept = 1000;
  if (names.empty()) return kNone;
  if (spans_.size() == kMostKept) spans_.clear();
  SharedSpans& known = spans_[{names, zone.name()}];
  if (known) return known;
  std::vector<Span> all;
  for (const std::string& name : names) {
    for (const Occurrence& one : OccurrencesOf(name, zone)) all.push_back(one.span);
  }
  return known = std::make_shared<const Spans>(Merged(std::move(all)));
}

bool Calendars::IsAwaited(const std::string& name) const {
  const auto found = feeds_.find(name);
  return found != feeds_.end() && !found->second.calendar && !found->second.failing_since;
}

std::vector<std::string> Calendars::Trouble(Time now) const {
  std::vector<std::string> troubles;
  for (const auto& [name, copy] : feeds_) {
    // With no copy to go on, whatever depends on the feed is wrong already, so report it sooner.
    const int rounds = copy.calendar ? kRoundsOfPatience : 1;
    if (now < Plus(copy.failing_since.value_or(kNever), rounds * sources_.at(name).refresh))
      continue;
    troubles.push_back(fmt::format("the calendar {} cannot be read, and {}: {}", name,
                                   copy.calendar ? "its last copy stays in force" : "is empty",
                                   copy.error));
  }
  return troubles;
}

std::optional<std::vector<FeedCopy>> Calendars::TakeChanges() {
  if (!std::exchange(changed_, false)) return std::nullopt;
  std::vector<FeedCopy> copies;
  copies.reserve(feeds_.size());
  for (const auto& [name, copy] : feeds_) copies.push_back(copy);
  return copies;
}

}  // namespace heartwatch
