#pragma once

#include "evaluator/calendar/ical_zone.h"

namespace heartwatch::ical {

// A date, or a date and a time, as a feed writes it.
struct Moment {
  absl::CivilSecond local;
  bool is_date = false;
  const Zone* zone = nullptr;

  [[nodiscard]] bool Floats() const { return zone == nullptr; }
  // As an Occurrence holds it.
  [[nodiscard]] Time time() const { return Floats() ? AsIfUtc(local) : zone->At(local); }
  [[nodiscard]] Moment At(absl::CivilSecond other) const { return {other, is_date, zone}; }
};

// One VEVENT: an event, a series of them, or an exception to a series.
class Event {
 public:
  Event(icalcomponent* event, Zones& zones);

  // Visits the occurrences that touch `window`, except for its EXDATEs and those in `replaced`.
  void Expand(const Span& window, const std::vector<Moment>& replaced, Steps& steps,
              absl::FunctionRef<void(Occurrence)> visit) const;

  [[nodiscard]] std::string uid() const;
  [[nodiscard]] int sequence() const { return icalcomponent_get_sequence(event_); }
  [[nodiscard]] bool IsCancelled() const;
  // The occurrence of its series that it stands in for, if any.
  [[nodiscard]] std::optional<Moment> Replaces() const;

 private:
  // The times of the event's first occurrence.
  struct Times {
    Moment start;
    std::optional<Moment> end;
    std::optional<icaldurationtype> length{};

    // The end of the occurrence that begins at `other`.
    [[nodiscard]] Time EndOf(const Moment& other) const;
  };

  [[noreturn]] void Fail(std::string_view cause) const;
  [[nodiscard]] Moment MomentOf(icalproperty* property, icaltimetype value) const;
  [[nodiscard]] std::optional<Moment> MomentOf(icalproperty_kind kind) const;
  [[nodiscard]] bool IsOver(const Span& window) const;
  [[nodiscard]] Times ReadTimes() const;
  void Recur(icalproperty* property, const Moment& first, const Span& starts, Steps& steps,
             absl::FunctionRef<void(const Moment&)> visit) const;

  icalcomponent* event_;
  Zones* zones_;
  std::string title_;
};

}  // namespace heartwatch::ical
