#pragma once

#include "evaluator/store/runs.h"
#include "exporter/api/agent_view.h"
#include "exporter/api/call.h"
#include "exporter/api/settings_view.h"

namespace heartwatch::operations {

// Looking. To a tenant, another's agent is the same as none.

struct AgentDetail {
  AgentView view;
  SettingsView settings;
  bool has_output;
  Output unstored_output;  // None if the store has the latest.
};
absl::StatusOr<AgentDetail> Describe(const Call& call, const std::string& id);

// Agents of a snapshot as they are now, without those that have gone.
using SummaryViews = std::deque<std::pair<const AgentSummary*, AgentView>>;
// Cuts `summaries` short where the page is full.
SummaryViews View(const Call& call, std::span<const AgentSummary* const>& summaries);

// For paging, an agent's open runs are numbered on from those that have ended.
struct OpenRuns {
  int64_t ended = 0;
  std::vector<PastRun> runs;  // Newest first.
};
absl::StatusOr<OpenRuns> OpenRunsOf(const Call& call, const std::string& id);

bool IsWatched(const Call& call, const std::string& id);

// The watched agent that `match` means alone, because it is its id.
std::optional<std::string> NamedBy(const Call& call, const std::string& match);

// Changing. A tenant may change only what is its alone. Each waits for the store.

// Both refuse an incident that has changed after `as_of`. The first returns whether it was not
// acknowledged before.
absl::StatusOr<bool> Acknowledge(const Call& call, const std::string& id, Time as_of);
absl::Status Unacknowledge(const Call& call, const std::string& id, Time as_of);

// Without `manual_resume`, the agent's setting decides. Returns which it was.
absl::StatusOr<bool> Pause(const Call& call, const std::string& id,
                           std::optional<bool> manual_resume);
absl::Status Resume(const Call& call, const std::string& id);
absl::Status Archive(const Call& call, const std::string& id);
absl::Status Purge(const Call& call, const std::string& id);
absl::Status ReplaceKey(const Call& call, const std::string& id);

// Declares the schedule that its runs show, in `zone` or else its own, and keeps its other
// settings.
absl::Status KeepLearned(const Call& call, const std::string& id,
                         std::optional<absl::TimeZone> zone);

// What a declaration may replace.
struct Preconditions {
  bool only_if_new = false;
  std::string_view etags;  // As in If-Match. Empty for any.
};
// Returns whether the API had not declared it before.
absl::StatusOr<bool> Declare(const Call& call, const std::string& id, Declaration declaration,
                             const Preconditions& only);

// One of a list. `key` says why it was refused, if it was.
struct Declaring {
  std::string id;
  Declaration declaration;
  absl::StatusOr<std::string> key = "";
};
// Declares those that have not been refused, and gives each its key. Fails only for the store.
absl::Status DeclareAll(const Call& call, std::vector<Declaring>& all);

// What became of each of a list. Ids that the caller may not control count as recovered.
struct Acknowledgements {
  std::vector<std::string> done;
  int64_t covered = 0;  // By its cause's, or by one that it had already.
  int64_t recovered = 0;
  int64_t changed = 0;
};
// `ids` are in order. One whose cause is among them is left to that.
absl::StatusOr<Acknowledgements> AcknowledgeAll(const Call& call,
                                                const std::vector<std::string>& ids, Time as_of);
// Returns how many it took back.
absl::StatusOr<int64_t> UnacknowledgeAll(const Call& call, const std::vector<std::string>& ids,
                                         Time as_of);

// Whether no ping is to end a pause. Release 0.2.0 kept that as a note of the declaration.
inline bool ResumesManually(const Settings& settings, const Declaration* declaration) {
  return settings.manual_resume ||
         (declaration != nullptr && declaration->notes.contains("manual_resume"));
}
inline bool ResumesManually(const Agent& agent) {
  return ResumesManually(*agent.settings, agent.declaration.get());
}

// The key for a declaration that names none: the one that the agent's job may be using, if any.
std::string LastingKey(const Core& core, const Agent* agent);

}  // namespace heartwatch::operations
