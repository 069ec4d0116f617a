#pragma once

#include <libical/ical.h>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

namespace heartwatch::ical {

// Thrown inside the reader, and never out of it.
struct FeedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Hold it for any use of libical, whose counters and table of zones are unguarded globals.
std::unique_lock<std::mutex> LockLibrary();

using Component = std::unique_ptr<icalcomponent, decltype(&icalcomponent_free)>;

// One VCALENDAR, with only the properties that name an event or place it.
struct Parts {
  std::vector<Component> events;
  std::vector<Component> zones;
  std::string own_zone;  // Its X-WR-TIMEZONE.
};

std::vector<Parts> Parse(std::string_view bytes);

std::vector<icalproperty*> PropertiesOf(icalcomponent* component, icalproperty_kind kind);
// The time as it is written. libical's own getters would look its TZID up in the zone files.
inline icaltimetype TimeOf(icalproperty* property) {
  return icalvalue_get_datetimedate(icalproperty_get_value(property));
}
inline std::string TextOf(const char* text) { return text == nullptr ? "" : text; }

}  // namespace heartwatch::ical
