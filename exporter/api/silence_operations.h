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
absl::Status RemoveSilence(const Call& call, int64_t id);

// It becomes the caller's, unless it names one of the caller's tenants. A tenant's only ever covers
// what is that tenant's alone.
absl::StatusOr<SilenceView> AddSilence(const Call& call, Silence silence,
                                       const SilenceTerms& terms);

}  // namespace heartwatch::operations
