#pragma once

#include <absl/status/status.h>

#include "evaluator/base/names.h"

namespace heartwatch {

// What a program may rely on in an error answer. The wording is for people, and may change.
enum class ErrorCode : uint8_t {
  kInvalid,
  kLimitReached,
  kUnauthenticated,
  kForbidden,
  kNotFound,
  kNoSuchRoute,
  kMethodNotAllowed,
  kTimeout,
  kConflict,
  kAlreadyExists,
  kTooLarge,
  kInternal,
  kUnavailable,
  kTooManyReads,
  kNotStored,
  kNotSignedIn,
  kNoGrant,
  kChanged,
};
constexpr auto NamesOf(ErrorCode) {
  return Names("invalid", "limit-reached", "unauthenticated", "forbidden", "not-found",
               "no-such-route", "method-not-allowed", "timeout", "conflict", "already-exists",
               "too-large", "internal", "unavailable", "too-many-reads", "not-stored",
               "not-signed-in", "no-grant", "changed");
}

// Gives an error a narrower code than that of its kind.
absl::Status WithCode(ErrorCode code, absl::Status error);

ErrorCode ErrorCodeOf(const absl::Status& error);
int HttpStatusOf(const absl::Status& error);

inline absl::Status NoSuchRoute() {
  return WithCode(ErrorCode::kNoSuchRoute, absl::NotFoundError("no such route"));
}

}  // namespace heartwatch
