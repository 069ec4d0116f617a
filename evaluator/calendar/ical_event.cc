#include "evaluator/calendar/ical_event.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <set>

#include "evaluator/base/names.h"

namespace heartwatch::ical {
namespace {

constexpr size_t kLongestTitle = 200;
// More than any zone is ahead of UTC or behind it.
constexpr Duration kAnyOffset = 24h;

std::string TextOf(const char* text) { return text == nullptr ? "" : text; }

absl::CivilSecond LocalOf(const icaltimetype& time) {
  if (time.is_date != 0) return absl::CivilDay(time.year, time.month, time.day);
  return absl::CivilSecond(time.year, time.month, time.day, time.hour, time.minute, time.second);
}

icaltimetype Floating(absl::CivilSecond local, bool is_date) {
  icaltimetype time = icaltime_null_time();
  time.year = static_cast<int>(local.year());
  time.month = local.month();
  time.day = local.day();
  time.is_date = is_date ? 1 : 0;
  if (!is_date)
    std::tie(time.hour, time.minute, time.second) =
        std::tuple(local.hour(), local.minute(), local.second());
  return time;
}

Time After(const Moment& start, const icaldurationtype& length) {
  constexpr int64_t kSecondsInDay = 86'400;
  const int64_t days = length.days + int64_t{7} * length.weeks;
  const Duration rest = length.hours * 1h + length.minutes * 1min + length.seconds * 1s;
  if (length.is_neg != 0) return start.time();
  return start.At(start.local + std::min<int64_t>(days, 36'500) * kSecondsInDay).time() + rest;
}

// The occurrences that a series leaves out.
class Exclusions {
 public:
  explicit Exclusions(const Moment& start) : start_(start) {}

  // Outlook names a whole day by its midnight, in a zone or in UTC.
  void Add(const Moment& moment) {
    constexpr int64_t kHalfADay = 43'200;
    if (moment.is_date || start_.is_date) {
      days_.emplace(moment.local + (moment.zone == absl::UTCTimeZone() ? kHalfADay : 0));
    } else {
      times_.insert((moment.Floats() || start_.Floats() ? start_.At(moment.local) : moment).time());
    }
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

std::vector<icalproperty*> PropertiesOf(icalcomponent* component, icalproperty_kind kind) {
  std::vector<icalproperty*> all;
  for (icalproperty* one = icalcomponent_get_first_property(component, kind); one != nullptr;
       one = icalcomponent_get_next_property(component, kind)) {
    all.push_back(one);
  }
  return all;
}

std::vector<icalcomponent*> PartsOf(icalcomponent* component, icalcomponent_kind kind) {
  std::vector<icalcomponent*> all;
  for (icalcomponent* one = icalcomponent_get_first_component(component, kind); one != nullptr;
       one = icalcomponent_get_next_component(component, kind)) {
    all.push_back(one);
  }
  return all;
}

std::string Extension(icalcomponent* component, std::string_view name) {
  for (icalproperty* one : PropertiesOf(component, ICAL_X_PROPERTY)) {
    if (SameWord(TextOf(icalproperty_get_x_name(one)), name))
      return std::string(Trim(TextOf(icalproperty_get_x(one))));
  }
  return "";
}

// A time that the clocks skip or repeat is read by the offset before the change.
Time Moment::time() const {
  if (zone) return FromAbsl(zone->At(local).pre);
  if (defined_zone == nullptr) return AsIfUtc(local);
  icaltimetype time = Floating(local, false);
  return AsIfUtc(local) - icaltimezone_get_utc_offset(defined_zone, &time, nullptr) * 1s;
}

Event::Event(icalcomponent* event, icalcomponent* calendar)
    : event_(event),
      calendar_(calendar),
      title_(Shorten(Composed(OneLine(TextOf(icalcomponent_get_summary(event)))), kLongestTitle)) {
  // libical drops a line that it cannot read, and leaves a remark in its place.
  for (icalproperty* remark : PropertiesOf(event, ICAL_XLICERROR_PROPERTY)) {
    const std::string text = TextOf(icalproperty_get_xlicerror(remark));
    for (const std::string_view name :
         Names("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")) {
      if (!text.starts_with("No value for") && text.find(name) != std::string::npos)
        Fail(fmt::format("its {} cannot be read", name));
    }
  }
  if (!PropertiesOf(event, ICAL_EXRULE_PROPERTY).empty()) Fail("EXRULE is not supported");
  start_ = MomentOf(ICAL_DTSTART_PROPERTY);
  end_ = MomentOf(ICAL_DTEND_PROPERTY);
  if (SameWord(Extension(event, "X-MICROSOFT-CDO-ALLDAYEVENT"), "true")) {
    for (std::optional<Moment>* moment : {&start_, &end_}) {
      if (*moment && (*moment)->local == absl::CivilDay((*moment)->local))
        *moment = Moment{(*moment)->local, true};
    }
  }
}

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
  if (moment.local.month() != value.month || moment.local.day() != value.day)
    Fail(fmt::format("its {} is no date", icalproperty_kind_to_string(icalproperty_isa(property))));
  if (moment.is_date) return moment;
  icalparameter* id = icalproperty_get_first_parameter(property, ICAL_TZID_PARAMETER);
  if (icaltime_is_utc(value) == 0 && id == nullptr) return moment;
  const std::string name = icaltime_is_utc(value) != 0 ? "UTC" : TextOf(icalparameter_get_tzid(id));
  // The machine's rules for a zone are likelier to be up to date than a feed's.
  if (const absl::StatusOr<absl::TimeZone> zone = LoadZone(name); zone.ok()) {
    moment.zone = *zone;
  } else if (moment.defined_zone = icalcomponent_get_timezone(calendar_, name.c_str());
             moment.defined_zone == nullptr) {
    Fail(fmt::format("the feed does not define its time zone '{}'", Shorten(OneLine(name), 60)));
  }
  return moment;
}

std::optional<Moment> Event::MomentOf(icalproperty_kind kind) const {
  icalproperty* property = icalcomponent_get_first_property(event_, kind);
  if (property == nullptr) return std::nullopt;
  return MomentOf(property, icalvalue_get_datetimedate(icalproperty_get_value(property)));
}

Moment Event::Start() const {
  if (!start_) Fail("it has no DTSTART");
  return *start_;
}

// A shift from Monday 09:00 to Monday 09:00 ends at 09:00 in the week that the clocks change too.
Time Event::EndOf(const Moment& start) const {
  const Moment first = Start();
  if (end_ &&
      (end_->Floats() || (end_->zone == first.zone && end_->defined_zone == first.defined_zone))) {
    // Many holiday feeds end a day on the day itself.
    const bool same_day = first.is_date && end_->local == first.local;
    if (!same_day) return start.At(start.local + (end_->local - first.local)).time();
  } else if (end_) {
    return start.time() + (end_->time() - first.time());
  }
  if (icalproperty* length = icalcomponent_get_first_property(event_, ICAL_DURATION_PROPERTY))
    return After(start, icalproperty_get_duration(length));
  return start.time() + (first.is_date ? 24h : 0h);
}

// The rule runs on local time with no zone, which keeps it at the same hour all year.
void Event::Recur(icalproperty* property, const Span& window, int64_t& budget,
                  absl::FunctionRef<void(const Moment&)> visit) const {
  const Moment first = Start();
  icalrecurrencetype rule = icalproperty_get_rrule(property);
  if (rule.freq == ICAL_SECONDLY_RECURRENCE || rule.freq == ICAL_MINUTELY_RECURRENCE)
    Fail("it repeats oftener than hourly");
  Time until = kNever;
  if (icaltime_is_null_time(rule.until) == 0) {
    const absl::CivilSecond last = LocalOf(rule.until) + (rule.until.is_date != 0 ? 86'399 : 0);
    until = icaltime_is_utc(rule.until) != 0 ? AsIfUtc(last) : first.At(last).time();
  }
  const Time horizon = std::min(until, window.ended) + kAnyOffset;
  if (AsIfUtc(first.local) > horizon) return;
  const int count = std::exchange(rule.count, 0);
  rule.until = Floating(absl::UTCTimeZone().At(ToAbsl(horizon)).cs, first.is_date);

  const std::unique_ptr<icalrecur_iterator, decltype(&icalrecur_iterator_free)> steps(
      icalrecur_iterator_new(rule, Floating(first.local, first.is_date)), icalrecur_iterator_free);
  if (!steps) Fail("its RRULE fits no date");
  for (int taken = 0; count == 0 || taken < count; ++taken) {
    const icaltimetype next = icalrecur_iterator_next(steps.get());
    if (icaltime_is_null_time(next) != 0) return;
    if (--budget < 0) Fail("the feed's events repeat too many times in all");
    const Moment start = first.At(LocalOf(next));
    if (AsIfUtc(start.local) + kAnyOffset > until && start.time() > until) return;
    visit(start);
  }
}

void Event::Expand(const Span& window, const std::vector<Moment>& replaced, int64_t& budget,
                   absl::FunctionRef<void(Occurrence)> visit) const {
  const Moment first = Start();
  Exclusions excluded(first);
  for (const Moment& moment : replaced) excluded.Add(moment);
  for (icalproperty* date : PropertiesOf(event_, ICAL_EXDATE_PROPERTY))
    excluded.Add(MomentOf(date, icalproperty_get_exdate(date)));

  std::set<Time> seen;
  const auto add = [&](const Moment& start, Time end) {
    const Span span = Span::Between(start.time(), end);
    if (span.length > 0s && span.ended > window.began() && span.began() < window.ended &&
        !excluded.Has(start) && seen.insert(span.began()).second) {
      visit({span, start.Floats(), title_});
    }
  };
  const Time earliest = window.began() - (EndOf(first) - first.time()) - kAnyOffset;
  const auto add_like_first = [&](const Moment& start) {
    if (AsIfUtc(start.local) >= earliest) add(start, EndOf(start));
  };

  add_like_first(first);
  for (icalproperty* rule : PropertiesOf(event_, ICAL_RRULE_PROPERTY))
    Recur(rule, window, budget, add_like_first);
  for (icalproperty* date : PropertiesOf(event_, ICAL_RDATE_PROPERTY)) {
    const auto [time, period] = icalproperty_get_rdate(date);
    if (icaltime_is_null_time(time) == 0) {
      add_like_first(MomentOf(date, time));
      continue;
    }
    const Moment start = MomentOf(date, period.start);
    add(start, icaltime_is_null_time(period.end) != 0 ? After(start, period.duration)
                                                      : MomentOf(date, period.end).time());
  }
}

}  // namespace heartwatch::ical
