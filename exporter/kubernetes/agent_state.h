#pragma once

#include <set>

#include "evaluator/base/json.h"
#include "evaluator/policy/heartbeat.h"
#include "evaluator/policy/run_lengths.h"
#include "evaluator/policy/settings.h"
#include "exporter/kubernetes/objects.h"

namespace heartwatch::kubernetes {

// An agent's state as heartwatch reports it. The watcher stores nothing, and resumes from this
// after a restart.
struct AgentState {
  struct Instance {
    Time heard;
    Health status = Health::kHealthy;
    std::string message;
  };

  bool known = false;
  Source declared_by = Source::kBuiltIn;
  std::string declaration;  // In the form of Declaration::settings.
  bool suspended = false;   // Declared while its CronJob was suspended, so the watcher paused it.
  std::vector<std::string> parents;

  // The settings in force. The watcher uses them to time what only it can see.
  Kind kind = Kind::kAlwaysOn;
  Duration interval = 5min;
  Duration grace = 5min;
  Duration max_runtime = 1h;  // If none is chosen, the least that heartwatch allows a run.
  Duration max_degraded = 15min;
  Duration crashloop_window = 30min;
  std::vector<int64_t> ok_exit_codes{0};
  bool grace_is_declared = false;
  bool max_runtime_is_chosen = false;

  Health status = Health::kHealthy;
  std::string message;
  std::optional<Time> heard;
  std::optional<Time> down_since;
  bool degraded_too_long = false;
  std::map<std::string, Instance> instances;
  bool held_paused = false;  // No report ends its pause.
  bool last_run_failed = false;
  std::optional<Time> last_success;
  std::string cluster;  // Set on a watcher's own agent.

  [[nodiscard]] Duration Threshold() const { return interval + grace; }
  [[nodiscard]] bool IsBehind(const std::string& watcher) const {
    return declared_by == Source::kApi && Contains(parents, watcher);
  }
};

inline constexpr std::string_view kClusterLabel = "kubernetes_cluster";
inline constexpr std::string_view kSuspendedLabel = "kubernetes_suspended";

AgentState ReadAgentState(Element agent);

// The latest runs that heartwatch has, by id.
struct KnownRuns {
  std::map<std::string, Time> open;  // With their starts.
  std::set<std::string> ended;
  bool timed = false;  // heartwatch has timed a good run, and so has a run limit of its own.
  Time last_heard;
};

KnownRuns ReadKnownRuns(Element listing);

// What to tell heartwatch of one agent now.
struct Reports {
  std::vector<Json> packets;  // Without `agent_id`.
  Time again = kNever;        // When there may be more, even if the cluster does not change.

  // Whether `time` has come. If not, that is when to look again.
  bool Reached(Time time, Time now) {
    if (now < time) again = std::min(again, time);
    return now >= time;
  }
};

// How often to repeat a report that is due every `interval`. The cap allows for a reload that
// shortens the interval, which the watcher learns of only later.
inline Duration PaceFor(Duration interval) { return std::min<Duration>(interval / 3, 30s); }

// Joins the sentences that are not empty into one line.
std::string Paragraph(std::vector<std::string> sentences);

}  // namespace heartwatch::kubernetes
