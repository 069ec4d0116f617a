#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <vector>

namespace heartwatch {

// The files that `pattern` names from `base`, in the order of their names. Wildcards pass over
// hidden names and the leftovers of editors and package managers.
//
// glob(3) takes what it cannot look at for what is not there. Here that is an error, and so is a
// link that leads nowhere, or a missing path before the first wildcard.
absl::StatusOr<std::vector<std::filesystem::path>> FindFiles(const std::filesystem::path& base,
                                                             const std::filesystem::path& pattern);

}  // namespace heartwatch
