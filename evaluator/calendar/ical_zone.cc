#include "evaluator/calendar/ical_zone.h"

#include <unicode/timezone.h>

#include "evaluator/base/text.h"

namespace heartwatch::ical {

Zone::Zone(icalcomponent* definition, absl::CivilSecond last, Steps& steps) {
  for (icalcomponent* season = icalcomponent_get_first_component(definition, ICAL_ANY_COMPONENT);
       season != nullptr;
       season = icalcomponent_get_next_component(definition, ICAL_ANY_COMPONENT)) {
    AddSeason(season, last, steps);
  }
  if (changes_.empty()) throw FeedError("a time zone has neither STANDARD nor DAYLIGHT");
}

void Zone::AddSeason(icalcomponent* season, absl::CivilSecond last, Steps& steps) {
  // Outlook's rules begin in 1601.
  constexpr absl::CivilSecond kFirstThatMatters(1970);
  const auto required = [&](icalproperty_kind kind) {
    icalproperty* property = icalcomponent_get_first_property(season, kind);
    if (property != nullptr) return property;
    throw FeedError("a time zone has no " + TextOf(icalproperty_kind_to_string(kind)));
  };
  const int from = icalproperty_get_tzoffsetfrom(required(ICAL_TZOFFSETFROM_PROPERTY));
  const int to = icalproperty_get_tzoffsetto(required(ICAL_TZOFFSETTO_PROPERTY));
  const auto before_change = [&](const icaltimetype& time) {
    return LocalOf(time) + (icaltime_is_utc(time) != 0 ? from : 0);
  };
  const auto add = [&](absl::CivilSecond change) {
    changes_[change + std::max(to - from, 0)] = {from * 1s, to * 1s};
  };
  const absl::CivilSecond start = before_change(TimeOf(required(ICAL_DTSTART_PROPERTY)));
  add(start);
  for (icalproperty* date : PropertiesOf(season, ICAL_RDATE_PROPERTY)) {
    const auto [time, period] = icalproperty_get_rdate(date);
    add(before_change(icaltime_is_null_time(time) != 0 ? period.start : time));
  }
  for (icalproperty* property : PropertiesOf(season, ICAL_RRULE_PROPERTY)) {
    const icalrecurrencetype rule = icalproperty_get_rrule(property);
    if (rule.freq != ICAL_YEARLY_RECURRENCE || !FaultOf(rule, false).empty())
      throw FeedError("a time zone has a rule that is not yearly");
    // Allow some slack, since some programs write an UNTIL in local time as if it were in UTC.
    const absl::CivilSecond until =
        icaltime_is_null_time(rule.until) != 0 ? last : absl::CivilDay(LocalOf(rule.until)) + 2;
    Repeat(rule, start, false, {kFirstThatMatters, std::min(until, last)}, steps, add);
  }
}

Time Zone::At(absl::CivilSecond local) const {
  if (known_) return FromAbsl(known_->At(local).pre);
  const auto next = changes_.upper_bound(local);
  return AsIfUtc(local) -
         (next == changes_.begin() ? next->second.first : std::prev(next)->second.second);
}

Zones::Zones(const std::vector<Component>& definitions, const Span& window, Steps& steps)
    : last_(absl::CivilYear(LocalInUtc(window.ended)) + 2), steps_(steps) {
  for (const Component& zone : definitions) {
    for (icalproperty* id : PropertiesOf(zone.get(), ICAL_TZID_PROPERTY))
      definitions_[TextOf(icalproperty_get_tzid(id))] = zone.get();
  }
}

const Zone* Zones::Find(const std::string& name) {
  if (const auto found = found_.find(name); found != found_.end()) return &found->second;
  const auto definition = definitions_.find(name);
  // The machine's rules for a place are likelier to be up to date than a feed's. But a feed may
  // mean New York by "EST", which to the machine has no summer time.
  if (definition == definitions_.end() || name == "UTC" || name.find('/') != std::string::npos) {
    if (const absl::StatusOr<absl::TimeZone> known = KnownZone(name); known.ok())
      return &found_.try_emplace(name, *known).first->second;
  }
  if (definition == definitions_.end()) return nullptr;
  return &found_.try_emplace(name, definition->second, last_, steps_).first->second;
}

// Windows's names are needed because Outlook does not define every zone that it uses.
absl::StatusOr<absl::TimeZone> KnownZone(const std::string& name) {
  if (name == "tzone://Microsoft/Utc") return absl::UTCTimeZone();
  if (absl::StatusOr<absl::TimeZone> zone = LoadZone(name); zone.ok()) return zone;
  icu::UnicodeString place;
  UErrorCode error = U_ZERO_ERROR;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, place, error);
  std::string text;
  return LoadZone(place.toUTF8String(text));
}

}  // namespace heartwatch::ical
