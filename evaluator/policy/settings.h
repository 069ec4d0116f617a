#pragma once

#include <bit>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/text.h"
#include "evaluator/base/time.h"
#include "evaluator/policy/declaration.h"
#include "evaluator/policy/hours.h"
#include "evaluator/schedule/schedule.h"

namespace heartwatch {

enum class Kind : uint8_t { kAlwaysOn, kScaleToZero, kPresence, kEphemeral };
constexpr auto NamesOf(Kind) {
  return Names("always-on", "scale-to-zero", "presence", "ephemeral");
}

// Why an agent is down. Where several hold, the first is the one given.
enum class Reason : uint8_t {
  kCutOff,  // Only heartwatch itself.
  kRunOverdue,
  kHeartbeatStale,
  kCrashloop,
  kFailed,
  kConsecutiveFailures,
  kFailureRate,
  kTooFewInstances,
  kTooManyRuns,
  kDegradedTooLong,
  kNoProgress,
  kIdleTooLong,
};
constexpr auto NamesOf(Reason) {
  return Names("cut-off", "run-overdue", "heartbeat-stale", "crashloop", "failed",
               "consecutive-failures", "failure-rate", "too-few-instances", "too-many-runs",
               "degraded-too-long", "no-progress", "idle-too-long");
}

class Reasons {
 public:
  Reasons() = default;
  Reasons(std::initializer_list<Reason> reasons) {
    for (const Reason reason : reasons) Set(reason, true);
  }

  void Set(Reason reason, bool holds) { bits_[static_cast<size_t>(reason)] = holds; }
  [[nodiscard]] bool Has(Reason reason) const { return bits_[static_cast<size_t>(reason)]; }
  [[nodiscard]] bool Any() const { return bits_.any(); }
  [[nodiscard]] bool HasAny(const Reasons& others) const { return (bits_ & others.bits_).any(); }
  [[nodiscard]] Reasons With(const Reasons& others) const {
    Reasons all;
    all.bits_ = bits_ | others.bits_;
    return all;
  }
  [[nodiscard]] Reasons Without(const Reasons& others) const {
    Reasons rest;
    rest.bits_ = bits_ & ~others.bits_;
    return rest;
  }
  [[nodiscard]] std::optional<Reason> First() const {
    if (!Any()) return std::nullopt;
    return static_cast<Reason>(std::countr_zero(bits_.to_ulong()));
  }
  [[nodiscard]] std::vector<Reason> List() const {
    std::vector<Reason> reasons;
    for (size_t i = 0; i < bits_.size(); ++i) {
      if (bits_[i]) reasons.push_back(static_cast<Reason>(i));
    }
    return reasons;
  }
  bool operator==(const Reasons&) const = default;

 private:
  std::bitset<kNames<Reason>.size()> bits_;
};

enum class Urgency : uint8_t { kNormal, kLoud, kEmergency };
constexpr auto NamesOf(Urgency) { return Names("normal", "loud", "emergency"); }

// A rotation as a step names it.
struct RotationRef {
  std::string name;
  bool next = false;                     // The member after the one who is on call.
  std::vector<std::string> receivers{};  // The receivers of all its members.

  [[nodiscard]] std::string Text() const { return next ? name + ":next" : name; }
  bool operator==(const RotationRef&) const = default;
};

struct Step {
  Duration after{};
  std::vector<std::string> notify;  // Receivers.
  Urgency urgency = Urgency::kNormal;
  std::optional<Duration> repeat;
  std::optional<Hours> hours{};  // The step waits for these, without holding up other steps.
  std::vector<RotationRef> rotations{};

  // The step's `notify` as it is written: receivers and rotations.
  [[nodiscard]] std::vector<std::string> Addressees() const {
    std::vector<std::string> names = notify;
    for (const RotationRef& rotation : rotations) names.push_back(rotation.Text());
    return names;
  }
  // Every receiver that the step can page, whoever is on call.
  [[nodiscard]] std::vector<std::string> PossibleReceivers() const {
    std::vector<std::string> names = notify;
    for (const RotationRef& rotation : rotations) AddMissing(rotation.receivers, names);
    return names;
  }
  bool operator==(const Step&) const = default;
};

using Escalation = std::shared_ptr<const std::vector<Step>>;

// Whether any step can page the receiver, whoever is on call.
inline bool Notifies(const std::vector<Step>& steps, const std::string& receiver) {
  const auto has_it = [&](const RotationRef& one) { return Contains(one.receivers, receiver); };
  return std::ranges::any_of(steps, [&](const Step& step) {
    return Contains(step.notify, receiver) || std::ranges::any_of(step.rotations, has_it);
  });
}

// `escalation: none`, which notifies nobody, not even the agent's tenants.
inline const Escalation& NoEscalation() {
  static const Escalation none = std::make_shared<const std::vector<Step>>(1);
  return none;
}

// One entry under `maintenance`. It opens by a schedule, or for each event of a calendar.
struct MaintenanceWindow {
  std::optional<Schedule> opens;
  Duration length{};
  std::string calendar{};
  absl::TimeZone zone{};
  SharedSpans events{};  // The calendar's events. Filled in when an agent's settings are resolved.

