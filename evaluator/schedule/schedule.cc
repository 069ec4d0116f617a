#include "evaluator/schedule/schedule.h"

#include <fmt/core.h>

#include <mutex>

#include "evaluator/base/status.h"
#include "evaluator/schedule/cron.h"
#include "evaluator/schedule/cron_writer.h"
#include "evaluator/schedule/field_words.h"
#include "evaluator/schedule/on_calendar.h"
#include "evaluator/schedule/stretch.h"

namespace heartwatch {
namespace {

// A clock change affects no run that is further from it than this.
constexpr Duration kNearAChange = 24h;

constexpr Duration kLongestLookBack = 100 * 366 * 24h;

// The next run, unless a clock change is near enough for the schedulers to differ over it.
std::optional<Time> PlainNext(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  const Stretch stretch(after - kNearAChange, zone);
  const Time run = stretch.FromLocal(calendar.FirstFrom(stretch.ToLocal(after + 1ms)));
  const bool clear = (run == kNever ? after : run) < stretch.end() - kNearAChange;
  return clear ? std::optional(run) : std::nullopt;
}

// Marks a timetable that can never match, so that it costs no search.
absl::StatusOr<Timetable> Pruned(absl::StatusOr<Timetable> timetable) {
  if (timetable.ok() && !timetable->calendar.HasAnyDay()) timetable->calendar.months = 0;
  return timetable;
}

}  // namespace

struct Schedule::Line {
  std::string text;
  std::optional<absl::TimeZone> zone;
  std::vector<absl::StatusOr<Timetable>> timetables;  // By Scheduler; or one, for OnCalendar.

  [[nodiscard]] bool IsCron() const { return timetables.size() > 1; }
  [[nodiscard]] const absl::StatusOr<Timetable>& Of(Scheduler scheduler) const {
    return timetables[IsCron() ? static_cast<size_t>(scheduler) : 0];
  }

  [[nodiscard]] std::span<const absl::StatusOr<Timetable>> Readings(
      std::optional<Scheduler> scheduler) const {
    return scheduler && Of(*scheduler).ok() ? std::span(&Of(*scheduler), 1) : std::span(timetables);
  }

  [[nodiscard]] std::string InWords(std::optional<Scheduler> scheduler) const {
    std::vector<std::string> readings;
    for (const auto& timetable : Readings(scheduler)) {
      if (!timetable.ok()) continue;
      if (timetable->every) return "every " + FormatDuration(*timetable->every);
      const std::string words = FieldsInWords(timetable->calendar);
      if (timetable->calendar.months != 0 && !Contains(readings, words)) readings.push_back(words);
    }
    if (readings.empty()) return "never";
    return Join(readings, "; or, with another scheduler, ");
  }

  // The expression as it is written, if `runner` reads it as expected. Otherwise a translation.
  [[nodiscard]] std::optional<std::string> CronFor(Scheduler runner,
                                                   std::optional<Scheduler> scheduler) const {
    const auto readings = Readings(scheduler);
    const std::string written = zone ? text.substr(text.find(' ') + 1) : text;
    const bool takes = IsCron() && Of(runner).ok() &&
                       (runner == Scheduler::kKubernetes || IsPortableCron(written));
    for (const auto& timetable : readings) {
      if (takes && timetable.ok() && timetable->calendar == Of(runner)->calendar) return written;
    }
    for (const auto& timetable : readings) {
      if (!timetable.ok()) continue;
      return timetable->every ? WriteCron(*timetable->every, runner)
                              : WriteCron(timetable->calendar);
    }
    return std::nullopt;
  }

