#pragma once

#include <string>
#include <vector>

#include "evaluator/policy/learning/past.h"

// The slots of a job's week, as local times of the day.

namespace heartwatch::learning {

inline constexpr uint8_t kEveryDay = 0b1111111;

// A single run, or busy time, on some days of the week.
struct WeeklyTime {
  Duration from{};       // Since midnight.
  Duration length{};     // Up to the last run of busy time, which may be on a later day.
  Duration pace{};       // Zero for a single run.
  uint8_t weekdays = 0;  // The days on which it begins. Sunday is the lowest bit.

  [[nodiscard]] bool IsEndless() const {
    return weekdays == kEveryDay && length + 2 * pace >= kDay;
  }

  // Whether a cron expression can give exactly these runs.
  [[nodiscard]] bool FitsCron() const;
};

// In order of `from`. In its first week, a job is taken to do the same every day.
std::vector<WeeklyTime> WeeklyTimesOf(const Past& past, const Locale& locale);

// Such as "at about 06:00 and 22:00 on Monday to Friday".
std::string InWords(const std::vector<WeeklyTime>& times);

// Cron expressions for `times`, which must all pass FitsCron.
std::vector<std::string> CronOf(const std::vector<WeeklyTime>& times);

// The period that a person would have typed, given one that has been measured.
Duration RoundPeriod(Duration period);

// Such as "5 minutes", or "1h30m" if no one unit will do.
std::string InUnits(Duration length);

// Such as "every hour" or "every 5 minutes".
std::string Every(Duration period);

std::string TimeOfDay(Duration since_midnight);

}  // namespace heartwatch::learning
