#pragma once

#include "exporter/api/call.h"
#include "exporter/ingest/terms.h"

namespace heartwatch::operations {

// A silence with its times as wall time, and only the first few of its agents.
struct SilenceView {
  Silence silence;
  size_t agent_count;
  bool may_lift;
};

// To a tenant, another's silence does not exist. With an `agent`, only those that fit it.
std::vector<SilenceView> ListSilences(const Call& call, const std::string& agent);
// Gives it as it was, with all its agents, so that it can be put back.
absl::StatusOr<SilenceView> RemoveSilence(const Call& call, int64_t id);

// What is silenced among some agents.
struct Silenced {
  int64_t agents = 0;                 // Now, by anything.
  std::vector<SilenceView> silences;  // The newest few that the caller may see, even if planned.
};
Silenced SilencedAmong(const Call& call, const std::vector<const AgentSummary*>& agents);

// None if the caller may not see it.
SilencePtr FindSilence(const Call& call, int64_t id);

// It becomes the caller's, unless it names one of the caller's tenants. A tenant's only ever covers
// what is that tenant's alone.
absl::StatusOr<SilenceView> AddSilence(const Call& call, Silence silence,
                                       const SilenceTerms& terms);

}  // namespace heartwatch::operations
