#include "exporter/api/silence_reach.h"

#include "evaluator/base/status.h"
#include "exporter/api/agent_filter.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/silence_operations.h"

namespace heartwatch {
namespace {

// Returns whether any fits.
bool Collect(SilenceReach& reach, const Caller& caller, const AgentFilter& filter,
             absl::FunctionRef<bool(const AgentSummary&)> fits) {
  for (const auto* list : {&reach.snapshot->down, &reach.snapshot->others}) {
    for (const AgentSummary& agent : *list) {
      if (!fits(agent) || !filter.Passes(agent)) continue;
      if (caller.Controls(agent.settings->tenants)) {
        reach.agents.push_back(&agent);
      } else {
        ++reach.shared;
      }
    }
  }
  return !reach.agents.empty() || reach.shared > 0;
}

}  // namespace

absl::StatusOr<SilenceReach> ReachOfSilence(const Call& call) {
  absl::StatusOr<AgentFilter> filter = AgentFilter::Read(call, {"match", "silence"});
  const absl::StatusOr<std::string> given = filter.ok() ? call.Match() : filter.status();
  const auto id = given.ok() ? call.After("silence") : given.status();
  if (!id.ok()) return id.status();

  SilenceReach reach{call.backend.snapshots.For(call), {}, 0, ""};
  if (const std::optional<int64_t> number = *id) {
    const SilencePtr silence = operations::FindSilence(call, *number);
    if (!silence) return absl::NotFoundError("no such silence");
    Collect(reach, call.caller, *filter, [&](const AgentSummary& agent) {
      return silence->Fits(agent.id) && MayControl(silence->tenant, agent.settings->tenants);
    });
    reach.match = silence->match;
    return reach;
  }
  if (const std::string match = OneLine(*given); !match.empty()) {
    const std::optional<std::string> named = operations::NamedBy(call, match);
    const auto fits = [&](const AgentSummary& agent) {
      return named ? agent.id == *named : GlobMatches(match, agent.id);
    };
    if (Collect(reach, call.caller, *filter, fits) || named) {
      reach.match = match;
      return reach;
    }
    if (absl::Status read = filter->Search(match); !read.ok()) return Explained("match", read);
  }
  Collect(reach, call.caller, *filter, [](const AgentSummary&) { return true; });
  return reach;
}

}  // namespace heartwatch
