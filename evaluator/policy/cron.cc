#include "evaluator/policy/cron.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <vector>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

struct Field {
  std::string_view name;
  int first;
  int last;
  std::string_view words;  // Names for the values, from `first` on.
};

constexpr std::array<Field, 5> kFields{{
    {"minute", 0, 59, ""},
    {"hour", 0, 23, ""},
    {"day of month", 1, 31, ""},
    {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {"day of week", 0, 7, "sun mon tue wed thu fri sat"},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kNicknames{{
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
}};

constexpr int kSunday = 7;

// Daylight saving can swallow every run of a wildcard such as `* 2 8-14 3 */7`.
constexpr absl::Duration kSearchLimit = absl::Hours(24 * 366 * 60);

bool Has(uint64_t bits, int value) { return (bits >> value & 1) != 0; }

// The first value in `bits` from `value` on, or 64.
int FirstFrom(uint64_t bits, int value) { return std::countr_zero(bits >> value << value); }

std::optional<int> ParseValue(const Field& field, std::string_view text) {
  if (IsDigits(text)) {
    const int64_t value = ParseInteger(text).value_or(-1);
    if (value >= field.first && value <= field.last) return static_cast<int>(value);
  } else if (const size_t at = field.words.find(text); text.size() == 3 && at % 4 == 0) {
    return field.first + static_cast<int>(at / 4);
  }
  return std::nullopt;
}

absl::StatusOr<uint64_t> ParseField(const Field& field, std::string_view text) {
  uint64_t bits = 0;
  for (const std::string_view item : Split(text, ',')) {
    const auto refuse = [&](std::string_view cause) {
      return absl::InvalidArgumentError(
          fmt::format("{} '{}': {}", field.name, OneLine(Head(item, 40)), cause));
    };
    const std::vector<std::string_view> stepped = Split(item, '/');
    const int64_t step = stepped.size() == 1 ? 1 : ParseInteger(stepped[1]).value_or(0);
    if (stepped.size() > 2 || step < 1 || step > 1000) return refuse("a step must be 1 to 1000");

    std::optional<int> first = field.first;
    std::optional<int> last = field.last;
    const std::vector<std::string_view> range = Split(stepped[0], '-');
    if (stepped[0] != "*") {
      first = ParseValue(field, range.front());
      if (range.size() > 1 || stepped.size() == 1) last = ParseValue(field, range.back());
    }
    if (range.size() > 2 || !first || !last) {
      return refuse(fmt::format("expected {} to {}", field.first, field.last));
    }
    if (range.back() == "sun" && *first > *last) last = kSunday;
    if (*first > *last) return refuse("the range runs backwards");
    for (int64_t value = *first; value <= *last; value += step) bits |= uint64_t{1} << value;
  }
  return bits;
}

bool AnyMonthHasDay(uint64_t months, int day) {
  constexpr int kLeapYear = 2000;
  for (int month = 1; month <= 12; ++month) {
    if (Has(months, month) && absl::CivilDay(kLeapYear, month, day).day() == day) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<Cron> Cron::Parse(std::string_view expression) {
  std::string text = Lower(Trim(expression));
  for (const auto& [nickname, meaning] : kNicknames) {
    if (text == nickname) text = meaning;
  }
  if (text == "@reboot") return absl::InvalidArgumentError("@reboot gives no time to expect");
  const std::vector<std::string> parts =
      absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (parts.size() != kFields.size()) {
    return absl::InvalidArgumentError(fmt::format(
        "expected 5 fields (minute, hour, day of month, month, day of week) or a name such as "
        "@daily, found {}",
        parts.size()));
  }

  Cron cron;
  cron.text_ = Join(parts, " ");
  const std::array targets{&cron.minutes_, &cron.hours_, &cron.days_, &cron.months_,
                           &cron.weekdays_};
  for (size_t i = 0; i < kFields.size(); ++i) {
    const absl::StatusOr<uint64_t> bits = ParseField(kFields[i], parts[i]);
    if (!bits.ok()) return bits.status();
    *targets[i] = *bits;
  }
  if (Has(cron.weekdays_, 0)) cron.weekdays_ |= 1U << kSunday;
  cron.fixed_time_ = !parts[0].starts_with('*') && !parts[1].starts_with('*');
  cron.both_day_fields_ = parts[2].starts_with('*') || parts[4].starts_with('*');
  if (cron.both_day_fields_ && !AnyMonthHasDay(cron.months_, FirstFrom(cron.days_, 1))) {
    return absl::InvalidArgumentError(
        "day of month: the expression can never match, as no month in it has that day");
  }
  return cron;
}

bool Cron::MatchesDay(absl::CivilDay day) const {
  const bool by_date = Has(days_, day.day());
  const bool by_weekday = Has(weekdays_, static_cast<int>(absl::GetWeekday(day)) + 1);
  return both_day_fields_ ? by_date && by_weekday : by_date || by_weekday;
}

absl::CivilMinute Cron::FirstMatchFrom(absl::CivilMinute from) const {
  while (true) {
    const absl::CivilDay day(from);
    const int hour = FirstFrom(hours_, from.hour());
    const int minute = FirstFrom(minutes_, hour == from.hour() ? from.minute() : 0);
    if (!Has(months_, day.month())) {
      from = absl::CivilMonth(day) + 1;
    } else if (hour > 23 || !MatchesDay(day)) {
      from = day + 1;
    } else if (minute > 59) {
      from = absl::CivilHour(from) + 1;
    } else {
      return absl::CivilMinute(absl::CivilHour(day) + hour) + minute;
    }
  }
}

// Searches one stretch of constant UTC offset at a time.
Time Cron::Next(Time after, absl::TimeZone zone) const {
  absl::Time start = ToAbsl(std::chrono::floor<std::chrono::seconds>(after));
  const absl::Time limit = start + kSearchLimit;
  absl::CivilSecond local = zone.At(start).cs;
  absl::CivilMinute from = absl::CivilMinute(local) + 1;
  while (start < limit) {
    const absl::CivilMinute match = FirstMatchFrom(from);
    absl::TimeZone::CivilTransition change;
    if (zone.NextTransition(start, &change) && match >= change.from) {
      start += absl::Seconds(change.from - local);
      if (fixed_time_ && match < change.to) return FromAbsl(start);  // Skipped: runs afterwards.
      local = change.to;
      from = absl::CivilMinute(local + 59);
      continue;
    }
    const absl::Time run = start + absl::Seconds(absl::CivilSecond(match) - local);
    const bool second_pass = fixed_time_ && zone.At(match).pre != run;
    if (!second_pass) return FromAbsl(run);
    from = match + 1;
  }
  return FromAbsl(limit);
}

}  // namespace heartwatch
