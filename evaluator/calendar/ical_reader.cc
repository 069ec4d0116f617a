#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "evaluator/base/text.h"
#include "evaluator/calendar/ical_event.h"
#include "evaluator/calendar/icalendar.h"

namespace heartwatch {
namespace ical {
namespace {

constexpr int64_t kMostSteps = 1'000'000;

// libical takes half a file for a whole one, and frees nested components by recursion.
void CheckNesting(std::string_view text) {
  constexpr size_t kDeepest = 8;
  if (!absl::StartsWithIgnoreCase(std::string(text.substr(0, 15)), "BEGIN:VCALENDAR"))
    throw FeedError("it is not iCalendar, which starts with BEGIN:VCALENDAR");
  std::vector<std::string> open;
  for (const std::string_view line : Split(text, '\n')) {
    const std::string start = Lower(line.substr(0, 6));
    if (start == "begin:") open.push_back(Lower(Trim(line.substr(6))));
    if (open.size() > kDeepest) throw FeedError("its parts are nested too deep");
    if (!start.starts_with("end:")) continue;
    if (open.empty() || open.back() != Lower(Trim(line.substr(4))))
      throw FeedError(fmt::format("'{}' ends what has not begun", Shorten(OneLine(line), 40)));
    open.pop_back();
  }
  if (!open.empty()) throw FeedError("it is cut short: END:VCALENDAR is missing");
}

// libical works out every change of a zone from its first, which Outlook puts in 1601.
void CheckZones(icalcomponent* calendar) {
  for (icalcomponent* zone : PartsOf(calendar, ICAL_VTIMEZONE_COMPONENT)) {
    for (icalcomponent* season : PartsOf(zone, ICAL_ANY_COMPONENT)) {
      for (icalproperty* rule : PropertiesOf(season, ICAL_RRULE_PROPERTY)) {
        if (icalproperty_get_rrule(rule).freq != ICAL_YEARLY_RECURRENCE)
          throw FeedError("a time zone has a rule that is not yearly");
      }
    }
  }
}

// An event that is edited keeps its UID, and only its latest revision counts.
std::vector<Event> LatestEvents(icalcomponent* calendar) {
  using Identity = std::pair<std::string, Time>;
  const auto identity = [](const Event& event) {
    const std::optional<Moment> replaces = event.Replaces();
    return Identity(event.uid(), replaces ? replaces->time() : kNever);
  };
  std::vector<Event> events;
  std::map<Identity, int> latest;
  for (icalcomponent* part : PartsOf(calendar, ICAL_VEVENT_COMPONENT)) {
    const Event& event = events.emplace_back(part, calendar);
    int& sequence = latest[identity(event)];
    sequence = std::max(sequence, event.sequence());
  }
  std::erase_if(events, [&](const Event& event) {
    return !event.uid().empty() && event.sequence() < latest.at(identity(event));
  });
  return events;
}

void AddEvents(icalcomponent* calendar, const Span& window, int64_t& budget, Calendar& to) {
  CheckZones(calendar);
  if (const auto zone = LoadZone(Extension(calendar, "X-WR-TIMEZONE")); zone.ok()) to.zone = *zone;
  const std::vector<Event> events = LatestEvents(calendar);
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
    event.Expand(window, exception ? none : replaced[event.uid()], budget, [&](Occurrence one) {
      if (to.occurrences.size() == kMaxOccurrences)
        throw FeedError("it has more than 20,000 occurrences of events in the next two years");
      to.occurrences.push_back(std::move(one));
    });
  }
}

Calendar Read(std::string_view bytes, const Span& window) {
  if (bytes.size() > kMaxFeedBytes) throw FeedError("it is larger than 8 MiB");
  if (bytes.find('\0') != std::string_view::npos) throw FeedError("it is not UTF-8 text");
  const std::string text =
      Replace(Replace(Trim(WithoutByteOrderMark(bytes)), "\r\n", "\n"), "\r", "\n") + "\n";
  CheckNesting(text);
  const Component root(icalparser_parse_string(text.c_str()), icalcomponent_free);
  if (!root) throw FeedError("it cannot be read as iCalendar");

  Calendar calendar;
  int64_t budget = kMostSteps;
  const bool several = icalcomponent_isa(root.get()) == ICAL_XROOT_COMPONENT;
  for (icalcomponent* one :
       several ? PartsOf(root.get(), ICAL_VCALENDAR_COMPONENT) : std::vector{root.get()}) {
    AddEvents(one, window, budget, calendar);
  }
  // Google lists its events in another order each time.
  std::ranges::sort(calendar.occurrences, {}, [](const Occurrence& one) {
    return std::tuple(one.span.began(), one.span.ended, one.floating, std::string_view(one.title));
  });
  return calendar;
}

}  // namespace
}  // namespace ical

Span FeedWindowAt(Time wall) {
  const absl::CivilMonth month(absl::UTCTimeZone().At(ToAbsl(wall)).cs);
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
