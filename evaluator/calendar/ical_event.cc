#include "evaluator/calendar/ical_event.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <set>

#include "evaluator/base/text.h"

namespace heartwatch::ical {
namespace {

constexpr size_t kLongestTitle = 200;
// More than any zone is ahead of UTC or behind it.
constexpr Duration kAnyOffset = 24h;

Time After(const Moment& start, const icaldurationtype& length) {
  constexpr int64_t kSecondsInDay = 86'400;
  const int64_t days = length.days + int64_t{7} * length.weeks;
  const Duration rest = length.hours * 1h + length.minutes * 1min + length.seconds * 1s;
  return start.At(start.local + std::min<int64_t>(days, 36'500) * kSecondsInDay).time() + rest;
}

// A date of an EXDATE, an RDATE or a RECURRENCE-ID, in the terms of the series that begins at
// `first`. Outlook names a whole day by its midnight, in a zone or in UTC.
Moment InSeries(const Moment& moment, const Moment& first) {
  constexpr int64_t kAucklandInSummer = int64_t{13} * 3600;
  if (first.is_date) {
    const bool in_utc = !moment.Floats() && moment.zone->IsUtc();
    return first.At(absl::CivilDay(moment.local + (in_utc ? kAucklandInSummer : 0)));
  }
  if (moment.is_date)
    return first.At(moment.local + (first.local - absl::CivilSecond(absl::CivilDay(first.local))));
  return moment.Floats() || first.Floats() ? first.At(moment.local) : moment;
}

// The occurrences that a series leaves out.
class Exclusions {
 public:
  explicit Exclusions(const Moment& start) : start_(start) {}

  void Add(const Moment& moment) {
    if (moment.is_date) days_.emplace(moment.local);
    times_.insert(InSeries(moment, start_).time());
  }

  [[nodiscard]] bool Has(const Moment& start) const {
    return days_.contains(absl::CivilDay(start.local)) || times_.contains(start.time());
  }

 private:
  Moment start_;
  std::set<absl::CivilDay> days_;
  std::set<Time> times_;
};

}  // namespace

Event::Event(icalcomponent* event, Zones& zones)
    : event_(event),
      zones_(&zones),
      title_(Shorten(Composed(OneLine(TextOf(icalcomponent_get_summary(event)))), kLongestTitle)) {}

void Event::Fail(std::string_view cause) const {
  throw FeedError(fmt::format("the event '{}': {}", Shorten(title_, 60), cause));
}

std::string Event::uid() const { return TextOf(icalcomponent_get_uid(event_)); }

// Outlook publishes a cancelled meeting as confirmed, and says so only in its title.
bool Event::IsCancelled() const {
  return icalcomponent_get_status(event_) == ICAL_STATUS_CANCELLED ||
         absl::StartsWithIgnoreCase(title_, "Canceled:") ||
         absl::StartsWithIgnoreCase(title_, "Cancelled:");
}

std::optional<Moment> Event::Replaces() const {
  for (icalproperty* id : PropertiesOf(event_, ICAL_RECURRENCEID_PROPERTY)) {
    if (icalproperty_get_first_parameter(id, ICAL_RANGE_PARAMETER) != nullptr)
      Fail("a RECURRENCE-ID with a RANGE is not supported");
  }
  return MomentOf(ICAL_RECURRENCEID_PROPERTY);
}

Moment Event::MomentOf(icalproperty* property, icaltimetype value) const {
  Moment moment{LocalOf(value), value.is_date != 0};
  if (moment.local.month() != value.month || moment.local.day() != value.day ||
      moment.local.hour() != value.hour || moment.local.minute() != value.minute)
    Fail(fmt::format("its {} is no date", icalproperty_kind_to_string(icalproperty_isa(property))));
  if (moment.is_date) return moment;
  icalparameter* id = icalproperty_get_first_parameter(property, ICAL_TZID_PARAMETER);
  if (icaltime_is_utc(value) == 0 && id == nullptr) return moment;
  const std::string name = icaltime_is_utc(value) != 0 ? "UTC" : TextOf(icalparameter_get_tzid(id));
  moment.zone = zones_->Find(name);
  if (moment.Floats())
    Fail(fmt::format("the feed does not define its time zone '{}'", Shorten(OneLine(name), 60)));
  return moment;
}

std::optional<Moment> Event::MomentOf(icalproperty_kind kind) const {
  icalproperty* property = icalcomponent_get_first_property(event_, kind);
  if (property == nullptr) return std::nullopt;
  return MomentOf(property, TimeOf(property));
}

// Past events are skipped unchecked: a feed keeps years of them, and a fault in one does no harm.
bool Event::IsOver(const Span& window) const {
  const auto is_past = [&](icalproperty_kind kind) {
    icalproperty* property = icalcomponent_get_first_property(event_, kind);
    if (property == nullptr) return false;
    const icaltimetype time = TimeOf(property);
    return AsIfUtc(LocalOf(time)) + 2 * kAnyOffset < window.began();
  };
  return is_past(ICAL_DTSTART_PROPERTY) && is_past(ICAL_DTEND_PROPERTY) &&
         PropertiesOf(event_, ICAL_RRULE_PROPERTY).empty() &&
         PropertiesOf(event_, ICAL_RDATE_PROPERTY).empty();
}

Event::Times Event::ReadTimes() const {
  // Two events would read as one if the END and BEGIN between them were lost.
  if (icalcomponent_count_properties(event_, ICAL_DTSTART_PROPERTY) > 1)
    Fail("it has two DTSTARTs");
  const std::optional<Moment> start = MomentOf(ICAL_DTSTART_PROPERTY);
  if (!start) Fail("it has no DTSTART");
  Times times{*start, MomentOf(ICAL_DTEND_PROPERTY)};
  if (icalproperty* length = icalcomponent_get_first_property(event_, ICAL_DURATION_PROPERTY))
    times.length = icalproperty_get_duration(length);
  // X-MICROSOFT-CDO-ALLDAYEVENT is the only extension that is kept.
  icalproperty* all_day = icalcomponent_get_first_property(event_, ICAL_X_PROPERTY);
  if (all_day != nullptr && SameWord(TextOf(icalproperty_get_x(all_day)), "true") &&
      start->local == absl::CivilDay(start->local)) {
    times.start = {start->local, true};
    if (times.end) times.end = {times.end->local, true};
  }
  // An end that names no zone is in the start's.
  if (times.end && (times.end->Floats() || times.start.Floats()))
    times.end->zone = times.start.zone;
  const bool backwards =
      times.end && (times.end->zone == times.start.zone ? times.end->local < times.start.local
                                                        : times.end->time() < times.start.time());
  if (backwards || (times.length && times.length->is_neg != 0)) Fail("it ends before it begins");
  // Many holiday feeds give a one-day event the same start and end date.
  if (times.start.is_date && times.end && times.end->local == start->local) times.end.reset();
  return times;
}

// Lengths count in local time, so a shift from Monday 09:00 to Monday 09:00 still ends at 09:00 in
// the week that the clocks change.
Time Event::Times::EndOf(const Moment& other) const {
  if (end && end->zone == start.zone)
    return other.At(other.local + (end->local - start.local)).time();
  if (end) return other.time() + (end->time() - start.time());
  return length ? After(other, *length) : other.time() + (start.is_date ? 24h : 0h);
}

// The rule runs on local time with no zone, which keeps it at the same hour all year.
void Event::Recur(icalproperty* property, const Moment& first, const Span& starts, Steps& steps,
                  absl::FunctionRef<void(const Moment&)> visit) const {
  const icalrecurrencetype rule = icalproperty_get_rrule(property);
  Time until = starts.ended;
  if (icaltime_is_null_time(rule.until) == 0) {
    const Moment last = first.At(LocalOf(rule.until) + (rule.until.is_date != 0 ? 86'399 : 0));
    if (icaltime_is_utc(rule.until) == 0) {
      until = std::min(until, last.time());
    } else if (first.is_date && last.local.minute() % 15 == 0) {  // Outlook's midnight, in UTC.
      until = std::min(until, InSeries({last.local, false, zones_->Find("UTC")}, first).time());
    } else {
      until = std::min(until, AsIfUtc(last.local));
    }
  }
  if (until < starts.began()) return;
  if (const std::string_view fault = FaultOf(rule, first.is_date); !fault.empty()) Fail(fault);
  const LocalSpan wanted{LocalInUtc(starts.began()), LocalInUtc(until + kAnyOffset)};
  Repeat(rule, first.local, first.is_date, wanted, steps, [&](absl::CivilSecond local) {
    if (const Moment start = first.At(local); start.time() <= until) visit(start);
  });
}

void Event::Expand(const Span& window, const std::vector<Moment>& replaced, Steps& steps,
                   absl::FunctionRef<void(Occurrence)> visit) const {
  if (IsOver(window)) return;
  if (!PropertiesOf(event_, ICAL_EXRULE_PROPERTY).empty()) Fail("EXRULE is not supported");
  const Times times = ReadTimes();
  const Moment& first = times.start;
  steps.Take(replaced.size());
  Exclusions excluded(first);
  for (const Moment& moment : replaced) excluded.Add(moment);
  for (icalproperty* date : PropertiesOf(event_, ICAL_EXDATE_PROPERTY))
    excluded.Add(MomentOf(date, TimeOf(date)));

  std::set<Time> seen;
  const auto add = [&](const Moment& start, Time end) {
    const Span span = Span::Between(start.time(), end);
    if (span.length > 0s && span.ended > window.began() && span.began() < window.ended &&
        !excluded.Has(start) && seen.insert(span.began()).second) {
      visit({span, start.Floats(), title_});
    }
  };
  const auto add_like_first = [&](const Moment& start) { add(start, times.EndOf(start)); };

  add_like_first(first);
  // Some programs copy a series' rule into its exceptions.
  if (Replaces()) return;
  const Time earliest = window.began() - (times.EndOf(first) - first.time()) - kAnyOffset;
  for (icalproperty* rule : PropertiesOf(event_, ICAL_RRULE_PROPERTY))
    Recur(rule, first, Span::Between(earliest, window.ended), steps, add_like_first);
  for (icalproperty* date : PropertiesOf(event_, ICAL_RDATE_PROPERTY)) {
    const auto [time, period] = icalproperty_get_rdate(date);
    if (icaltime_is_null_time(time) == 0) {
      add_like_first(InSeries(MomentOf(date, time), first));
      continue;
    }
    const Moment start = MomentOf(date, period.start);
    add(start, icaltime_is_null_time(period.end) != 0 ? After(start, period.duration)
                                                      : MomentOf(date, period.end).time());
  }
}

}  // namespace heartwatch::ical
