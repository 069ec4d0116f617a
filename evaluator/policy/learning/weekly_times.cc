#include "evaluator/policy/learning/weekly_times.h"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "evaluator/schedule/field_words.h"

namespace heartwatch::learning {
namespace {

constexpr size_t kMostPhrases = 6;

// The slots of the next `cycle`, each with `from` counted from a Sunday's midnight.
std::vector<WeeklyTime> SlotsAhead(const Past& past, Duration cycle, const Locale& locale) {
  constexpr Duration kSundayToEpoch = 4 * kDay;
  const Time last = past.times().Last();
  const Duration offset =
      locale.ahead + locale.zone.At(ToAbsl(last + locale.ahead)).offset * 1s + kSundayToEpoch;
  const auto carries_on = [](const WeeklyTime& before, const WeeklyTime& next, Duration later) {
    return next.pace > 0s && IsSamePace(before.pace, next.pace) &&
           next.from + later <= before.from + before.length + 2 * next.pace;
  };
  std::vector<WeeklyTime> slots;
  for (Time time = last; time < last + cycle;) {
    const std::optional<ClockSlot> slot = NextSlot(past, {time}, kWeek);
    if (!slot || slot->at > last + cycle + slot->tolerance + slot->spacing / 8) break;
    time = std::max(slot->at, slot->busy_until);
    const WeeklyTime next{slot->at.time_since_epoch() + offset, time - slot->at,
                          slot->busy ? RoundPeriod(slot->spacing) : 0s};
    if (!slots.empty() && carries_on(slots.back(), next, 0s)) {
      slots.back().length = next.from + next.length - slots.back().from;
    } else {
      slots.push_back(next);
    }
  }
  // If the first and last slots are the same busy time, a cycle apart, join them.
  if (slots.size() > 1 && carries_on(slots.back(), slots.front(), cycle)) {
    slots.back().length = slots.front().from + slots.front().length + cycle - slots.back().from;
    slots.erase(slots.begin());
  }
  return slots;
}

std::string OnDays(uint8_t weekdays) {
  return weekdays == kEveryDay ? "" : " on " + WeekdaysInWords(weekdays);
}

std::string BusyInWords(const WeeklyTime& time) {
  const Duration until = time.from + time.length;
  const std::string every = "about " + Every(time.pace);
  if (time.length < kDay || !std::has_single_bit(time.weekdays)) {
    return fmt::format("{} from {} to {}{}", every, TimeOfDay(time.from), TimeOfDay(until),
                       OnDays(time.weekdays));
  }
  const int64_t last_day = (std::countr_zero(time.weekdays) + until / kDay) % 7;
  return fmt::format("{} from {} {} to {} {}", every, WeekdaysInWords(time.weekdays),
                     TimeOfDay(time.from), WeekdaysInWords(Bit(last_day)), TimeOfDay(until));
}

// Such as "1-5" or "0,6".
std::string FieldOf(uint64_t bits, int values) {
  if (std::popcount(bits) == values) return "*";
  std::vector<std::string> ranges;
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    const int count = std::countr_one(bits >> first);
    ranges.push_back(count == 1 ? std::to_string(first)
                                : fmt::format("{}-{}", first, first + count - 1));
    bits &= ~uint64_t{0} << (first + count);
  }
  return Join(ranges, ",");
}

std::string MinutesOf(const WeeklyTime& time) {
  const int64_t minute = time.from / 1min % 60;
  const int64_t step = time.pace / 1min;
  if (step == 0 || step >= 60) return std::to_string(minute);
  const std::string range = minute % step == 0 ? "*" : fmt::format("{}-59", minute % step);
  return step == 1 ? range : fmt::format("{}/{}", range, step);
}

}  // namespace

bool WeeklyTime::FitsCron() const {
  if (pace == 0s) return true;
  const bool even = pace % 1min == 0s && (pace < 1h ? 1h % pace : pace % 1h) == 0s;
  return even && from % 1h < std::max<Duration>(pace, 2min) &&
         (from + length) % 1h + 3 * pace / 2 >= 1h;
}

