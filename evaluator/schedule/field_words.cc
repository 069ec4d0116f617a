#include "evaluator/schedule/field_words.h"

#include <fmt/core.h>

#include <functional>

#include "evaluator/base/names.h"

namespace heartwatch {
namespace {

using Numbers = std::vector<int>;
using Phrases = std::vector<std::string>;

constexpr auto kWeekdayWords =
    Names("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday");
constexpr auto kMonthWords =
    Names("", "January", "February", "March", "April", "May", "June", "July", "August", "September",
          "October", "November", "December");
constexpr size_t kMostTimesListed = 6;
constexpr int64_t kMicrosecondsInASecond = 1'000'000;

Numbers BitsSet(uint64_t bits, int first, int last) {
  Numbers numbers;
  for (int number = first; number <= last; ++number) {
    if (HasBit(bits, number)) numbers.push_back(number);
  }
  return numbers;
}

// Three or more in a row become a range.
std::string WithRanges(const Numbers& numbers, const std::function<std::string(int)>& word) {
  Phrases items;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    if (last == first + 1) last = first;
    items.push_back(word(numbers[first]) + (last > first ? " to " + word(numbers[last]) : ""));
  }
  return WithAnd(items);
}

std::string Ordinal(int number) {
  const int last = number % 100 / 10 == 1 ? 0 : number % 10;
  return fmt::format("{}{}", number,
                     Names("th", "st", "nd", "rd")[last < 4 ? static_cast<size_t>(last) : 0]);
}

std::string WeekdayWord(int day) {
  return std::string(kWeekdayWords[static_cast<size_t>(day % 7)]);
}
std::string TimeWord(int hour, int minute) { return fmt::format("{:02}:{:02}", hour, minute); }

// The step between the numbers, if they divide `round` evenly from 0. Otherwise 0.
int StepRound(const Numbers& numbers, int round) {
  const int step = round / std::max(static_cast<int>(numbers.size()), 1);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != static_cast<int>(i) * step) return 0;
  }
  return step * std::ssize(numbers) == round ? step : 0;
}

std::string EveryWord(int step, std::string_view unit) {
  return step == 1 ? fmt::format("every {}", unit) : fmt::format("every {} {}s", step, unit);
}

// The bool is true for a list of times of day, and false for something that goes on all day.
std::pair<std::string, bool> TimesInWords(const TimeFields& calendar) {
  const Numbers hours = BitsSet(calendar.hours, 0, 23);
  const Numbers minutes = BitsSet(calendar.minutes, 0, 59);
  if (hours.size() * minutes.size() <= kMostTimesListed) {
    Phrases times;
    for (const int hour : hours) {
      for (const int minute : minutes) times.push_back(TimeWord(hour, minute));
    }
    return {"at " + WithAnd(times), true};
  }
  const int minute_step = minutes.size() > 1 ? StepRound(minutes, 60) : 0;
  const std::string past =
      WithRanges(minutes, [](int minute) { return fmt::format(":{:02}", minute); });
  const std::string at = minutes == Numbers{0} ? "" : " at " + past;
  const std::string hourly = minute_step > 0 ? EveryWord(minute_step, "minute") : "every hour" + at;
  if (hours.size() == 24) return {hourly, false};
  if (hours.back() - hours.front() + 1 == std::ssize(hours)) {
    return {fmt::format("{} from {} to {}", hourly, TimeWord(hours.front(), minutes.front()),
                        TimeWord(hours.back(), minutes.back())),
            false};
  }
  if (const int step = StepRound(hours, 24); step > 0 && minutes.size() == 1) {
    return {EveryWord(step, "hour") + at, false};
  }
  const std::string which = WithRanges(hours, [](int hour) { return fmt::format("{:02}", hour); });
  return {fmt::format("{} in the hours {}", minute_step > 0 ? hourly : "at " + past, which), false};
}

