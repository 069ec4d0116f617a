#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/schedule/timetable.h"

namespace heartwatch {

enum class Scheduler : uint8_t { kDebian, kKubernetes, kSystemd };
constexpr auto NamesOf(Scheduler) { return Names("debian", "kubernetes", "systemd"); }

struct CronLine {
  std::string expression;
  absl::TimeZone zone;
};

// When a job is started: one or more expressions, who runs them, and in which zone. It is cheap to
// copy. All times are wall times.
//
// Until it is told its scheduler, it allows for each one that accepts the expression.
class Schedule {
 public:
  // Refused if no scheduler accepts it. An error names the field at fault.
  static absl::StatusOr<Schedule> FromCron(std::string_view expression);

  // Always run by systemd.
  static absl::StatusOr<Schedule> FromOnCalendar(std::string_view expression);

  // Adds the runs of `other`.
  void Add(const Schedule& other);

  // Why `scheduler` would refuse the schedule. With no scheduler, an expression that can never
  // match is refused as a mistake.
  [[nodiscard]] absl::Status CheckFor(std::optional<Scheduler> scheduler) const;

  // `zone` is for the expressions that name none. An expression that `scheduler` refuses is read as
  // if there were no scheduler.
  [[nodiscard]] Schedule RunBy(std::optional<Scheduler> scheduler, absl::TimeZone zone) const;

  // The first run strictly later than `after`.
  [[nodiscard]] Upcoming After(Time after) const;

  // The slot by which every scheduler has started a run after `after`, or kNever.
  [[nodiscard]] Time Next(Time after) const { return After(after).certain; }

  // The latest slot at or before `time` that any scheduler could have started. `@every` has none,
  // as it counts from a moment that only Kubernetes knows.
  [[nodiscard]] std::optional<Time> Latest(Time time) const;

  [[nodiscard]] bool IsCron() const;
  [[nodiscard]] absl::TimeZone zone() const;  // The zone of the first expression.
  [[nodiscard]] std::string text() const;

  // Such as "at 02:30 on Monday to Friday". A zone is named only where it is not zone().
  [[nodiscard]] std::string InWords() const;

  // The cron lines that make `runner` start these runs. Empty if it cannot start them all.
  [[nodiscard]] std::vector<CronLine> CronFor(Scheduler runner) const;

  // Whether they share their expressions, and are run alike.
  bool operator==(const Schedule&) const = default;

 private:
  struct Line;

  // Two slots with none between them.
  struct Between {
    Time slot;  // kAtOnce if there is none.
    Time next;
  };

  [[nodiscard]] Between SlotsAround(Time time) const;

  explicit Schedule(Line line);
  static absl::StatusOr<Schedule> ParseCron(std::string_view expression);

  std::vector<std::shared_ptr<const Line>> lines_;
  std::optional<Scheduler> scheduler_;
  absl::TimeZone zone_;
};

}  // namespace heartwatch
