#include "evaluator/notify/complaint.h"

#include <fmt/core.h>

namespace heartwatch {
namespace {

std::string OffSlot(Duration shift, absl::TimeZone zone, const Markup& markup) {
  const bool early = shift < 0s;
  const double hours = Seconds(std::chrono::abs(shift)) / 3600;
  return fmt::format("Its runs come a steady {}: check {}, which is {}{}.",
                     markup.Bold(fmt::format("{:g} hour{} {}", hours, hours == 1 ? "" : "s",
                                             early ? "early" : "late")),
                     markup.Code("timezone"), markup.Code(zone.name()),
                     early ? "" : ", or raise " + markup.Code("grace") + " if they take that long");
}

std::string Silent(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  const std::string lasted = markup.Bold(RoughDuration(evidence.lasted));
  if (evidence.expected_at) {
    const absl::TimeZone zone = settings.ScheduleZone();
    const auto local = [&](Time time) {
      return absl::FormatTime("%Y-%m-%d %H:%M %Z", ToAbsl(time), zone);
    };
    const bool utc = zone == absl::UTCTimeZone();
    return fmt::format("missed the run expected at {}{}; last heartbeat: {}",
                       markup.Bold(local(*evidence.expected_at)),
                       utc ? "" : " (" + markup.Code(zone.name()) + ")",
                       evidence.last_heartbeat ? local(*evidence.last_heartbeat) : "never seen");
  }
  return fmt::format("has not {} in {}{}", evidence.job ? "reported a run" : "sent a heartbeat",
                     lasted, evidence.last_heartbeat ? "" : " (never seen since it was declared)");
}

// The names of settings are set as code, where their underscores need no escape.
std::string WhichRule(const Evidence& evidence, const Markup& markup) {
  if (evidence.broken_rule.empty()) return "";
  std::string text = ":";
  for (const std::string_view word : Split(evidence.broken_rule, ' ')) {
    const bool name = word.find('_') != std::string_view::npos;
    text += " " + (name ? markup.Code(word) : markup.Text(word));
  }
  return text;
}

std::string Failed(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  if (evidence.failed_runs == 0) return "reports that it has " + markup.Bold("failed");
  std::string text = "failed its last run";
  if (evidence.failed_runs > 1) {
    text =
        fmt::format("failed {} runs in a row", markup.Bold(std::to_string(evidence.failed_runs)));
  }
  if (evidence.exit_code) {
    text += fmt::format(" (exit code {})", markup.Bold(std::to_string(*evidence.exit_code)));
  }
  text += WhichRule(evidence, markup);
  if (settings.retry_window == 0s || evidence.lasted < settings.retry_window) return text;
  return fmt::format("{}. No good run followed within {}, which is {}", text,
                     markup.Code("retry_window"), FormatDuration(settings.retry_window));
}

std::string Fault(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  const std::string lasted = markup.Bold(RoughDuration(evidence.lasted));
  switch (evidence.reason) {
    case Reason::kCutOff:
      return fmt::format("has heard from nobody for {}, and {} fell silent together", lasted,
                         evidence.behind > 0
                             ? markup.Bold(fmt::format("{} agents", evidence.behind))
                             : "its agents");
    case Reason::kRunOverdue:
      return fmt::format("has a run that is overdue, with no word of it for {}", lasted);
    case Reason::kHeartbeatStale:
      return Silent(evidence, settings, markup);
    case Reason::kCrashloop:
      return fmt::format("restarted {} in the last {}. Its heartbeat can still read ok",
                         markup.Bold(fmt::format("{}×", evidence.restarts)), lasted);
    case Reason::kFailed:
      return Failed(evidence, settings, markup);
    case Reason::kConsecutiveFailures:
      return fmt::format("reports {} consecutive failures",
                         markup.Bold(std::to_string(evidence.failures)));
    case Reason::kFailureRate:
      return "fails too many of its runs" + WhichRule(evidence, markup);
    case Reason::kTooManyRuns:
      return "runs too often" + WhichRule(evidence, markup);
    case Reason::kTooFewInstances:
      return fmt::format("has had too few instances for {}: {} of {}", lasted,
                         markup.Bold(std::to_string(evidence.instances)), settings.min_instances);
    case Reason::kDegradedTooLong:
      return fmt::format("has been degraded for {}", lasted);
    case Reason::kNoProgress:
      return fmt::format("still sends heartbeats, but has had no new success for {}", lasted);
    case Reason::kIdleTooLong:
      return fmt::format("has been idle for {}, which is longer than its {}", lasted,
                         markup.Code("max_idle"));
  }
  return "";
}

}  // namespace

std::string Complaint(const Evidence& evidence, const Settings& settings, const Markup& markup) {
  std::string fault = Fault(evidence, settings, markup);
  if (evidence.exit_code && evidence.failed_runs == 0)
    fault += fmt::format(". Its last run failed with exit code {}",
                         markup.Bold(std::to_string(*evidence.exit_code)));
  if (evidence.instance.empty()) return fault;
  return fmt::format("has an instance, {}, that {}", markup.Code(evidence.instance), fault);
}

std::string WhatHistorySays(const Evidence& evidence, const Settings& settings,
                            const Markup& markup) {
  std::string text;
  bool code = false;
  for (const std::string_view part : Split(evidence.expectation, '`'))
    text += std::exchange(code, !code) ? markup.Code(part) : markup.Text(part);
  if (!evidence.off_slot) return text;
  return (text.empty() ? "" : text + " ") +
         OffSlot(*evidence.off_slot, settings.ScheduleZone(), markup);
}

std::string DuringOutage(const std::string& cause, const Markup& markup) {
  if (cause == kUnnamedCause) return "during a shared outage";
  return cause == kSelfId ? "while heartwatch was cut off"
                          : fmt::format("during an outage of {}", markup.Code(cause));
}

std::string_view Ending(Reason reason) {
  switch (reason) {
    case Reason::kCutOff:
      return "it hears its agents again, and will page for any that stay silent";
    case Reason::kRunOverdue:
      return "a run has finished";
    case Reason::kHeartbeatStale:
      return "heartbeat restored";
    case Reason::kCrashloop:
      return "it has stopped crashlooping";
    case Reason::kFailed:
      return "it is no longer failing";
    case Reason::kConsecutiveFailures:
      return "its failures have stopped";
    case Reason::kFailureRate:
      return "enough of its runs succeed again";
    case Reason::kTooManyRuns:
      return "it no longer runs too often";
    case Reason::kTooFewInstances:
      return "it has enough instances again";
    case Reason::kDegradedTooLong:
      return "it is no longer degraded";
    case Reason::kNoProgress:
      return "it is making progress again";
    case Reason::kIdleTooLong:
      return "it has reported again";
  }
  return "";
}

}  // namespace heartwatch