std::vector<WeeklyTime> WeeklyTimesOf(const Past& past, const Locale& locale) {
  const Duration cycle = past.SpansWeek() ? kWeek : kDay;
  std::vector<WeeklyTime> times;
  for (WeeklyTime slot : SlotsAhead(past, cycle, locale)) {
    const bool every_day = cycle == kDay || slot.length + 2 * slot.pace >= cycle;
    slot.weekdays = every_day ? kEveryDay : static_cast<uint8_t>(Bit(slot.from / kDay % 7));
    slot.from %= kDay;
    const Duration tolerance = std::max<Duration>(3 * past.regularity.jitter + 2min,
                                                  slot.pace > 0s ? slot.pace / 2 : Duration(70min));
    const auto same = std::ranges::find_if(times, [&](const WeeklyTime& other) {
      return IsSamePace(slot.pace, other.pace) &&
             std::chrono::abs(slot.from - other.from) <= tolerance &&
             std::chrono::abs(slot.length - other.length) <= std::max(tolerance, slot.pace);
    });
    if (same == times.end()) {
      times.push_back(slot);
      continue;
    }
    *same = {std::min(same->from, slot.from), std::max(same->length, slot.length), same->pace,
             static_cast<uint8_t>(same->weekdays | slot.weekdays)};
  }
  std::ranges::stable_sort(times, {}, &WeeklyTime::from);
  return times;
}

std::string InWords(const std::vector<WeeklyTime>& times) {
  std::vector<std::string> phrases;
  std::map<uint8_t, std::vector<std::string>, std::greater<>> single_runs;
  for (const WeeklyTime& time : times) {
    time.pace > 0s ? phrases.push_back(BusyInWords(time))
                   : single_runs[time.weekdays].push_back(TimeOfDay(time.from));
  }
  for (const auto& [weekdays, at] : single_runs) {
    phrases.push_back(fmt::format("at about {}{}", WithAnd(at),
                                  weekdays == kEveryDay ? " every day" : OnDays(weekdays)));
  }
  if (phrases.size() > kMostPhrases) {
    phrases.resize(kMostPhrases);
    phrases.back() = "at other times";
  }
  return Join(phrases, "; and ");
}

std::vector<std::string> CronOf(const std::vector<WeeklyTime>& times) {
  std::map<std::string, std::array<uint64_t, 7>>
      hours;  // By the minute field, and then the weekday.
  for (const WeeklyTime& time : times) {
    std::array<uint64_t, 7>& days = hours[MinutesOf(time)];
    const Duration step = std::max<Duration>(time.pace, 1h);
    const Duration first = time.pace < 1h ? time.from - time.from % 1h : time.from;
    const Duration last = time.from + time.length + (time.pace < 1h ? 0s : time.pace / 2);
    for (int64_t weekday = 0; weekday < 7; ++weekday) {
      for (Duration at = first; HasBit(time.weekdays, weekday) && at <= last; at += step)
        days[static_cast<size_t>((weekday + at / kDay) % 7)] |= Bit(at / 1h % 24);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [minutes, days] : hours) {
    std::map<uint64_t, uint64_t> weekdays;  // By their hours.
    for (size_t day = 0; day < days.size(); ++day) weekdays[days[day]] |= uint64_t{1} << day;
    weekdays.erase(0);
    for (const auto& [own, on] : weekdays)
      lines.push_back(fmt::format("{} {} * * {}", minutes, FieldOf(own, 24), FieldOf(on, 7)));
  }
  return lines;
}

std::string InUnits(Duration length) {
  constexpr std::array<std::pair<Duration, std::string_view>, 4> kUnits{
      {{kDay, "day"}, {1h, "hour"}, {1min, "minute"}, {1s, "second"}}};
  for (const auto& [unit, name] : kUnits) {
    if (length % unit == 0s && (length / unit < 100 || unit == kDay))
      return Counted(length / unit, name);
  }
  return FormatDuration(length);
}

std::string Every(Duration period) {
  const std::string length = InUnits(period);
  return "every " + (length.starts_with("1 ") ? length.substr(2) : length);
}

std::string TimeOfDay(Duration since_midnight) {
  return fmt::format("{:02}:{:02}", since_midnight / 1h % 24, since_midnight / 1min % 60);
}

// Rounds down more readily than up, since jitter only ever lengthens the longest gap.
Duration RoundPeriod(Duration period) {
  for (const Duration usual :
       std::initializer_list<Duration>{1min, 2min, 5min, 10min, 15min, 20min, 30min, 1h}) {
    if (20 * period >= 19 * usual && 6 * period < 7 * usual) return usual;
  }
  const Duration unit = period >= 2 * kDay ? Duration(1h)
                        : period >= 2h     ? Duration(5min)
                        : period >= 1min   ? Duration(1min)
                                           : Duration(1s);
  return std::max((period + unit / 2) / unit * unit, unit);
}

}  // namespace heartwatch::learning
