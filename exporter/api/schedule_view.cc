#include "exporter/api/schedule_view.h"

#include "evaluator/base/json_writer.h"
#include "evaluator/base/status.h"
#include "evaluator/config/declarations.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/learning/rhythm_description.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/schedule/cron_writer.h"
#include "exporter/api/handlers.h"
#include "exporter/api/service_operations.h"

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

// Without a zone, a run may come an hour sooner once the clocks have changed.
constexpr Duration kEarlyInUnknownZone = 75min;

Json SettingsOf(const learning::RhythmDescription& description, absl::TimeZone zone) {
  if (!description.interval &&
      (description.cron.empty() || description.cron.size() > kMostDeclaredExpressions))
    return {};
  Json settings{{"grace", FormatDuration(description.grace)}};
  if (description.interval) {
    settings["interval"] = FormatDuration(*description.interval);
    return settings;
  }
  settings["cron"] =
      description.cron.size() == 1 ? Json(description.cron[0]) : Json(description.cron);
  settings["timezone"] = zone.name();
  if (description.at_set_times) settings["early"] = FormatDuration(kEarlyInUnknownZone);
  return settings;
}

}  // namespace

Json LearnedSettings(const Agent& agent, absl::TimeZone zone, const Clock& clock) {
  return SettingsOf(DescribeRhythm(*agent.work->rhythm, {zone, clock.Ahead()}), zone);
}

Json CronLinesJson(const Settings& settings) {
  Json json = NewObject();
  for (const Scheduler runner : {Scheduler::kDebian, Scheduler::kKubernetes}) {
    Json& lines = json[std::string(Name(runner))] = Json::array();
    if (settings.timing != Timing::kGiven) continue;
    if (settings.schedule) {
      for (const auto& [expression, zone] : settings.schedule->CronFor(runner))
        lines.push_back({{"expression", expression}, {"timezone", zone.name()}});
    } else if (const std::optional<std::string> expression = WriteCron(settings.interval, runner)) {
      lines.push_back({{"expression", *expression}, {"timezone", nullptr}});
    }
  }
  return json;
}

void AppendSchedule(std::string& json, const Agent& agent, const Clock& clock, Time now) {
  const Settings& settings = *agent.settings;
  const std::optional<Schedule>& schedule = settings.schedule;
  const bool learns = settings.Learns();
  const absl::TimeZone zone = settings.ScheduleZone();
  Evidence evidence;
  AddHistory(agent, clock, evidence);
  const std::string history = WhatHistorySays(evidence, settings, Markup(Dialect::kPlain));
  const learning::RhythmDescription description =
      learns || !history.empty() ? DescribeRhythm(*agent.work->rhythm, LocaleOf(settings, clock))
                                 : learning::RhythmDescription();
  const Time next = clock.ToWall(learns ? agent.due : NextExpected(agent, now, clock));
  const bool has_zone = schedule || (learns && description.names_times);
  json += '{';
  AppendMember(json, "words", learns ? description.words : GivenInWords(settings));
  AppendMember(json, "learned", learns);
  AppendMember(json, "expression", UnlessEmpty(schedule ? schedule->text() : ""));
  AppendMember(json, "timezone", UnlessEmpty(has_zone ? zone.name() : ""));
  AppendMember(json, "nextRunAt", UnlessNever(next));
  AppendMember(json, "graceSeconds", agent.Grace());
  AppendMember(json, "explanation", UnlessEmpty(learns ? history : ""));
  AppendMember(json, "drift", UnlessEmpty(learns ? "" : history));
  AppendMember(json, "learnedSettings", SettingsOf(description, zone));
  json += '}';
}

Answer PreviewSchedule(Call& call) {
  const absl::Status known =
      call.CheckQuery({"cron", "on_calendar", "scheduler", "timezone", "except", "limit"});
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit(kRunsPreviewed) : known;
  const absl::StatusOr<Schedule> schedule = limit.ok() ? ReadPreviewed(call) : limit.status();
  if (!schedule.ok()) return schedule.status();
  std::vector<std::string> except;
  const std::string lines = Composed(call.request.Query("except").value_or(""));
  for (const std::string_view name : Split(lines, '\n')) {
    if (!name.empty()) AddMissing({std::string(name)}, except);
  }
  const absl::StatusOr<SharedSpans> days_off = operations::DaysOff(call, except, schedule->zone());
  if (!days_off.ok()) return days_off.status();
  Json runs = Json::array();
  for (Time run = schedule->Next(call.Wall());
       run != kNever && runs.size() < std::min(*limit, kMostRunsPreviewed);) {
    const Span off = FirstAfter(run, **days_off);
    if (!off.Has(run)) runs.push_back(FormatTime(run, schedule->zone()));
    run = schedule->Next(off.Has(run) ? off.ended - 1ms : run);
  }
  return JsonResponse(Dump({{"words", schedule->InWords()},
                            {"timezone", schedule->zone().name()},
                            {"nextRunsAt", std::move(runs)}}));
}

}  // namespace heartwatch
