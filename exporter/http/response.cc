#include "exporter/http/response.h"

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"

namespace heartwatch {

int HttpStatusOf(const absl::Status& error) {
  using enum absl::StatusCode;
  switch (error.code()) {
    case kInvalidArgument:
    case kResourceExhausted:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kUnimplemented:
      return 405;
    case kDeadlineExceeded:
      return 408;
    case kFailedPrecondition:
      return 409;
    case kAlreadyExists:
      return 412;
    case kOutOfRange:
      return 413;
    case kUnavailable:
      return 503;
    default:
      return 500;
  }
}

Response ErrorResponse(const absl::Status& error) {
  return {HttpStatusOf(error), kJsonType, Dump({{"error", Cause(error)}}) + "\n"};
}

Response Untaken(const std::string& why) {
  Response response = ErrorResponse(absl::UnavailableError(why));
  response.headers = kUntakenHeader;
  return response;
}

}  // namespace heartwatch
