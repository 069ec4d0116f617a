#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace heartwatch {

inline std::string Cause(const absl::Status& status) { return std::string(status.message()); }

// The same error, as "subject: cause".
inline absl::Status Explained(std::string_view subject, const absl::Status& status) {
  return {status.code(), std::string(subject).append(": ").append(Cause(status))};
}

}  // namespace heartwatch
