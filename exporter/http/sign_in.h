#pragma once

#include "exporter/http/access.h"

namespace heartwatch {

// The person whom the proxy names in a request that has shown `secret`, the one of `sign_in`.
absl::StatusOr<Caller> SignedIn(const Request& request, const SignIn& sign_in, std::string secret);

}  // namespace heartwatch
