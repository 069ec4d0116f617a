#pragma once

#include "evaluator/inquiry/audit.h"
#include "evaluator/inquiry/forecast.h"
#include "evaluator/inquiry/replay.h"
#include "exporter/api/call.h"

namespace heartwatch::operations {

// None if the caller sees no such agent.
std::optional<Excerpt> TakeExcerpt(const Call& call, const std::string& id);

// Shows the audit all of the core that the caller may see.
void ShowCore(const Call& call, Audit& audit);

// Of a draft for the whole fleet, or of a declaration for one agent. Its `range` is left open.
absl::StatusOr<Proposal> Propose(const Call& call, std::string_view draft);
absl::StatusOr<Proposal> Propose(const Call& call, const std::string& id, Declaration declaration);

}  // namespace heartwatch::operations
