#pragma once

#include <map>
#include <optional>
#include <string>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// The numbers that a run reports, by name.
using Values = std::map<std::string, double>;
inline constexpr size_t kMaxValues = 20;
inline constexpr size_t kMaxValueNameBytes = 64;

// A missed run never started. A lost one started, and its end was never heard.
enum class RunOutcome : uint8_t { kSucceeded, kFailed, kMissed, kLost };
constexpr auto NamesOf(RunOutcome) { return Names("succeeded", "failed", "missed", "lost"); }

// How a report came to a ping URL. `method` is empty for a report by any other route.
struct Via {
  std::string method{};
  std::string user_agent{};
  bool ignored = false;  // It was answered, and changed nothing that pages.
};
inline constexpr size_t kMaxUserAgentBytes = 200;

// One row of a job's history. Its times are wall times.
struct EndedRun {
  std::optional<Time> slot;
  std::optional<Time> started;
  std::optional<Time> ended;
  RunOutcome outcome = RunOutcome::kSucceeded;
  std::optional<int64_t> exit_code;
  std::string broken_rule;  // Why it counts as failed, in words, if a rule says so.
  Values values;
  std::string output;
  std::string id{};
  int64_t start_report = 0;  // This and the next are numbers among the agent's `run_reports`, or 0.
  int64_t end_report = 0;
  std::string instance{};
  std::string message{};
  Via start_via{};
  Via end_via{};
};

}  // namespace heartwatch
