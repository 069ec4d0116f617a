#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

// The id under which heartwatch watches itself.
inline constexpr std::string_view kSelfId = "heartwatch";
inline absl::Status SelfIdRefusal() {
  return absl::InvalidArgumentError("agent_id: 'heartwatch' is reserved for its own heartbeat");
}

inline constexpr size_t kMaxAgentIdBytes = 200;
inline constexpr size_t kMaxOutputBytes = 10'000;
inline constexpr size_t kMaxMessageBytes = 1'000;
inline constexpr size_t kMaxVersionBytes = 100;
inline constexpr size_t kMaxInstanceBytes = 253;  // As for the name of a pod or a host.
inline constexpr Duration kMaxSnooze = 7 * 24h;

// A log is output from a job, and no sign of life.
enum class BeatType : uint8_t { kHeartbeat, kStarted, kStopped, kRunStarted, kRunFinished, kLog };
constexpr auto NamesOf(BeatType) {
  return Names("heartbeat", "started", "stopped", "run-started", "run-finished", "log");
}

// What an agent says of its own health.
enum class Health : uint8_t { kHealthy, kDegraded, kFailed };
constexpr auto NamesOf(Health) { return Names("healthy", "degraded", "failed"); }

// One report, however it arrived. Its text is clean UTF-8 within the limits; empty means absent.
struct Heartbeat {
  std::string agent_id;
  BeatType type = BeatType::kHeartbeat;
  std::optional<Health> status;
  std::optional<Timestamp> timestamp;
  std::optional<Time> last_success;
  std::optional<int64_t> consecutive_failures;
  std::string version;
  std::string message;
  std::string instance;
  std::string boot_id;
  std::string run_id;
  std::optional<int64_t> exit_code;
  std::string output;
  Values values;
  bool busy = false;
  std::optional<Duration> snooze;

  // When a packet file was written, as wall time. Everything else counts from its receipt.
  std::optional<Time> spooled_at;
  bool from_alertmanager = false;

  Via via;
  bool relayed = false;  // A follower passed it on.

  // It comes from a push, and is for the agent that stands for all of a job's groups.
  bool of_groups = false;

  // A failed run that has no exit code, as ping URLs report them.
  bool run_failed = false;

  // Its status comes from another monitor, and also ends a run if one is open.
  bool may_end_run = false;

  // More of the output than `output` has room for. It is searched for words, and never kept.
  std::string full_output;

  // The words already searched for in the output, and whether each was found.
  std::map<std::string, bool> searched;

  // The settings that the agent declares for itself, as JSON, and whose token sent them.
  std::string declare;
  std::string sender;

  [[nodiscard]] bool IsOfRun() const { return type >= BeatType::kRunStarted; }

  // Whether it says outright that it failed. An exit code does not, as `ok_exit_codes` may excuse
  // it.
  [[nodiscard]] bool IsMarkedFailed() const { return run_failed || status == Health::kFailed; }
  [[nodiscard]] bool SaysFailure() const { return IsMarkedFailed() || exit_code.value_or(0) != 0; }

  // Puts heartwatch's own words about the report in front of its message.
  void Remark(std::string_view remark);
};

// The id as heartwatch keeps it, trimmed and with its accents composed, or why it is invalid.
absl::StatusOr<std::string> ParseAgentId(std::string_view text);

}  // namespace heartwatch
