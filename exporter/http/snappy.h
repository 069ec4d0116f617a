#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

namespace heartwatch {

// Expands snappy's framed form. It stops once it has more than `limit` bytes.
absl::StatusOr<std::string> ExpandSnappy(std::string_view frames, size_t limit);

}  // namespace heartwatch