  [[nodiscard]] Upcoming After(Time after, std::optional<Scheduler> scheduler,
                               absl::TimeZone in) const {
    Upcoming all{kNever, kAtOnce};
    const TimeFields* settled = nullptr;  // Most expressions mean the same to all: search once.
    for (const auto& timetable : Readings(scheduler)) {
      if (!timetable.ok()) continue;
      if (timetable->every) {
        const Time run = std::chrono::floor<std::chrono::seconds>(after) + *timetable->every;
        return {run, run};
      }
      const TimeFields& calendar = timetable->calendar;
      if (calendar.months == 0 || (settled != nullptr && *settled == calendar)) continue;
      const std::optional<Time> plain =
          timetable->irregular ? std::nullopt : PlainNext(calendar, after, in);
      if (plain) settled = &calendar;
      const Upcoming own =
          plain ? Upcoming{*plain, *plain} : timetable->search(calendar, after, in);
      // A scheduler that would never run the job is not the one that runs it.
      if (own.possible == kNever) continue;
      all = {std::min(all.possible, own.possible), std::max(all.certain, own.certain)};
    }
    return all.possible == kNever ? Upcoming() : all;
  }
};

Schedule::Schedule(Line line) : lines_{std::make_shared<const Line>(std::move(line))} {}

// Cached, since a fleet has far fewer expressions than jobs, and a parsed one takes a kilobyte.
absl::StatusOr<Schedule> Schedule::FromCron(std::string_view expression) {
  constexpr size_t kMostRemembered = 4096;
  static std::mutex mutex;
  static StringMap<Schedule> parsed;
  const std::lock_guard lock(mutex);
  if (const auto known = parsed.find(expression); known != parsed.end()) return known->second;
  absl::StatusOr<Schedule> schedule = ParseCron(expression);
  if (parsed.size() == kMostRemembered) parsed.clear();
  if (schedule.ok() && expression.size() <= 200) parsed.emplace(expression, *schedule);
  return schedule;
}

absl::StatusOr<Schedule> Schedule::ParseCron(std::string_view expression) {
  Line line;
  expression = Trim(expression);
  if (expression.starts_with("CRON_TZ=") || expression.starts_with("TZ=")) {
    const std::string_view prefix = expression.substr(0, expression.find_first_of(" \t"));
    const absl::StatusOr<absl::TimeZone> zone =
        LoadZone(OneLine(Head(prefix.substr(prefix.find('=') + 1), 60)));
    if (!zone.ok()) return zone.status();
    line.zone = *zone;
    line.text = fmt::format("CRON_TZ={} ", zone->name());
    expression.remove_prefix(prefix.size());
  }
  const std::string text = NormalCron(expression);
  line.text += text;
  line.timetables = {DebianTimetable(text), Pruned(KubernetesTimetable(text)),
                     Pruned(SystemdTimetable(text))};
  if (std::ranges::none_of(line.timetables, [](const auto& read) { return read.ok(); })) {
    return line.Of(text.starts_with("@every ") ? Scheduler::kKubernetes : Scheduler::kDebian)
        .status();
  }
  return Schedule(std::move(line));
}

absl::StatusOr<Schedule> Schedule::FromOnCalendar(std::string_view expression) {
  const absl::StatusOr<CalendarEvent> event = ParseCalendarEvent(expression);
  if (!event.ok()) return event.status();
  return Schedule(Line{
      std::string(Trim(expression)), event->zone, {Pruned(SystemdTimetable(event->calendar))}});
}

void Schedule::Add(const Schedule& other) {
  lines_.insert(lines_.end(), other.lines_.begin(), other.lines_.end());
}

absl::Status Schedule::CheckFor(std::optional<Scheduler> scheduler) const {
  for (const auto& line : lines_) {
    const absl::Status& status = line->Of(scheduler.value_or(Scheduler::kDebian)).status();
    if (status.ok()) continue;
    if (scheduler) {
      return absl::InvalidArgumentError(
          fmt::format("{} (the scheduler is {})", Cause(status), Name(*scheduler)));
    }
    const absl::StatusOr<Timetable>& kubernetes = line->Of(Scheduler::kKubernetes);
    if (!kubernetes.ok() || (!kubernetes->every && kubernetes->calendar.months == 0)) return status;
  }
  return absl::OkStatus();
}

Schedule Schedule::RunBy(std::optional<Scheduler> scheduler, absl::TimeZone zone) const {
  Schedule bound = *this;
  bound.scheduler_ = scheduler;
  bound.zone_ = zone;
  return bound;
}

Upcoming Schedule::After(Time after) const {
  Upcoming first;
  if (after == kNever) return first;
  for (const auto& line : lines_) {
    const Upcoming own = line->After(after, scheduler_, line->zone.value_or(zone_));
    first = {std::min(first.possible, own.possible), std::min(first.certain, own.certain)};
  }
  return first;
}

std::optional<Time> Schedule::Latest(Time time) const {
  const auto counts_from_creation = [](const auto& line) {
    const absl::StatusOr<Timetable>& timetable = line->Of(Scheduler::kKubernetes);
    return timetable.ok() && timetable->every;
  };
  if (std::ranges::any_of(lines_, counts_from_creation)) return std::nullopt;

  // Cached: a report asks once for each open run, which is slow with several rare expressions.
  thread_local std::optional<Schedule> asked;
  thread_local Between last;
  if (lines_.size() == 1 || asked != *this || time < last.slot || time >= last.next) {
    last = SlotsAround(time);
    asked = *this;
  }
  return last.slot == kAtOnce ? std::nullopt : std::optional(last.slot);
}

// Schedulers only ever look forward. So this looks ever further back for a slot, and then bisects.
Schedule::Between Schedule::SlotsAround(Time time) const {
  Schedule recent = *this;  // The expressions that have a slot in the span.
  recent.lines_.clear();
  Between found{kNever, kNever};
  for (Duration back = 1min; recent.lines_.empty(); back *= 4) {
    if (back > 4 * kLongestLookBack) return {kAtOnce, found.next};
    found.next = kNever;
    for (const auto& line : lines_) {
      const Time from = time - std::min(back, kLongestLookBack);
      const Time own = line->After(from, scheduler_, line->zone.value_or(zone_)).possible;
      if (own <= time) recent.lines_.push_back(line);
      Time& earliest = own <= time ? found.slot : found.next;
      earliest = std::min(earliest, own);
    }
  }
  Time none_after = time;
  Time next = kNever;
  while ((next = recent.After(found.slot).possible) <= time) {
    found.slot = next;
    const Time middle = std::max(next, next + (none_after - next) / 2);
    const Time later = recent.After(middle).possible;
    later <= time ? found.slot = later : none_after = middle;
  }
  return {found.slot, std::min(found.next, next)};
}

bool Schedule::IsCron() const { return lines_.front()->IsCron(); }

absl::TimeZone Schedule::zone() const { return lines_.front()->zone.value_or(zone_); }

std::string Schedule::text() const {
  std::vector<std::string> texts;
  texts.reserve(lines_.size());
  for (const auto& line : lines_) texts.push_back(line->text);
  return Join(texts, "; ");
}

std::vector<CronLine> Schedule::CronFor(Scheduler runner) const {
  std::vector<CronLine> written;
  for (const auto& line : lines_) {
    std::optional<std::string> expression = line->CronFor(runner, scheduler_);
    const absl::TimeZone own = line->zone.value_or(zone_);
    // A crontab has only its machine's zone.
    if (!expression || (runner == Scheduler::kDebian && own != zone())) return {};
    written.push_back({*std::move(expression), own});
  }
  return written;
}

std::string Schedule::InWords() const {
  std::vector<std::string> texts;
  for (const auto& line : lines_) {
    const absl::TimeZone own = line->zone.value_or(zone_);
    texts.push_back(line->InWords(scheduler_) + (own == zone() ? "" : " (" + own.name() + ")"));
  }
  return Join(texts, "; and ");
}

}  // namespace heartwatch
