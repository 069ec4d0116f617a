#include "exporter/http/response.h"

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"

namespace heartwatch {

Response ErrorResponse(const absl::Status& error) {
  return {HttpStatusOf(error), kJsonType,
          Dump({{"error", Cause(error)}, {"code", Name(ErrorCodeOf(error))}}) + "\n"};
}

Response Untaken(const std::string& why) {
  Response response = ErrorResponse(absl::UnavailableError(why));
  response.headers = kUntakenHeader;
  return response;
}

}  // namespace heartwatch
