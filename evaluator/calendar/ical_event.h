#pragma once

#include <absl/functional/function_ref.h>
#include <libical/ical.h>

#include <stdexcept>
#include <string>

#include "evaluator/calendar/calendar.h"

namespace heartwatch::ical {

// Thrown inside the reader, and never out of it.
struct FeedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Component = std::unique_ptr<icalcomponent, decltype(&icalcomponent_free)>;

std::vector<icalproperty*> PropertiesOf(icalcomponent* component, icalproperty_kind kind);
std::vector<icalcomponent*> PartsOf(icalcomponent* component, icalcomponent_kind kind);
// The value of an `X-` property, or nothing.
std::string Extension(icalcomponent* component, std::string_view name);

// A date, or a date and a time, as a feed writes it.
struct Moment {
  absl::CivilSecond local;
  bool is_date = false;
  // It floats if it has neither. The second is the feed's own, for a name such as Outlook's.
  std::optional<absl::TimeZone> zone{};
  icaltimezone* defined_zone = nullptr;

  [[nodiscard]] bool Floats() const { return !zone && defined_zone == nullptr; }
  // As an Occurrence holds it.
  [[nodiscard]] Time time() const;
  [[nodiscard]] Moment At(absl::CivilSecond other) const {
    return {other, is_date, zone, defined_zone};
  }
};

// One VEVENT: an event, a series of them, or an exception to a series.
class Event {
 public:
  Event(icalcomponent* event, icalcomponent* calendar);

  // Visits the occurrences that touch `window`, but those that it or `replaced` leave out. Each
  // step of a rule uses up one of `budget`.
  void Expand(const Span& window, const std::vector<Moment>& replaced, int64_t& budget,
              absl::FunctionRef<void(Occurrence)> visit) const;

  [[nodiscard]] std::string uid() const;
  [[nodiscard]] int sequence() const { return icalcomponent_get_sequence(event_); }
  [[nodiscard]] bool IsCancelled() const;
  // The occurrence of its series that it stands in for, if any.
  [[nodiscard]] std::optional<Moment> Replaces() const;

 private:
  [[noreturn]] void Fail(std::string_view cause) const;
  [[nodiscard]] Moment MomentOf(icalproperty* property, icaltimetype value) const;
  [[nodiscard]] std::optional<Moment> MomentOf(icalproperty_kind kind) const;
  [[nodiscard]] Moment Start() const;
  [[nodiscard]] Time EndOf(const Moment& start) const;
  void Recur(icalproperty* property, const Span& window, int64_t& budget,
             absl::FunctionRef<void(const Moment&)> visit) const;

  icalcomponent* event_;
  icalcomponent* calendar_;
  std::string title_;
  std::optional<Moment> start_;
  std::optional<Moment> end_;
};

}  // namespace heartwatch::ical
