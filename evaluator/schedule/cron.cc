#include "evaluator/schedule/cron.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

struct CronField {
  std::string_view name;
  uint64_t TimeFields::*bits;
  int first;
  int last;
  std::string_view words;  // Names for the values, from `first` on.
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kNicknames{{
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
}};

constexpr int kSunday = 7;

std::optional<int> ParseValue(const CronField& field, std::string_view text) {
  if (IsDigits(text)) {
    const int64_t value = ParseInteger(text).value_or(-1);
    if (value >= field.first && value <= field.last) return static_cast<int>(value);
  } else if (const size_t at = field.words.find(text); text.size() == 3 && at % 4 == 0) {
    return field.first + static_cast<int>(at / 4);
  }
  return std::nullopt;
}

absl::StatusOr<Progression> ParseRange(const CronField& field, std::string_view item) {
  const std::vector<std::string_view> stepped = Split(item, '/');
  const int64_t step = stepped.size() == 1 ? 1 : ParseInteger(stepped[1]).value_or(0);
  if (stepped.size() > 2 || step < 1 || step > 1000) {
    return absl::InvalidArgumentError("a step must be 1 to 1000");
  }
  std::optional<int> first = field.first;
  std::optional<int> last = field.last;
  const std::vector<std::string_view> range = Split(stepped[0], '-');
  if (stepped[0] != "*" && stepped[0] != "?") {
    first = ParseValue(field, range.front());
    if (range.size() > 1 || stepped.size() == 1) last = ParseValue(field, range.back());
  }
  if (range.size() > 2 || !first || !last) {
    return absl::InvalidArgumentError(fmt::format("expected {} to {}", field.first, field.last));
  }
  if (range.back() == "sun" && *first > *last && field.last == kSunday) last = kSunday;
  if (*first > *last) return absl::InvalidArgumentError("the range runs backwards");
  return Progression{*first, *last, step};
}

// Returns whether the item was one of L, LW, 5L and 1#2.
bool AddSpecialDay(const CronField& field, std::string_view item, TimeFields& calendar) {
  if (field.bits == &TimeFields::days) {
    if (item == "l") calendar.days_from_end = Bit(1);
    if (item == "lw") calendar.last_workday = true;
    return item == "l" || item == "lw";
  }
  if (field.bits != &TimeFields::weekdays) return false;
  const std::string_view name = item.substr(0, item.find_first_of("l#"));
  const std::string_view which = item.substr(name.size());
  const std::optional<int> weekday = ParseValue(field, name);
  if (weekday && which == "l") {
    calendar.last_weekdays |= Bit(*weekday % 7);
  } else if (weekday && which.size() == 2 && which >= "#1" && which <= "#5") {
    calendar.nth_weekdays |= Bit((which[1] - '1') * 7 + *weekday % 7);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string NormalCron(std::string_view expression) {
  std::string text = Join(SplitWords(Lower(Trim(expression))), " ");
  for (const auto& [nickname, meaning] : kNicknames) {
    if (text == nickname) text = meaning;
  }
  return text;
}

absl::StatusOr<CronFields> ParseCronFields(std::string_view expression, const CronSyntax& syntax) {
  if (expression == "@reboot") return absl::InvalidArgumentError("@reboot gives no time to expect");
  if (expression.starts_with("@every")) {
    return absl::InvalidArgumentError("@every is for the scheduler kubernetes only");
  }
  const std::array<CronField, 5> fields{{
      {"minute", &TimeFields::minutes, 0, 59, ""},
      {"hour", &TimeFields::hours, 0, 23, ""},
      {"day of month", &TimeFields::days, 1, 31, ""},
      {"month", &TimeFields::months, 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
      {"day of week", &TimeFields::weekdays, 0, syntax.last_weekday, "sun mon tue wed thu fri sat"},
  }};
  if (expression == "@weekly") expression = syntax.weekly;
  const std::vector<std::string> parts = SplitWords(expression);
  if (parts.size() != fields.size()) {
    return absl::InvalidArgumentError(fmt::format(
        "expected 5 fields (minute, hour, day of month, month, day of week) or a name such as "
        "@daily, found {}",
        parts.size()));
  }

  TimeFields calendar;
  for (size_t i = 0; i < fields.size(); ++i) {
    for (const std::string_view item : Split(parts[i], ',')) {
      if (syntax.special_days && AddSpecialDay(fields[i], item, calendar)) continue;
      const absl::StatusOr<Progression> range = ParseRange(fields[i], item);
      if (!range.ok()) {
        return Explained(fmt::format("{} '{}'", fields[i].name, OneLine(Head(item, 40))),
                         range.status());
      }
      calendar.*fields[i].bits |= range->Bits();
    }
  }
  calendar.weekdays = calendar.weekdays % Bit(kSunday) | calendar.weekdays >> kSunday;
  return CronFields{calendar, parts[0], parts[1], parts[2], parts[4]};
}

}  // namespace heartwatch
