#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/sparse.h"
#include "evaluator/policy/heartbeat.h"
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
  // A cause may have kept them from being heard until then, so no absence counts from earlier.
  Time unreachable_until;
};

struct Run {
  std::string id;
  Time started;
  Time renewed;
  bool doubtful = false;  // Its finish may have come first.
  int64_t report = 0;     // The number of its start among `run_reports`.
};

// The report that ended a run.
struct Finish {
  std::string id;
  int64_t digest = 0;  // Of what it said.
  Time at;
  bool startless = false;
  bool expected_again = false;  // Its sender was told to retry.
  std::string broken_rule;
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
  int64_t failed_runs = 0;
  Time failing_since;        // The first of those.
  bool unrecovered = false;  // It was down for want of a run, and has had only failed ones since.
  Time missed_until;         // Its slots up to here are in its history.
  Values values;             // Of the last finish.
  std::optional<int64_t> exit_code;
  std::optional<Duration> run_duration;
  Duration run_spacing{};  // From the sign of life before the last finish, to that finish.
  std::string output;      // What its pages show of the last one. The whole is only in the store.
  std::vector<Time> arrivals;  // When its last scheduled runs began.

  int64_t run_reports = 0;     // Counts the starts and finishes of its runs.
  int64_t runs_ended = 0;      // Numbers the runs in its history.
  uint64_t output_digest = 0;  // Of the last output, or 0 if there is none.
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
  bool manual_resume = false;  // No report ends the pause.
  bool unheard_since_pause = false;
  std::optional<int64_t> consecutive_failures;
  std::optional<Time> snoozed_until;
  std::string version;
  std::string message;

  Time known_since;
  Time degraded_since;
  std::vector<Time> downs;  // The last few times that it went down by itself.
  Time back_at;             // When it last stopped being a cause of others' silence.

  std::optional<Time> paused_at;
  Time resumed_at;  // Or when it was declared with a schedule that it had already missed.

  Sparse<Replicas> replicas;
  Sparse<Work> work;
  DeclarationPtr declaration;

  // An agent never heard from is timed from when it became known.
  [[nodiscard]] Time LastHeard() const { return heard_at.value_or(known_since); }
  [[nodiscard]] Time SilentSince() const { return std::max(LastHeard(), resumed_at); }
  [[nodiscard]] bool IsDown() const { return holding.Any(); }
  [[nodiscard]] bool AwaitsFirstReport() const {
    return settings->wait_for_first && (!heard_at || unheard_since_pause);
  }
  [[nodiscard]] bool IsJob() const { return job || settings->schedule; }
  [[nodiscard]] bool HasDrifted() const {
    return !settings->expected_version.empty() && !version.empty() &&
           version != settings->expected_version;
  }
};

// What a step of upkeep did to a record, and when it next has something to do.
struct Upkeep {
  bool changed = false;
  Time next = kNever;
};

}  // namespace heartwatch