std::string SecondsInWords(const TimeFields& calendar) {
  const auto seconds = [](int64_t microseconds) {
    return static_cast<double>(microseconds) / kMicrosecondsInASecond;
  };
  if (calendar.microseconds == TimeFields().microseconds) return "";
  Phrases items;
  for (const auto& [first, last, step] : calendar.microseconds) {
    const int64_t final = last - (last - first) % step;
    items.push_back(first == final ? fmt::format("{}", seconds(first))
                                   : fmt::format("{} to {} in steps of {}", seconds(first),
                                                 seconds(final), seconds(step)));
  }
  return ", at second " + WithAnd(items) + ",";
}

// Each of these two is empty if it rules out no day.
std::string DatesInWords(const TimeFields& calendar) {
  const Numbers days = BitsSet(calendar.days, 1, 31);
  if (days.size() == 31) return "";
  Phrases items;
  if (!days.empty()) items.push_back("the " + WithRanges(days, Ordinal));
  if (const Numbers back = BitsSet(calendar.days_from_end, 1, 31); !back.empty()) {
    items.push_back(back == Numbers{1} ? "the last day"
                                       : "the " + WithRanges(back, Ordinal) + " day from the end");
  }
  if (calendar.last_workday) items.emplace_back("the last weekday");
  return WithAnd(items);
}

std::string WeekdaysInWords(const TimeFields& calendar) {
  const auto from_monday = [](uint64_t bits) {
    return BitsSet((bits & 127) | (bits & 1) << 7, 1, 7);
  };
  const Numbers days = from_monday(calendar.weekdays);
  if (days.size() == 7) return "";
  Phrases items;
  if (!days.empty()) items.push_back(WithRanges(days, WeekdayWord));
  for (int week = 0; week < 5; ++week) {
    for (const int day : from_monday(calendar.nth_weekdays >> 7 * week))
      items.push_back(fmt::format("the {} {}", Ordinal(week + 1), WeekdayWord(day)));
  }
  for (const int day : from_monday(calendar.last_weekdays))
    items.push_back("the last " + WeekdayWord(day));
  return WithAnd(items);
}

std::string DaysInWords(const TimeFields& calendar) {
  std::string dates = DatesInWords(calendar);
  std::string weekdays = WeekdaysInWords(calendar);
  if (calendar.either_day && (dates.empty() || weekdays.empty())) dates = weekdays = "";
  const Numbers numbers = BitsSet(calendar.months, 1, 12);
  const std::string months = numbers.size() == 12 ? "" : WithRanges(numbers, [](int month) {
    return std::string(kMonthWords[static_cast<size_t>(month)]);
  });
  const std::string in_months = months.empty() ? "" : " in " + months;
  if (dates.empty()) return (weekdays.empty() ? "" : " on " + weekdays) + in_months;
  std::string on = fmt::format(" on {} of {}", dates, months.empty() ? "the month" : months);
  if (weekdays.empty()) return on;
  return calendar.either_day
             ? fmt::format("{} and on {}{}", on, weekdays, in_months)
             : fmt::format("{} if that is {}", on, Replace(weekdays, " and ", " or "));
}

std::string YearsInWords(const TimeFields& calendar) {
  if (!calendar.years) return "";
  Numbers years;
  for (size_t i = 0; i < calendar.years->size(); ++i) {
    if ((*calendar.years)[i]) years.push_back(TimeFields::kFirstYear + static_cast<int>(i));
  }
  return " in " + WithRanges(years, [](int year) { return std::to_string(year); });
}

}  // namespace

std::string WithAnd(const Phrases& items) {
  if (items.size() < 2) return Join(items, "");
  return Join(std::span(items).first(items.size() - 1), ", ") + " and " + items.back();
}

std::string WeekdaysInWords(uint64_t weekdays) {
  TimeFields calendar;
  calendar.weekdays = weekdays;
  return WeekdaysInWords(calendar);
}

std::string FieldsInWords(const TimeFields& calendar) {
  const auto [times, listed] = TimesInWords(calendar);
  const std::string days = DaysInWords(calendar);
  const bool daily = listed && !days.starts_with(" on ");
  std::string words = times + SecondsInWords(calendar) + (daily ? " every day" : "") + days +
                      YearsInWords(calendar);
  if (words.ends_with(',')) words.pop_back();
  return words;
}

}  // namespace heartwatch
