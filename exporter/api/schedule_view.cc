#include "exporter/api/schedule_view.h"

#include "evaluator/base/status.h"
#include "evaluator/policy/schedule.h"
#include "exporter/api/handlers.h"

namespace heartwatch {
namespace {

constexpr size_t kRunsPreviewed = 5;
constexpr size_t kMostRunsPreviewed = 100;
constexpr size_t kMostLinesPreviewed = 100;

// One expression a line.
absl::StatusOr<Schedule> ReadLines(std::string_view text, bool cron) {
  std::optional<Schedule> all;
  const std::vector<std::string_view> lines = Split(Trim(text), '\n');
  if (lines.size() > kMostLinesPreviewed)
    return absl::InvalidArgumentError("expected 1 to 100 expressions");
  for (const std::string_view line : lines) {
    if (all && Trim(line).empty()) continue;
    absl::StatusOr<Schedule> one = cron ? Schedule::FromCron(line) : Schedule::FromOnCalendar(line);
    if (!one.ok()) return one;
    all ? all->Add(*one) : void(all = *std::move(one));
  }
  return *all;
}

absl::StatusOr<Schedule> ReadPreviewed(const Call& call) {
  const Request& request = call.request;
  const std::optional<std::string> cron = request.Query("cron");
  const std::optional<std::string> calendar = request.Query("on_calendar");
  if (cron.has_value() == calendar.has_value()) {
    return absl::InvalidArgumentError("expected either cron or on_calendar");
  }
  const std::string runner = request.Query("scheduler").value_or("");
  const std::optional<Scheduler> scheduler = ParseName<Scheduler>(runner);
  if (!scheduler && !runner.empty()) {
    return absl::InvalidArgumentError("scheduler: " + ExpectedNames<Scheduler>());
  }
  const absl::StatusOr<Schedule> read =
      ReadLines(cron ? *cron : calendar.value_or(""), cron.has_value());
  const absl::Status accepted = read.ok() ? read->CheckFor(scheduler) : read.status();
  if (!accepted.ok()) return Explained(cron ? "cron" : "on_calendar", accepted);
  const absl::StatusOr<absl::TimeZone> zone = call.Zone();
  if (!zone.ok()) return zone.status();
  return read->RunBy(scheduler, *zone);
}

}  // namespace

Json ScheduleJson(const Settings& settings, Time now) {
  const std::optional<Schedule>& schedule = settings.schedule;
  const Time next = NextExpected(settings, now);
  return {{"words", schedule ? schedule->InWords() : "every " + FormatDuration(settings.interval)},
          {"expression", schedule ? Json(schedule->text()) : Json()},
          {"timezone", schedule ? Json(schedule->zone().name()) : Json()},
          {"nextRunAt", next == kNever ? Json() : Json(FormatTime(next))},
          {"graceSeconds", Seconds(settings.Grace())}};
}

Answer PreviewSchedule(Call& call) {
  const absl::Status known =
      call.CheckQuery({"cron", "on_calendar", "scheduler", "timezone", "limit"});
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit(kRunsPreviewed) : known;
  const absl::StatusOr<Schedule> schedule = limit.ok() ? ReadPreviewed(call) : limit.status();
  if (!schedule.ok()) return schedule.status();
  Json runs = Json::array();
  for (Time run = schedule->Next(call.Wall());
       run != kNever && runs.size() < std::min(*limit, kMostRunsPreviewed);
       run = schedule->Next(run)) {
    runs.push_back(FormatTime(run, schedule->zone()));
  }
  return JsonResponse(Dump({{"words", schedule->InWords()},
                            {"timezone", schedule->zone().name()},
                            {"nextRunsAt", std::move(runs)}}));
}

}  // namespace heartwatch
