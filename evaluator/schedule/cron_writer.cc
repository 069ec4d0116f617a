#include "evaluator/schedule/cron_writer.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "evaluator/schedule/cron.h"

namespace heartwatch {
namespace {

// A day field gets no step, since `*/2` changes how the two day fields combine.
std::string WriteField(uint64_t bits, int first, int last, bool may_step) {
  for (int step = 1; step <= (may_step ? (last - first + 1) / 3 : 1); ++step) {
    if (bits == Progression{first, last, step}.Bits())
      return step == 1 ? "*" : fmt::format("*/{}", step);
  }
  std::vector<std::string> ranges;
  for (int value = first; value <= last; ++value) {
    if (!HasBit(bits, value)) continue;
    const int start = value;
    while (value < last && HasBit(bits, value + 1)) ++value;
    ranges.push_back(start == value ? std::to_string(start) : fmt::format("{}-{}", start, value));
  }
  return Join(ranges, ",");
}

}  // namespace

std::optional<std::string> WriteCron(const TimeFields& calendar) {
  const bool special = calendar.days_from_end != 0 || calendar.last_workday ||
                       calendar.last_weekdays != 0 || calendar.nth_weekdays != 0;
  const bool on_the_minute = std::ranges::all_of(
      calendar.microseconds, [](const Progression& one) { return one.last == 0; });
  if (special || !on_the_minute || calendar.years || calendar.months == 0) return std::nullopt;
  std::string day = WriteField(calendar.days, 1, 31, false);
  std::string weekday = WriteField(calendar.weekdays, 0, 6, false);
  if (calendar.either_day) {
    if (day == "*" || weekday == "*") day = weekday = "*";
  } else if (day != "*" && weekday != "*") {
    return std::nullopt;
  }
  return fmt::format("{} {} {} {} {}", WriteField(calendar.minutes, 0, 59, true),
                     WriteField(calendar.hours, 0, 23, true), day,
                     WriteField(calendar.months, 1, 12, false), weekday);
}

std::optional<std::string> WriteCron(Duration interval, Scheduler runner) {
  const auto divides = [&](Duration whole, Duration unit) {
    return interval >= unit && interval % unit == 0s && whole % interval == 0s;
  };
  const auto every = [&](Duration unit) {
    return interval == unit ? "*" : fmt::format("*/{}", interval / unit);
  };
  if (interval == 7 * 24h) return "0 0 * * 0";
  if (interval == 24h) return "0 0 * * *";
  if (divides(24h, 1h)) return fmt::format("0 {} * * *", every(1h));
  if (divides(1h, 1min)) return every(1min) + " * * * *";
  if (runner != Scheduler::kKubernetes || interval < 1s) return std::nullopt;
  if (interval % 1h == 0s) return fmt::format("@every {}h", interval / 1h);
  if (interval % 1min == 0s) return fmt::format("@every {}m", interval / 1min);
  return fmt::format("@every {}s", interval / 1s);
}

bool IsPortableCron(std::string_view expression) {
  if (!ParseCronFields(expression, {.special_days = false}).ok()) return false;
  const std::string items = Replace(expression, " ", ",");
  return std::ranges::none_of(Split(items, ','), [](std::string_view item) {
    const bool open_step = Contains(item, '/') && !item.starts_with('*') && !Contains(item, '-');
    return open_step || item.starts_with('?') || item.ends_with("-sun");
  });
}

}  // namespace heartwatch
