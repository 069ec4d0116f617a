// Timers and the services that they start, as systemd.timer(5) and systemd.service(5) describe
// them.

#include <fmt/format.h>

#include "evaluator/base/status.h"
#include "evaluator/schedule/schedule.h"
#include "exporter/import/command.h"
#include "exporter/import/kinds.h"
#include "exporter/import/unit_files.h"
#include "exporter/ingest/exit_status.h"

namespace heartwatch {
namespace {

constexpr auto kRepeatingKeys = Names("Timer.OnUnitActiveSec", "Timer.OnUnitInactiveSec");
constexpr auto kOnceKeys = Names("Timer.OnBootSec", "Timer.OnStartupSec", "Timer.OnActiveSec");

std::string StemOf(const std::string& unit) { return unit.substr(0, unit.rfind('.')); }

std::string WithSpecifiers(std::string_view value, const std::string& unit) {
  const std::string stem = StemOf(unit);
  return Replace(Replace(Replace(value, "%i", InstanceOf(unit)), "%N", stem), "%p",
                 stem.substr(0, stem.find('@')));
}

struct Triggers {
  std::vector<std::string> calendars;
  Duration every = kEndlessSpan;  // The shortest of each kind.
  Duration once = kEndlessSpan;
  std::set<std::string> faults;
};

Triggers ReadTriggers(const SystemdUnit& timer, const std::string& name) {
  Triggers triggers;
  for (const auto& [key, written] : timer.assignments()) {
    const bool repeats = Contains(kRepeatingKeys, key);
    const bool calendar = key == "Timer.OnCalendar";
    if (!repeats && !calendar && !Contains(kOnceKeys, key)) continue;
    const std::string value = WithSpecifiers(written, name);
    if (value.empty()) {
      triggers = {};  // An empty one resets those of every kind.
    } else if (calendar) {
      const absl::Status status = Schedule::FromOnCalendar(value).status();
      if (status.ok()) triggers.calendars.push_back(value);
      if (!status.ok())
        triggers.faults.insert("an OnCalendar is not carried over: " + Cause(status));
    } else if (const std::optional<Duration> span = ParseTimeSpan(value)) {
      Duration& shortest = repeats ? triggers.every : triggers.once;
      shortest = std::min(shortest, *span);
    } else {
      triggers.faults.insert(key.substr(key.find('.') + 1) + " is not a time span");
    }
  }
  return triggers;
}

// Returns whether the timer repeats.
bool ReadTimerSchedule(const SystemdUnit& timer, const std::string& zone, FoundJob& job) {
  const Triggers triggers = ReadTriggers(timer, job.origin);
  job.notes.assign(triggers.faults.begin(), triggers.faults.end());
  Duration delay = timer.Span("Timer.AccuracySec").value_or(1min) +
                   timer.Span("Timer.RandomizedDelaySec").value_or(0s);
  if (!triggers.calendars.empty()) {
    job.dialect = "on_calendar";
    job.expressions = triggers.calendars;
    job.rules.Set("timezone", zone);
    delay += timer.Span("Timer.RandomizedOffsetSec").value_or(0s);
    if (triggers.every != kEndlessSpan) {
      job.notes.emplace_back("only its OnCalendar runs are expected, not those in between");
    }
  } else if (triggers.every == kEndlessSpan) {
    return false;
  } else {
    job.rules.Set("interval", std::max(triggers.every, 1ms));
    if (triggers.once != kEndlessSpan) {
      delay += triggers.once;  // A reboot just before a run starts the wait again.
    } else {
      job.notes.emplace_back("it has no OnBootSec, so after a reboot it waits for a start by hand");
    }
  }
  job.rules.Set("grace", std::chrono::ceil<std::chrono::seconds>(kUsualGrace + delay));
  return true;
}

void NoteConditions(const SystemdUnit& unit, FoundJob& job) {
  std::set<std::string> keys;
  for (const auto& [key, value] : unit.assignments()) {
    if (!key.starts_with("Unit.Condition") && key != "Service.ExecCondition") continue;
    keys.insert(key.substr(key.find('.') + 1));
    if (value.empty()) keys.clear();
  }
  if (keys.empty()) return;
  job.notes.push_back(
      fmt::format("{} can skip a run, which is then paged as missed", fmt::join(keys, " or ")));
}

// systemd also knows the names in sysexits.h.
std::optional<int64_t> ParseUnitExitStatus(std::string_view word) {
  constexpr auto kFrom64 =
      Names("USAGE", "DATAERR", "NOINPUT", "NOUSER", "NOHOST", "UNAVAILABLE", "SOFTWARE", "OSERR",
            "OSFILE", "CANTCREAT", "IOERR", "TEMPFAIL", "PROTOCOL", "NOPERM", "CONFIG");
  const auto* name = std::ranges::find(kFrom64, word);
  return name == kFrom64.end() ? ParseExitStatus(word) : 64 + (name - kFrom64.begin());
}

void ReadExitStatuses(const SystemdUnit& service, FoundJob& job) {
  std::set<int64_t> codes{0};
  for (const std::string& word : SplitWords(Join(service.All("Service.SuccessExitStatus"), " "))) {
    if (const std::optional<int64_t> code = ParseUnitExitStatus(word)) {
      codes.insert(*code);
    } else {
      job.notes.push_back(
          fmt::format("SuccessExitStatus {}: add its number to ok_exit_codes", word));
    }
  }
  if (codes.size() > 1) {
    job.rules.pairs.emplace_back("ok_exit_codes", fmt::format("[{}]", fmt::join(codes, ", ")));
  }
}

void ReadService(const SystemdUnit& service, const std::string& name, FoundJob& job) {
  std::vector<std::string> commands;
  for (const char* key : {"Service.ExecStart", "Service.ExecStartPost", "Service.ExecStopPost"}) {
    for (const std::string& line : service.All(key)) {
      commands.push_back(line.substr(std::min(line.find_first_not_of("-@:+!"), line.size())));
    }
  }
  SummarizeCommand(WithSpecifiers(Join(commands, "\n"), name)).ApplyTo(job);
  NoteConditions(service, job);
  ReadExitStatuses(service, job);

  // systemd ends a run at its limit, so one that outlasts it has been lost.
  const bool oneshot = service.Last("Service.Type") == "oneshot";
  std::optional<Duration> limit =
      service.Span(oneshot ? "Service.TimeoutStartSec" : "Service.RuntimeMaxSec");
  if (oneshot && !limit) limit = service.Span("Service.TimeoutSec");
  if (limit > 0s && limit < kEndlessSpan) job.rules.Set("max_runtime", *limit + 2min);

  if (const std::string restart = service.Last("Service.Restart");
      !restart.empty() && restart != "no") {
    job.notes.emplace_back(
        "it restarts after a failure: to page only for the last, set retry_window");
  }
  if (ParseBool(service.Last("Service.RemainAfterExit")).value_or(false)) {
    job.notes.emplace_back("its service has RemainAfterExit, so the timer starts it only once");
  }
}

// Whether a description is safe to copy. systemd-run uses the command line, which may hold secrets.
bool IsProse(const std::string& description) {
  return description.find_first_of("/=%$") == std::string::npos &&
         description.find(" -") == std::string::npos && !description.starts_with('[');
}

absl::Status ReadTimer(const UnitFiles& files, const std::string& name, const std::string& zone,
                       Findings& found) {
  const absl::StatusOr<SystemdUnit> timer =
      name.ends_with("@.timer") ? absl::NotFoundError("it is a template: only its instances run")
                                : files.Load(name);
  if (!timer.ok()) return timer.status();
  FoundJob job;
  job.origin = name;
  job.id = StemOf(name);
  if (!ReadTimerSchedule(*timer, zone, job)) {
    job.notes.emplace_back("it has no time that repeats");
    return absl::NotFoundError(Join(job.notes, "; "));
  }
  const std::string description = WithSpecifiers(timer->Last("Unit.Description"), name);
  if (IsProse(description)) job.details.Set("description", description);
  NoteConditions(*timer, job);
  if (files.IsDisabled(name)) {
    job.rules.TurnOn("wait_for_first");
    job.notes.emplace_back("it is not enabled, so nothing is expected until it first reports");
  }
  std::string started = WithSpecifiers(timer->Last("Timer.Unit"), name);
  if (started.empty()) started = StemOf(name) + ".service";
  const absl::StatusOr<SystemdUnit> service = files.Load(started);
  if (service.ok()) {
    ReadService(*service, started, job);
  } else {
    job.notes.push_back("its service was not read: " + Cause(service.status()));
  }
  found.jobs.push_back(std::move(job));
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadTimers(const ImportOptions& options, Findings& found) {
  std::set<std::string> seen;  // One directory may enable a timer that another holds.
  for (const std::string& source : options.sources) {
    const absl::StatusOr<UnitFiles> files = UnitFiles::Open(source);
    if (!files.ok()) return files.status();
    if (files->timers().empty()) found.Note(NameOfSource(source), "it has no timers");
    for (const std::string& name : files->timers()) {
      absl::Status status = seen.insert(name).second
                                ? ReadTimer(*files, name, options.timezone, found)
                                : absl::NotFoundError("an earlier source has a timer of this name");
      if (absl::IsNotFound(status)) {
        found.LeaveOut(name, Cause(status));
      } else if (!status.ok()) {
        return status;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
