#pragma once

#include <absl/status/statusor.h>

#include <map>

#include "evaluator/calendar/calendar.h"

namespace heartwatch {

using CalendarSources = std::map<std::string, CalendarSource>;

// The last good copy of a feed, and how reading it has gone since.
struct FeedCopy {
  std::string name;
  CalendarPtr calendar{};               // None until it has been read.
  std::optional<Time> failing_since{};  // On the timeline.
  std::string error{};
};

// The calendars in force, by name. Not thread-safe.
class Calendars {
 public:
  // A feed counts as heartwatch's own failure once it has been unreadable for this many refreshes.
  static constexpr int kRoundsOfPatience = 6;

  explicit Calendars(const CalendarSources& sources, const std::vector<FeedCopy>& stored = {});

  // A feed keeps its copy until the next is read, even if its address has changed.
  void Configure(const CalendarSources& sources);
  // Returns whether the copy or the error has changed.
  bool TakeFeed(const std::string& name, const absl::StatusOr<CalendarPtr>& read, Time now);

  // The time that the events of these calendars take up, for a user in `zone`.
  [[nodiscard]] SharedSpans SpansOf(const std::vector<std::string>& names,
                                    absl::TimeZone zone) const;
  // One calendar's occurrences for a user in `zone`, which fixes the floating ones.
  [[nodiscard]] std::vector<Occurrence> OccurrencesOf(const std::string& name,
                                                      absl::TimeZone zone) const;
  // Whether the calendar is a feed that nobody has tried to read yet.
  [[nodiscard]] bool IsAwaited(const std::string& name) const;
  // A sentence for each feed that has stayed unreadable.
  [[nodiscard]] std::vector<std::string> Trouble(Time now) const;

  // Increases whenever any answer above may have changed.
  [[nodiscard]] int64_t edition() const { return edition_; }
  [[nodiscard]] const CalendarSources& sources() const { return sources_; }
  [[nodiscard]] const std::map<std::string, FeedCopy>& feeds() const { return feeds_; }

  [[nodiscard]] bool HasChanges() const { return changed_; }
  void MarkAllChanged() { changed_ = true; }
  std::optional<std::vector<FeedCopy>> TakeChanges();

 private:
  void NextEdition();

  CalendarSources sources_;
  std::map<std::string, FeedCopy> feeds_;
  int64_t edition_ = 1;
  bool changed_ = false;
  // A cache for SpansOf, by the calendars' names and the zone's.
  mutable std::map<std::pair<std::vector<std::string>, std::string>, SharedSpans> spans_;
};

}  // namespace heartwatch
