#pragma once

#include <map>

#include "evaluator/calendar/calendar.h"
#include "evaluator/calendar/ical_rule.h"

namespace heartwatch::ical {

// One of the machine's time zones, or one that a feed defines.
class Zone {
 public:
  explicit Zone(absl::TimeZone known) : known_(known) {}
  // Follows the rules of a VTIMEZONE up to `last`.
  Zone(icalcomponent* definition, absl::CivilSecond last, Steps& steps);

  // A time that the clocks skip or repeat is read by the offset before the change.
  [[nodiscard]] Time At(absl::CivilSecond local) const;
  [[nodiscard]] bool IsUtc() const { return known_ == absl::UTCTimeZone(); }

 private:
  void AddSeason(icalcomponent* season, absl::CivilSecond last, Steps& steps);

  std::optional<absl::TimeZone> known_;
  // The offsets before and after each change, keyed by the first local time that is surely after
  // it.
  std::map<absl::CivilSecond, std::pair<Duration, Duration>> changes_;
};

// The zones of one calendar by TZID, each worked out when it is first used.
class Zones {
 public:
  Zones(const std::vector<Component>& definitions, const Span& window, Steps& steps);

  // Null for an unknown name.
  const Zone* Find(const std::string& name);

 private:
  std::map<std::string, icalcomponent*> definitions_;
  std::map<std::string, Zone> found_;
  absl::CivilSecond last_;
  Steps& steps_;
};

// One of the machine's zones, by its IANA name or by Windows's.
absl::StatusOr<absl::TimeZone> KnownZone(const std::string& name);

inline absl::CivilSecond LocalInUtc(Time time) { return absl::UTCTimeZone().At(ToAbsl(time)).cs; }

}  // namespace heartwatch::ical
