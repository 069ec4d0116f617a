#pragma once

#include <absl/status/statusor.h>

#include <string>

namespace heartwatch {

// Copies a store of either engine, in use or not, to a new SQLite file.
absl::Status BackUpStore(const std::string& address, const std::string& file);

// These move a whole store between engines, with the key that signs links. Each refuses a database
// that an instance is using and a target that is not empty, and leaves its source as it is.
absl::Status CopyToPostgres(const std::string& path, const std::string& url,
                            const std::string& link_key);
absl::StatusOr<std::string> CopyFromPostgres(const std::string& url, const std::string& path);

}  // namespace heartwatch
