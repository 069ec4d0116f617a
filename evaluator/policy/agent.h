#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/sparse.h"
#include "evaluator/policy/gaps.h"
#include "evaluator/policy/heartbeat.h"
#include "evaluator/policy/learning/rhythm.h"
#include "evaluator/policy/run_lengths.h"
#include "evaluator/policy/settings.h"

namespace heartwatch {

inline constexpr size_t kMaxProcesses = 1000;
inline constexpr size_t kMaxInstances = 1000;
inline constexpr size_t kMaxRuns = 32;  // Open ones, and finished ones that are remembered.
inline constexpr size_t kRecentStarts = 10;

enum class ProcessState : uint8_t { kRunning, kMissing, kEnded, kCleanExit };
constexpr auto NamesOf(ProcessState) { return Names("running", "missing", "ended", "clean-exit"); }

// One process of an agent, from its start to its end.
struct Process {
  std::string instance;
  std::string boot_id;
  std::optional<Time> timestamp;  // With `boot_id`, tells a new start from a retried report.
  std::string version;
  Time started;  // The epoch, if its start was not heard.
  Time heard;
  Time missed_at;  // When it was declared missing.
  ProcessState fate = ProcessState::kRunning;
  bool restart = false;  // Its start counts as a restart. False after a clean exit.
  int64_t beats = 0;     // The heartbeats from `started` to `heard`.

  [[nodiscard]] bool IsOver() const { return fate != ProcessState::kRunning; }
};

// What an agent or an instance has reported besides its status. Empty for most that are well.
struct Symptoms {
  std::string message;
  Time degraded_since;
};

// One replica, under its stable name. If some reports name an instance, those that do not are kept
// as one more, with an empty name.
struct Instance {
  std::string name;
  Time heard;
  Time due;
  Health status = Health::kHealthy;
  bool busy = false;
  std::optional<int64_t> consecutive_failures;
  std::string version;
  Sparse<Symptoms> symptoms;
};

// What is known of an agent's processes and instances. Empty for an agent that names none and
// reports no start.
struct Replicas {
  std::vector<Process> processes;  // In order of start.
  int64_t restarts_total = 0;
  std::vector<Instance> instances;  // In order of name.
  std::optional<Time> short_since;  // Since when there have been fewer than `min_instances`.
  Spans outages;     // The last few outages of causes, which may have hidden the replicas.
  Time loops_until;  // A known crashloop needs no new trace before this. It is not stored.
};

struct Run {
  std::string id;
  Time started;
  Time renewed;
  bool doubtful = false;  // This start may belong to a finish that overtook it.
  int64_t report = 0;     // The number of its start among `run_reports`.
  std::string instance{};
  Via via{};
  bool in_pause = false;  // It began during a pause. If it hangs, that ends the pause.
};

// The report that ended a run.
struct Finish {
  std::string id;
  int64_t digest = 0;  // A hash of the result, to recognise a retry.
  Time at;
  bool startless = false;
  bool expected_again = false;  // Its sender was told to retry.
  std::string instance{};
};

// A streak of failed runs on one instance. `instance` is empty if the reports named none.
struct FailedRuns {
  std::string instance;
  int64_t count = 0;
  Time since{};

  // The rest describes the last run of the streak.
  int64_t report = 0;  // Its number among `run_reports`.
  std::optional<int64_t> exit_code{};
  std::string broken_rule{};
  std::string message{};
  bool implied = false;  // No `run-finished` reported it, so a healthy heartbeat clears it.
};

// An instance that has reported a run lately. A run under an unknown name may be a retry.
struct Runner {
  std::string name;
  Time forget_at;
  int64_t first_report = 0;  // Its number among `run_reports`, until its first run has ended.
};

// A count of the runs that came at about the same time.
struct Tally {
  Time at;
  int64_t runs = 0;
  int64_t failed = 0;
};

// What is known of an agent's runs and output. Empty for an agent that only sends heartbeats.
struct Work {
  std::vector<Run> runs;               // The open ones.
  std::vector<Finish> finishes;        // The last finish, and any that may still be retried.
  std::vector<Tally> recent_starts;    // For `max_runs`.
  std::vector<Tally> recent_finishes;  // For `max_failure_rate`.
  std::vector<FailedRuns> failures;    // In order of their last run.
  std::vector<Runner> runners;         // In order of name.
  std::optional<Time> met_until;       // Slots up to here have had their runs.
  Time missed_until;                   // Slots up to here are already recorded as missed.
  Spans planned;                       // Windows of silences that excuse runs, since the last run.
  Values values;                       // What the last finish reported.
  std::optional<int64_t> exit_code;
  std::optional<Duration> run_duration;
  Duration run_spacing{};  // From the sign of life before the last finish, to that finish.
  std::string output;      // The part of the last output that pages show. The store has it all.
  RunLengths lengths;
  Sparse<learning::Rhythm> rhythm;  // Kept for every job, even one with a given schedule.

  int64_t run_reports = 0;     // Counts the starts and finishes of its runs.
  int64_t side_pings = 0;      // Counts the pings that were neither.
  int64_t runs_ended = 0;      // Counts ended runs, to number them in the history.
  uint64_t output_digest = 0;  // Of the last output, or 0 if there is none.

