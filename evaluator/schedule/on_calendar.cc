#include "evaluator/schedule/on_calendar.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr int64_t kMicros = 1'000'000;
constexpr size_t kMostItems = 241;  // In one list, as in systemd.

struct EventField {
  std::string_view name;
  int64_t first;
  int64_t last;
  int64_t unit = 1;
};

constexpr EventField kYearField{"year", TimeFields::kFirstYear, TimeFields::kLastYear};
constexpr EventField kMonthField{"month", 1, 12};
constexpr EventField kDayField{"day", 1, 31};
constexpr EventField kDayFromEndField{"day from the end", 1, 28};
constexpr EventField kHourField{"hour", 0, 23};
constexpr EventField kMinuteField{"minute", 0, 59};
constexpr EventField kSecondField{"second", 0, 60 * kMicros - 1, kMicros};

constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kShorthands{{
    {"minutely", "*:*"},
    {"hourly", "*:00"},
    {"daily", "00:00"},
    {"weekly", "mon"},
    {"monthly", "*-01"},
    {"quarterly", "01/3-01"},
    {"semiannually semi-annually biannually bi-annually", "01/6-01"},
    {"yearly annually anually", "01-01"},
}};

constexpr std::array<std::string_view, 7> kWeekdayNames{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

std::optional<int64_t> ParseAmount(const EventField& field, std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, '.');
  if (parts.size() > (field.unit == 1 ? 1 : 2) || !std::ranges::all_of(parts, IsDigits)) return {};
  const double amount = ParseNumber(text).value_or(HUGE_VAL) * static_cast<double>(field.unit);
  if (amount > 1e12) return std::nullopt;
  return std::llround(amount);
}

std::optional<int64_t> ParseBound(const EventField& field, std::string_view text) {
  std::optional<int64_t> value = ParseAmount(field, text);
  if (value && &field == &kYearField && *value < 100) *value += *value < 70 ? 2000 : 1900;
  return value >= field.first && value <= field.last ? value : std::nullopt;
}

absl::StatusOr<Progression> ParseItem(const EventField& field, std::string_view item) {
  if (item.starts_with("*/")) {
    return absl::InvalidArgumentError(fmt::format("a step needs a start, as in {}/2", field.first));
  }
  const std::vector<std::string_view> stepped = Split(item, '/');
  const size_t dots = stepped[0].find("..");
  const bool ranged = dots != std::string_view::npos;
  const std::optional<int64_t> first = ParseBound(field, stepped[0].substr(0, dots));
  const std::optional<int64_t> last =
      ranged ? ParseBound(field, stepped[0].substr(dots + 2)) : first;
  if (!first || !last) {
    return absl::InvalidArgumentError(
        fmt::format("expected {} to {}", field.first, field.last / field.unit));
  }
  if (*first > *last) return absl::InvalidArgumentError("the range runs backwards");
  if (ranged && stepped.size() == 1 && field.unit > 1 && *last - *first < field.unit) {
    return absl::InvalidArgumentError("the range is shorter than a second");
  }
  if (stepped.size() == 1) return Progression{*first, *last, field.unit};

  const int64_t step = ParseAmount(field, stepped[1]).value_or(0);
  if (stepped.size() > 2 || step == 0) return absl::InvalidArgumentError("expected a step above 0");
  if (ranged) return Progression{*first, *last, step};
  // Days from the end count down, so that the steps still lead forward in time.
  const Progression open = &field == &kDayFromEndField
                               ? Progression{(*first - 1) % step + 1, *first, step}
                               : Progression{*first, field.last, step};
  if (open.first + step > open.last) return absl::InvalidArgumentError("the step is too long");
  return open;
}

// How far past the end of the field the nearest open-ended step lands. 0 if any item includes the
// field's last value.
int64_t Overshoot(const EventField& field, std::string_view text) {
  std::optional<int64_t> nearest;
  for (const std::string_view item : Split(text, ',')) {
    const auto [first, last, step] = ParseItem(field, item).value_or(Progression());
    const int64_t reached = last - (last - first) % step;
    if (reached == field.last) return 0;
    if (item.find('/') == std::string_view::npos || item.find("..") != std::string_view::npos)
      continue;
    nearest = std::min(nearest.value_or(INT64_MAX), reached + step - field.last - 1);
  }
  return nearest.value_or(0);
}

// Keeps the first error, so that the grammar reads straight through.
class EventReader {
 public:
  absl::StatusOr<TimeFields> Read(std::span<const std::string> words) {
    const auto take = [&](bool present, std::string_view otherwise) {
      return present ? std::exchange(words, words.subspan(1)).front() : std::string(otherwise);
    };
    ReadWeekdays(take(absl::ascii_isalpha(static_cast<unsigned char>(words[0][0])), "mon..sun"));
    ReadDate(take(!words.empty() && words[0].find(':') == std::string::npos, "*-*"));
    ReadTime(take(!words.empty(), "0:0"));
    if (!words.empty()) Refuse("word", words[0], "expected [weekdays] [date] [time] [zone]");
    if (!status_.ok()) return status_;
    return calendar_;
  }

