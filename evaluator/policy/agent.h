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

enum class Fate : uint8_t { kRunning, kMissing, kEnded, kCleanExit };
constexpr auto NamesOf(Fate) { return Names("running", "missing", "ended", "clean-exit"); }

// One start, and what became of it.
struct Process {
  std::string instance;
  std::string boot_id;
  std::optional<Time> timestamp;  // With `boot_id`, what tells a start from a retry of it.
  std::string version;
  Time started;  // The epoch, if its start was not heard.
  Time heard;
  Time missed_at;  // When it was given up for missing.
  Fate fate = Fate::kRunning;
  bool restart = false;  // False after a clean exit.
  int64_t beats = 0;     // From `started` to `heard`.

  [[nodiscard]] bool IsOver() const { return fate != Fate::kRunning; }
};

// One replica, under its stable name. Beside named ones, reports with no name make one too.
struct Instance {
  std::string name;
  Time heard;
  Time due;
  Health status = Health::kHealthy;
  bool busy = false;
  std::optional<int64_t> consecutive_failures;
  Time degraded_since;
  std::string version;
  std::string message;
};

// What is known of an agent's processes and instances. One that names none, and reports no start,
// has none of it.
struct Replicas {
  std::vector<Process> processes;  // In order of start.
  int64_t restarts_total = 0;
  std::vector<Instance> instances;  // In order of name.
  std::optional<Time> short_since;  // Of `min_instances`.
  Spans outages;  // The last few in which a cause may have kept them from being heard.
};

struct Run {
  std::string id;
  Time started;
  Time renewed;
  bool doubtful = false;  // Its finish may have come first.
  int64_t report = 0;     // The number of its start among `run_reports`.
  std::string instance{};
  Via via{};
  bool in_pause = false;  // It began in a pause, which it ends if it hangs.
};

// The report that ended a run.
struct Finish {
  std::string id;
  int64_t digest = 0;  // Of what it said.
  Time at;
  bool startless = false;
  bool expected_again = false;  // Its sender was told to retry.
  std::string instance{};
};

// The runs in a row that have failed on one instance, or on none that was named.
struct FailedRuns {
  std::string instance;
  int64_t count = 0;
  Time since{};

  // Of the last one.
  int64_t report = 0;  // Its number among `run_reports`.
  std::optional<int64_t> exit_code{};
  std::string broken_rule{};
  std::string message{};
  bool implied = false;  // Its report was no `run-finished`, so none need come to clear it.
};

// An instance that has reported a run lately. Under any other name, a run may be a retry.
struct Runner {
  std::string name;
  Time forget_at;
  int64_t first_report = 0;  // Its number among `run_reports`, until its first run has ended.
};

// The runs that came at about one time.
struct Tally {
  Time at;
  int64_t runs = 0;
  int64_t failed = 0;
};

// What is known of an agent's runs and output. One that only sends heartbeats has none of it.
struct Work {
  std::vector<Run> runs;               // The open ones.
  std::vector<Finish> finishes;        // The last, and those that may yet be sent again.
  std::vector<Tally> recent_starts;    // For `max_runs`.
  std::vector<Tally> recent_finishes;  // For `max_failure_rate`.
  std::vector<FailedRuns> failures;    // In order of their last run.
  std::vector<Runner> runners;         // In order of name.
  std::optional<Time> met_until;       // Runs have begun for its slots up to here.
  Time missed_until;                   // Its slots up to here are in its history.
  Spans planned;                       // The silences that expect no runs, from its last run on.
  Values values;                       // Of the last finish.
  std::optional<int64_t> exit_code;
  std::optional<Duration> run_duration;
  Duration run_spacing{};  // From the sign of life before the last finish, to that finish.
  std::string output;      // What its pages show of the last one. The whole is only in the store.
  RunLengths lengths;
  Sparse<learning::Rhythm> rhythm;  // Of a job, whether or not it is judged by it.

  int64_t run_reports = 0;     // Counts the starts and finishes of its runs.
  int64_t side_pings = 0;      // Counts the pings that were neither.
  int64_t runs_ended = 0;      // Numbers the runs in its history.
  uint64_t output_digest = 0;  // Of the last output, or 0 if there is none.

  // Those of the instance with the most, and then the earliest.
  [[nodiscard]] const FailedRuns* WorstFailures() const {
    return failures.empty() ? nullptr
                            : &*std::ranges::max_element(failures, {}, &FailedRuns::count);
  }
  [[nodiscard]] int64_t FailedInARow() const {
    return failures.empty() ? 0 : WorstFailures()->count;
  }
};

// The last time that a cause may have kept others from being heard.
struct Outage {
  Span span;
  bool down = false;  // Or else it was only late.
};

