#include "evaluator/policy/drift.h"

#include <fmt/core.h>

#include "evaluator/policy/learned.h"
#include "evaluator/policy/learning/rhythm_description.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

using HalfHours = std::chrono::duration<int64_t, std::ratio<1800>>;

constexpr Duration kSteady = 15min;
constexpr Duration kFastClock = 2min;

constexpr Duration kLongEnoughToTell = 2 * 24h;
constexpr int kGapsCompared = 8;

std::optional<Time> NearestSlot(const Schedule& schedule, Time time) {
  const std::optional<Time> before = schedule.Latest(time);
  if (!before) return std::nullopt;
  const Time after = schedule.After(time).possible;
  return after - time < time - *before ? after : *before;
}

std::optional<Duration> SteadyShift(const learning::RunTimes& times, const Settings& settings,
                                    const Clock& clock) {
  std::vector<Duration> offsets;
  for (size_t index = times.size(); settings.schedule && index-- > 0 && offsets.size() < 2;) {
    if (times.IsBusy(index)) continue;
    const Time wall = clock.ToWall(times.End(index));
    const std::optional<Time> slot = NearestSlot(*settings.schedule, wall);
    if (!slot) break;
    offsets.push_back(wall - *slot);
  }
  if (offsets.size() < 2 || std::chrono::abs(offsets[0] - offsets[1]) > kSteady)
    return std::nullopt;

  // Zones differ by whole or half hours. The rest is the job's own delay.
  const Duration shift = std::chrono::floor<HalfHours>(std::ranges::min(offsets) + kFastClock);
  const bool tolerated = offsets[0] >= -settings.early && offsets[0] < settings.Grace();
  if (tolerated || std::chrono::abs(shift) < 1h) return std::nullopt;
  return shift;
}

Duration ShortestGap(const Settings& settings, Time from) {
  if (!settings.schedule) return settings.interval;
  Duration shortest = Duration::max();
  Time slot = settings.schedule->Next(from);
  for (int gap = 0; gap < kGapsCompared && slot != kNever; ++gap) {
    const Time before = std::exchange(slot, settings.schedule->Next(slot));
    if (slot != kNever) shortest = std::min(shortest, slot - before);
  }
  return shortest;
}

// Whether the job's last week has a silence that is normal for it, but that its schedule pages for.
bool RestsWhenDue(const learning::RunTimes& times, const Settings& settings, const Clock& clock) {
  for (size_t index = times.size();
       index-- > 1 && times.Last() - times.End(index) < learning::kWeek;) {
    if (times.KindOf(index) < learning::Segment::Kind::kQuiet) continue;
    const Time ended = clock.ToWall(times.End(index));
    const Time began = ended - times.Spacing(index);
    const Time due = settings.schedule ? settings.schedule->Next(began + settings.early)
                                       : began + settings.interval;
    if (Plus(due, settings.Grace()) < ended) return true;
  }
  return false;
}

std::string WhatWouldFit(const learning::RhythmDescription& description) {
  if (description.interval)
    return fmt::format("interval: {}", FormatDuration(*description.interval));
  return description.cron.size() == 1 ? "cron: " + description.cron[0] : "interval: auto";
}

}  // namespace

Drift DriftOf(const Agent& agent, const Clock& clock) {
  const Settings& settings = *agent.settings;
  const learning::Rhythm& rhythm = *agent.work->rhythm;
  const learning::RunTimes& times = rhythm.times;
  if (settings.timing != Timing::kGiven || settings.MayIdle() || !agent.IsJob() || times.size() < 2)
    return {};
  if (const std::optional<Duration> shift = SteadyShift(times, settings, clock)) return {shift, ""};

  const Duration usual = rhythm.regularity.usual_gap;
  const Duration kept = settings.schedule ? usual : rhythm.regularity.longest_gap;
  const bool more_often = kept < ShortestGap(settings, clock.ToWall(times.Last())) / 5 * 3;
  if (!more_often && !RestsWhenDue(times, settings, clock)) return {};
  const learning::RhythmDescription description = DescribeRhythm(rhythm, LocaleOf(settings, clock));
  if (!description.regular || description.kept_for < std::max(kLongEnoughToTell, 2 * usual) - 2h)
    return {};
  return {std::nullopt,
          fmt::format("It is declared to run {}, and has run {}. What would fit is `{}`.",
                      GivenInWords(settings), description.account, WhatWouldFit(description))};
}

}  // namespace heartwatch