 private:
  void Refuse(std::string_view what, std::string_view text, std::string_view cause) {
    status_.Update(absl::InvalidArgumentError(
        fmt::format("{} '{}': {}", what, OneLine(Head(text, 40)), cause)));
  }

  std::vector<Progression> List(const EventField& field, std::string_view text) {
    if (text == "*") return {{field.first, field.last, field.unit}};
    std::vector<Progression> list;
    for (const std::string_view item : Split(text, ',')) {
      const absl::StatusOr<Progression> values = ParseItem(field, item);
      values.ok() ? list.push_back(*values) : Refuse(field.name, item, Cause(values.status()));
    }
    if (list.size() > kMostItems) Refuse(field.name, text, "the list is too long");
    return list;
  }

  uint64_t Bits(const EventField& field, std::string_view text) {
    uint64_t bits = 0;
    for (const Progression& values : List(field, text)) bits |= values.Bits();
    return bits;
  }

  // Monday is 1.
  int64_t Weekday(std::string_view text) {
    const auto* const name = std::ranges::find_if(kWeekdayNames, [&](std::string_view full) {
      return text == full || text == full.substr(0, 3);
    });
    if (name == kWeekdayNames.end())
      Refuse("weekday", text, "expected Mon to Sun, or a word such as daily");
    return name - kWeekdayNames.begin() + 1;
  }

  void ReadWeekdays(std::string_view text) {
    if (text.ends_with(',')) text.remove_suffix(1);
    for (const std::string_view item : Split(text, ',')) {
      const std::string dashed = Replace(item, "..", "-");
      const std::vector<std::string_view> range = Split(dashed, '-');
      const int64_t first = Weekday(range.front());
      const int64_t last = Weekday(range.back());
      if (range.size() > 2 || first > last)
        Refuse("weekdays", item, "a range runs from Mon to Sun");
      for (int64_t day = first; day <= last; ++day) calendar_.weekdays |= Bit(day % 7);
    }
  }

  void ReadDate(std::string_view text) {
    const size_t before_day = text.find_last_of("-~");
    const std::vector<std::string_view> parts = Split(text.substr(0, before_day), '-');
    if (before_day == std::string_view::npos || parts.size() > 2) {
      return Refuse("date", text, "expected [year-]month-day");
    }
    if (parts.size() == 2 && parts[0] != "*") ReadYears(parts[0]);
    calendar_.months = Bits(kMonthField, parts.back());
    const std::string_view day = text.substr(before_day + 1);
    if (text[before_day] == '~' && day != "*") {
      calendar_.days_from_end = Bits(kDayFromEndField, day);
    } else {
      calendar_.days = Bits(kDayField, day);
      calendar_.overshoots[0] = Overshoot(kDayField, day) * 24h;
    }
  }

  void ReadYears(std::string_view text) {
    auto& years = calendar_.years.emplace();
    for (const auto& [first, last, step] : List(kYearField, text)) {
      for (int64_t year = first; year <= last; year += step) {
        years.set(static_cast<size_t>(year - TimeFields::kFirstYear));
      }
    }
  }

  void ReadTime(std::string_view text) {
    const std::vector<std::string_view> parts = Split(text, ':');
    if (parts.size() < 2 || parts.size() > 3) {
      return Refuse("time", text, "expected hour:minute[:second], or an IANA time zone");
    }
    calendar_.hours = Bits(kHourField, parts[0]);
    calendar_.minutes = Bits(kMinuteField, parts[1]);
    calendar_.overshoots[1] = Overshoot(kHourField, parts[0]) * 1h;
    calendar_.overshoots[2] = Overshoot(kMinuteField, parts[1]) * 1min;
    if (parts.size() == 2) return;
    calendar_.microseconds = List(kSecondField, parts[2]);
    calendar_.overshoots[3] = std::chrono::floor<Duration>(Overshoot(kSecondField, parts[2]) * 1us);
  }

  TimeFields calendar_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<CalendarEvent> ParseCalendarEvent(std::string_view expression) {
  std::vector<std::string> words = SplitWords(std::string(Trim(expression)));
  if (words.empty()) return absl::InvalidArgumentError("expected an event such as 'Mon 03:00'");

  std::optional<absl::TimeZone> zone;
  if (words.size() > 1 && absl::ascii_isalpha(static_cast<unsigned char>(words.back()[0]))) {
    const absl::StatusOr<absl::TimeZone> named = LoadZone(OneLine(Head(words.back(), 60)));
    if (!named.ok()) return named.status();
    zone = *named;
    words.pop_back();
  }
  std::string text = Lower(Join(words, " "));
  for (const auto& [names, meaning] : kShorthands) {
    if (Contains(Split(names, ' '), text)) text = meaning;
  }
  if (text.starts_with('@') && IsDigits(text.substr(1))) {
    zone = absl::UTCTimeZone();
    const std::optional<int64_t> seconds = ParseInteger(text.substr(1));
    if (seconds)
      text = absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(*seconds), *zone);
  }
  const absl::StatusOr<TimeFields> calendar = EventReader().Read(SplitWords(text));
  if (!calendar.ok()) return calendar.status();
  return CalendarEvent{*calendar, zone};
}

}  // namespace heartwatch
