#include "exporter/http/errors.h"

#include <absl/strings/cord.h>

#include <algorithm>

namespace heartwatch {
namespace {

constexpr const char* kCodePayload = "heartwatch/code";

struct ErrorKind {
  absl::StatusCode cause;
  int http_status;
  ErrorCode code;
};

// A limit is no 429, since clients try that again, and waiting does not lift it.
constexpr auto kErrorKinds = std::to_array<ErrorKind>({
    {absl::StatusCode::kInvalidArgument, 400, ErrorCode::kInvalid},
    {absl::StatusCode::kResourceExhausted, 400, ErrorCode::kLimitReached},
    {absl::StatusCode::kUnauthenticated, 401, ErrorCode::kUnauthenticated},
    {absl::StatusCode::kPermissionDenied, 403, ErrorCode::kForbidden},
    {absl::StatusCode::kNotFound, 404, ErrorCode::kNotFound},
    {absl::StatusCode::kUnimplemented, 405, ErrorCode::kMethodNotAllowed},
    {absl::StatusCode::kDeadlineExceeded, 408, ErrorCode::kTimeout},
    {absl::StatusCode::kFailedPrecondition, 409, ErrorCode::kConflict},
    {absl::StatusCode::kAlreadyExists, 412, ErrorCode::kAlreadyExists},
    {absl::StatusCode::kOutOfRange, 413, ErrorCode::kTooLarge},
    {absl::StatusCode::kUnavailable, 503, ErrorCode::kUnavailable},
});

ErrorKind KindOfError(const absl::Status& error) {
  const auto* kind = std::ranges::find(kErrorKinds, error.code(), &ErrorKind::cause);
  return kind != kErrorKinds.end() ? *kind : ErrorKind{error.code(), 500, ErrorCode::kInternal};
}

}  // namespace

absl::Status WithCode(ErrorCode code, absl::Status error) {
  error.SetPayload(kCodePayload, absl::Cord(std::string(Name(code))));
  return error;
}

ErrorCode ErrorCodeOf(const absl::Status& error) {
  const std::string narrower(error.GetPayload(kCodePayload).value_or(absl::Cord()));
  return ParseName<ErrorCode>(narrower).value_or(KindOfError(error).code);
}

int HttpStatusOf(const absl::Status& error) { return KindOfError(error).http_status; }

}  // namespace heartwatch
