#pragma once

#include "exporter/api/call.h"

namespace heartwatch::operations {

// The group that the caller means by these labels, if it may push to it. A tenant's is under the
// tenant's name, unless its id is one of that tenant's already.
absl::StatusOr<push::GroupNamePtr> GroupMeantBy(const Call& call, Labels labels);

// Waits for the store as far as it must. A push that is refused is a report all the same.
absl::Status Push(const Call& call, const push::Push& push);

absl::Status DeleteGroup(const Call& call, const push::GroupName& name);

// Deletes those that are the caller's alone.
absl::Status WipeGroups(const Call& call);

// For each: whether it was taken or a later push is here already, or else why it is refused.
absl::StatusOr<std::vector<absl::StatusOr<bool>>> ImportGroups(const Call& call,
                                                               std::vector<push::Group> groups);

// Those that the caller may see, in order of their agents.
std::vector<push::Group> Groups(const Call& call);

}  // namespace heartwatch::operations