  // The first opening that ends after `wall`, in wall time.
  [[nodiscard]] Span After(Time wall) const {
    if (!opens) return FirstAfter(wall, *events);
    const Time opened = opens->Next(wall - length);
    return opened == kNever ? kNoSpan : Span{opened + length, length};
  }
};

struct ValueBounds {
  std::optional<double> min;
  std::optional<double> max;
};
using ExpectedValues = std::map<std::string, ValueBounds>;

struct FailureRate {
  double percent = 0;
  Duration window{};
};

struct RunLimit {
  int64_t count = 0;
  Duration window{};
};

// How the times of reports are known. The last two are `interval: auto` and `interval: never`.
enum class Timing : uint8_t { kGiven, kLearned, kNone };
constexpr auto NamesOf(Timing) { return Names("given", "auto", "never"); }

using Labels = std::map<std::string, std::string>;

// heartwatch sets these itself, in its metrics and alerts.
inline constexpr auto kReservedLabels =
    Names("agent", "kind", "version", "reported_status", "alertname");

// Everything that the configuration says about one agent. Agents that it treats alike share one.
struct Settings {
  Kind kind = Kind::kAlwaysOn;
  Source declared_by = Source::kBuiltIn;  // kBuiltIn means that nobody declared it.
  std::string declaration_problem;  // The part of its declaration that no longer fits the file.
  bool disowned = false;            // It was declared for a tenant that it has left since.
  bool wait_for_first = false;

  std::string name;
  std::optional<std::string> slug;
  std::string tags;
  std::string description;

  Timing timing = Timing::kGiven;
  bool by_threshold = true;  // `interval` is half of a threshold, and nobody's promise.
  Duration interval = 5min;
  std::optional<Schedule> schedule;  // Replaces `interval`. The next two are already applied to it.
  std::optional<Scheduler> scheduler;
  absl::TimeZone zone;
  Duration early = 1min;
  std::optional<Duration> grace;
  std::vector<std::string> except;
  SharedSpans days_off;          // The events of the `except` calendars, if any, in wall time.
  int64_t calendar_edition = 0;  // The calendars' edition when resolved, or 0 if it uses none.
  std::optional<Duration> max_runtime;

  Duration retry_window{};
  std::vector<int64_t> ok_exit_codes{0};
  Duration min_runtime{};
  ExpectedValues expect_values;
  std::optional<FailureRate> max_failure_rate;
  std::optional<RunLimit> max_runs;

  Duration crashloop_window = 30min;
  int64_t crashloop_min_restarts = 3;
  int64_t min_instances = 1;
  int64_t max_failures = 3;
  int64_t max_failed_runs = 0;
  Duration max_degraded = 15min;
  std::optional<Duration> max_success_age;
  std::optional<Duration> max_idle;
  std::optional<std::optional<Duration>> archive_after;  // Unset, or else off or a length.
  std::optional<Duration> expire_after;
  std::string expected_version;

  std::vector<std::string> failure_words;
  std::vector<std::string> success_words;
  std::vector<std::string> start_words;
  bool fail_without_words = false;
  bool post_only = false;
  bool manual_resume = false;  // The default for a pause that does not say.

  std::vector<std::string> depends_on;
  std::vector<std::string> ancestors;  // `depends_on`, and then all that those depend on in turn.

  Escalation escalation;
  std::vector<MaintenanceWindow> maintenance;
  std::vector<std::string> tenants;
  Labels labels;
  std::string runbook_url;
  std::optional<std::string> hint;
  std::optional<std::string> crashloop_hint;
  bool include_output = false;
  int64_t keep_runs = 100;

  std::vector<std::string> log_command;
  std::vector<std::string> stop_command;
  Reasons stop_on{Reason::kHeartbeatStale, Reason::kFailed, Reason::kConsecutiveFailures,
                  Reason::kDegradedTooLong};

  // A declared agent is expected even if it never reports, and stays until it is removed.
  [[nodiscard]] bool IsDeclared() const { return declared_by >= Source::kApi; }
  [[nodiscard]] bool IsInFile() const { return declared_by == Source::kFile; }

  [[nodiscard]] absl::TimeZone ScheduleZone() const { return schedule ? schedule->zone() : zone; }
  [[nodiscard]] bool Learns() const { return timing == Timing::kLearned; }

  [[nodiscard]] bool MayIdle() const {
    return kind == Kind::kScaleToZero || kind == Kind::kPresence;
  }

  // How long a running agent normally stays quiet at most.
  [[nodiscard]] Duration Interval() const {
    return schedule ? max_runtime.value_or(Grace() > 0s ? Grace() : 1h) : interval;
  }

  // Ephemeral agents are archived by default: a vanished pod never comes back under its name.
  [[nodiscard]] std::optional<Duration> ArchiveAfter() const {
    return archive_after.value_or(kind == Kind::kEphemeral ? std::optional<Duration>(24h)
                                                           : std::nullopt);
  }

  [[nodiscard]] Duration Grace() const {
    return grace.value_or(schedule ? 1h : std::min<Duration>(interval, 1h));
  }

  // How long a running agent may stay quiet before it is down.
  [[nodiscard]] Duration Threshold() const { return Interval() + Grace(); }
};

}  // namespace heartwatch
