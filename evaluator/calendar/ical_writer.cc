#include <fmt/format.h>

#include "evaluator/base/url.h"
#include "evaluator/calendar/ical_parts.h"
#include "evaluator/calendar/icalendar.h"

namespace heartwatch {

std::string WriteICalendar(const std::string& name, std::span<const Occurrence> occurrences,
                           Time wall) {
  const std::unique_lock lock = ical::LockLibrary();
  const auto in_utc = [](Time time) {
    return icaltime_from_timet_with_zone(absl::ToTimeT(ToAbsl(time)), 0,
                                         icaltimezone_get_utc_timezone());
  };
  const ical::Component calendar(icalcomponent_new_vcalendar(), icalcomponent_free);
  icalproperty* title = icalproperty_new_x(name.c_str());
  icalproperty_set_x_name(title, "X-WR-CALNAME");
  for (icalproperty* property :
       {icalproperty_new_version("2.0"), icalproperty_new_prodid("-//heartwatch//EN"), title}) {
    icalcomponent_add_property(calendar.get(), property);
  }
  for (const Occurrence& one : occurrences) {
    icalcomponent* event = icalcomponent_new_vevent();
    const std::string uid =
        fmt::format("{}-{}@heartwatch", UnixMillis(one.span.began()), PercentEncode(name));
    icalcomponent_set_uid(event, uid.c_str());
    icalcomponent_set_dtstamp(event, in_utc(wall));
    icalcomponent_set_dtstart(event, in_utc(one.span.began()));
    icalcomponent_set_dtend(event, in_utc(one.span.ended));
    icalcomponent_set_summary(event, one.title.c_str());
    // Being on call does not make anyone busy.
    icalcomponent_add_property(event, icalproperty_new_transp(ICAL_TRANSP_TRANSPARENT));
    icalcomponent_add_component(calendar.get(), event);
  }
  const std::unique_ptr<char, decltype(&icalmemory_free_buffer)> text(
      icalcomponent_as_ical_string_r(calendar.get()), icalmemory_free_buffer);
  return text.get();
}

}  // namespace heartwatch