// What is kept of an agent from its archiving until it is next judged.
struct Archival {
  std::optional<Time> at;  // None once it is watched again.
  Reasons standing;
};

// What the agent that stands for all of a job's pushed groups knows of them.
struct AllGroups {
  Duration longest_life{};          // From a group's first push to its last.
  std::optional<Time> turnover_at;  // Since when its groups are taken to be those of single runs.
  bool hosts_page = false;          // Each has an agent, so this one is due only if all are late.
  Time hosts_due;                   // Of the host that is due last, which is `last_host`.
  std::string last_host;
  std::optional<Time> due;  // Set once all are late.
  Duration grace{};
};

// What is known of an agent that pushes metrics. policy/pushes.h has the rules.
struct Pushes {
  Labels labels;
  std::string job;  // The agent that stands for this one's group and its like, if any.
  Time first_at;
  std::optional<Duration> needed_life;  // Set while it is in doubt whether this is a host.
  Time reported_at;                     // Of the last push that was kept as a run.
  int64_t quick_runs = 0;               // How many such have come in quick succession.
  std::string success_metric;
  std::string remark;  // What its pushes since the last run have lacked.
  std::optional<Time> stream_since;
  Duration longest_stream{};  // Of those that ended with no DELETE, and were followed by another.
  bool streams = false;       // Its pushes are heartbeats.
  bool swept = false;         // Something deletes its group between its runs.
  Sparse<AllGroups> all;
};

// All that is known of one agent. If it has instances, its health is that of the worst.
struct Agent {
  std::string id;
  std::optional<Time> heard_at;
  std::optional<Time> last_success;  // Wall time, on the agent's clock.
  Time progress_at;                  // When `last_success` last changed, on ours.

  // Derived, and not stored.
  std::shared_ptr<const Settings> settings;
  Time due;
  Time deadline;
  Time loops_until;  // Its crashloop is not traced again before this.

  Reasons holding;  // As last judged. The agent is down while any holds.
  Health status = Health::kHealthy;
  bool busy = false;
  bool stopped = false;
  bool in_file = false;  // At the last start or reload, so that the next can tell that it has gone.
  bool job = false;      // First seen through a run.
  bool spooled = false;
  bool from_alertmanager = false;
  bool manual_resume = false;  // No report ends the pause.
  bool unheard_since_pause = false;
  std::optional<int64_t> consecutive_failures;
  std::optional<Time> snoozed_until;
  std::string version;
  std::string message;

  Time known_since;
  Time degraded_since;
  std::vector<Time> downs;  // The last few times that it went down by itself.
  std::optional<Time> paused_at;
  Time resumed_at;  // Or when it was declared with a schedule that it had already missed.

  Sparse<Replicas> replicas;
  Sparse<Work> work;
  Sparse<Outage> outage;
  Sparse<Archival> archival;
  Sparse<Pushes> pushes;
  DeclarationPtr declaration;

  // An agent never heard from is timed from when it became known.
  [[nodiscard]] Time LastHeard() const { return heard_at.value_or(known_since); }
  [[nodiscard]] Time SilentSince() const {
    return heard_at || resumed_at == Time() ? std::max(LastHeard(), resumed_at) : resumed_at;
  }
  [[nodiscard]] bool IsDown() const { return holding.Any(); }
  [[nodiscard]] bool AwaitsFirstReport() const {
    return settings->wait_for_first && (!heard_at || unheard_since_pause);
  }
  [[nodiscard]] bool IsJob() const { return job || settings->schedule; }

  // A job, or one that reports so seldom that each of its reports is as good as a run.
  [[nodiscard]] bool IsOccasional() const { return IsJob() || settings->interval >= 1h; }

  // How late the report that is due may be. A learned one has a grace of its own.
  [[nodiscard]] Duration Grace() const {
    const Time from = std::max(due, SilentSince());
    return settings->Learns() && deadline != kNever && deadline > from ? deadline - from
                                                                       : settings->Grace();
  }

  // How long a run may go without word.
  [[nodiscard]] Duration MaxRuntime() const {
    return settings->max_runtime.value_or(
        work->lengths.Limit(std::min(Grace(), settings->Grace())));
  }

  // The tenant whose declaration of it is in force, if any.
  [[nodiscard]] std::string_view DeclaringTenant() const {
    const bool in_force = declaration && !settings->IsInFile() && !settings->disowned;
    return in_force ? std::string_view(declaration->tenant) : "";
  }

  // Empty if it has none that works.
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
  int64_t failed = 0;  // Or lost.

  bool operator==(const BadRuns&) const = default;
};

// What a step of upkeep did to a record, and when it next has something to do.
struct Upkeep {
  bool changed = false;
  Time next = kNever;

  void Add(const Upkeep& other) { *this = {changed || other.changed, std::min(next, other.next)}; }
};

}  // namespace heartwatch
