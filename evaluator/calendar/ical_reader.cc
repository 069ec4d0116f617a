#include <algorithm>
#include <map>

#include "evaluator/calendar/ical_event.h"
#include "evaluator/calendar/icalendar.h"

namespace heartwatch {
namespace ical {
namespace {

// An event that is edited keeps its UID, and only its latest revision counts.
std::vector<Event> LatestEvents(const Parts& calendar, Zones& zones) {
  using Identity = std::pair<std::string, Time>;
  const auto identity = [](const Event& event) {
    const std::optional<Moment> replaces = event.Replaces();
    return Identity(event.uid(), replaces ? replaces->time() : kNever);
  };
  std::vector<Event> events;
  std::map<Identity, int> latest;
  for (const Component& part : calendar.events) {
    const Event& event = events.emplace_back(part.get(), zones);
    int& sequence = latest.try_emplace(identity(event), event.sequence()).first->second;
    sequence = std::max(sequence, event.sequence());
  }
  std::erase_if(events, [&](const Event& event) {
    return !event.uid().empty() && event.sequence() < latest.at(identity(event));
  });
  return events;
}

void AddEvents(const Parts& calendar, const Span& window, Steps& steps, Calendar& to) {
  if (const auto zone = KnownZone(calendar.own_zone); zone.ok()) to.zone = *zone;
  Zones zones(calendar.zones, window, steps);
  const std::vector<Event> events = LatestEvents(calendar, zones);
  std::map<std::string, std::vector<Moment>> replaced;  // By UID.
  std::map<std::string, bool> series_cancelled;
  for (const Event& event : events) {
    if (const std::optional<Moment> moment = event.Replaces()) {
      replaced[event.uid()].push_back(*moment);
    } else {
      series_cancelled[event.uid()] = event.IsCancelled();
    }
  }
  for (const Event& event : events) {
    const bool exception = event.Replaces().has_value();
    if (event.IsCancelled() || (exception && series_cancelled[event.uid()])) continue;
    const std::vector<Moment> none;
    event.Expand(window, exception ? none : replaced[event.uid()], steps, [&](Occurrence one) {
      if (to.occurrences.size() == kMaxOccurrences)
        throw FeedError("it has more than 20,000 occurrences of events in the next two years");
      to.occurrences.push_back(std::move(one));
    });
  }
}

Calendar Read(std::string_view bytes, const Span& window) {
  const std::unique_lock lock = LockLibrary();
  Calendar calendar;
  Steps steps;
  for (const Parts& parts : Parse(bytes)) AddEvents(parts, window, steps, calendar);
  // Google lists its events in another order each time.
  std::ranges::sort(calendar.occurrences, {}, [](const Occurrence& one) {
    return std::tuple(one.span.began(), one.span.ended, one.floating, std::string_view(one.title));
  });
  return calendar;
}

}  // namespace
}  // namespace ical

Span FeedWindowAt(Time wall) {
  const absl::CivilMonth month(ical::LocalInUtc(wall));
  return Span::Between(AsIfUtc(month - 2), AsIfUtc(month + 25));
}

absl::StatusOr<Calendar> ReadICalendar(std::string_view text, const Span& window) {
  try {
    return ical::Read(text, window);
  } catch (const ical::FeedError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace heartwatch
