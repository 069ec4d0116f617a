#pragma once

#include "exporter/healthchecks/check.h"

namespace heartwatch::healthchecks::operations {

// `name` is a check's UUID or, to look at it, its `unique_key`. A tenant may change only what is
// its alone. Each change waits for the store, and gives the check as it leaves it.

absl::StatusOr<Check> Find(const Call& call, const std::string& name);

struct CheckRuns {
  Check check;
  int64_t ended;
  int64_t side_pings = 0;
  std::vector<Run> open;  // Their starts are wall times.
};
absl::StatusOr<CheckRuns> FindWithRuns(const Call& call, const std::string& name);

absl::StatusOr<Check> Delete(const Call& call, const std::string& name);
absl::StatusOr<Check> Pause(const Call& call, const std::string& name);
absl::StatusOr<Check> Resume(const Call& call, const std::string& name);
absl::StatusOr<Check> Update(const Call& call, const std::string& name, const Json& sent);

// Makes a check of `meant`, or updates the one that `unique` finds by what was `sent`.
struct Saved {
  Check check;
  bool created;
};
absl::StatusOr<Saved> Save(const Call& call, const Json& sent, const Json& meant);

// These two check nobody's access: a badge's URL is its secret.
std::optional<Check> WithBadge(const Call& call, const std::string& key);
Signer SignerOf(const Call& call);

}  // namespace heartwatch::healthchecks::operations