  // The longest streak of failures on any instance. Of equal ones, the earliest.
  [[nodiscard]] const FailedRuns* WorstFailures() const {
    return failures.empty() ? nullptr
                            : &*std::ranges::max_element(failures, {}, &FailedRuns::count);
  }
  [[nodiscard]] int64_t FailedInARow() const {
    return failures.empty() ? 0 : WorstFailures()->count;
  }
};

// The last period in which a cause may have kept its dependents from being heard.
struct Outage {
  Span span;
  bool down = false;  // False if the cause was only late.
};

// What an agent keeps from its archiving until its next verdict.
struct Archival {
  std::optional<Time> at;  // None once it is watched again.
  Reasons standing;
};

// The state of a pushing job's own agent, which stands for all the job's groups.
struct AllGroups {
  Duration longest_life{};          // The longest that a group has lasted, from first push to last.
  std::optional<Time> turnover_at;  // Since when each group is taken for one run, not for a host.
  bool hosts_page = false;  // Each host has its own agent, so this one pages only if all are late.
  Time hosts_due;           // When the host that is due last, `last_host`, is due.
  std::string last_host;
  std::optional<Time> due;  // Set once all hosts are late.
  Duration grace{};
};

// What is known of an agent that pushes metrics. policy/pushes.h has the rules.
struct Pushes {
  Labels labels;
  std::string job;  // The agent that stands for all groups of the same job, if any.
  Time first_at;
  // NeededLife, fixed while it is in doubt whether this is a host.
  std::optional<Duration> needed_life;
  Time reported_at;        // When the last push that was kept as a run came.
  int64_t quick_runs = 0;  // How many of those came in quick succession.
  std::string success_metric;
  std::string remark;  // What its pushes since the last run have lacked.
  std::optional<Time> stream_since;
  Duration longest_stream{};  // The longest stream that ended with no DELETE and later began again.
  bool streams = false;       // Its pushes are heartbeats.
  bool swept = false;         // Something deletes its group between its runs.
  Sparse<AllGroups> all;
};

// What has interrupted an agent's reports. Empty for one that has never paused, snoozed or died.
struct Interruptions {
  std::optional<Time> paused_at;
  bool manual_resume = false;  // No report ends the pause.
  bool unheard_since_pause = false;
  Time resumed_at;  // When its pause ended, or it was declared with a slot already missed.
  std::optional<Time> snoozed_until;
  std::vector<Time> downs;  // The last few times that it went down with no cause to explain it.
};

// All that is known of one agent. If it has instances, its health is that of the worst. A fleet may
// have a million, so what most of them lack is in sparse parts.
struct Agent {
  std::string id;
  std::optional<Time> heard_at;
  std::optional<Time> last_success;  // Wall time, by the agent's clock.
  Time progress_at;                  // When `last_success` last changed, by our clock.

  // Derived, and not stored.
  std::shared_ptr<const Settings> settings;
  Time due;
  Time deadline;

  Reasons holding;  // The reasons for being down, as last judged. Down while any holds.
  Health status = Health::kHealthy;
  bool busy = false;
  bool stopped = false;
  bool in_file = false;  // It was in the configuration file at the last load. Shows its removal.
  bool job = false;      // First seen through a run.
  bool spooled = false;
  bool from_alertmanager = false;
  std::optional<int64_t> consecutive_failures;
  std::string version;
  Time known_since;

  Sparse<Symptoms> symptoms;
  Sparse<Interruptions> interruptions;
  Sparse<Replicas> replicas;
  Sparse<Work> work;
  Sparse<Outage> outage;
  Sparse<Archival> archival;
  Sparse<Pushes> pushes;
  DeclarationPtr declaration;

  // An agent never heard from is timed from when it became known.
  [[nodiscard]] Time LastHeard() const { return heard_at.value_or(known_since); }
  [[nodiscard]] Time SilentSince() const {
    const Time resumed_at = interruptions->resumed_at;
    return heard_at || resumed_at == Time() ? std::max(LastHeard(), resumed_at) : resumed_at;
  }
  [[nodiscard]] bool IsPaused() const { return interruptions->paused_at.has_value(); }
  [[nodiscard]] bool IsDown() const { return holding.Any(); }
  [[nodiscard]] bool AwaitsFirstReport() const {
    return settings->wait_for_first && (!heard_at || interruptions->unheard_since_pause);
  }
  [[nodiscard]] bool IsJob() const { return job || settings->schedule; }

  // Whether it is a job, or reports so seldom that each report is treated as a run.
  [[nodiscard]] bool IsOccasional() const { return IsJob() || settings->interval >= 1h; }

  // How late the next report may be. A learned schedule has a grace of its own.
  [[nodiscard]] Duration Grace() const {
    const Time from = std::max(due, SilentSince());
    return settings->Learns() && deadline != kNever && deadline > from ? deadline - from
                                                                       : settings->Grace();
  }

  // How long an open run may go without a report.
  [[nodiscard]] Duration MaxRuntime() const {
    return settings->max_runtime.value_or(
        work->lengths.Limit(std::min(Grace(), settings->Grace())));
  }

  // The tenant whose declaration of this agent is in force, if any.
  [[nodiscard]] std::string_view DeclaringTenant() const {
    const bool in_force = declaration && !settings->IsInFile() && !settings->disowned;
    return in_force ? std::string_view(declaration->tenant) : "";
  }

  // The key from its declaration. Empty if there is none, or if the agent is disowned.
  [[nodiscard]] std::string_view DeclaredKey() const {
    return declaration && !settings->disowned ? std::string_view(declaration->key) : "";
  }

  [[nodiscard]] bool HasDrifted() const {
    return !settings->expected_version.empty() && !version.empty() &&
           version != settings->expected_version;
  }
};

struct BadRuns {
  int64_t missed = 0;
  int64_t failed = 0;  // Includes lost runs.

  bool operator==(const BadRuns&) const = default;
};

// Whether a time-driven update changed a record, and when the next one is due.
struct TimedUpdate {
  bool changed = false;
  Time next = kNever;

  void Add(const TimedUpdate& other) {
    *this = {changed || other.changed, std::min(next, other.next)};
  }
};

}  // namespace heartwatch
