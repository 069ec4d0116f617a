#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exporter/http/request.h"
#include "exporter/http/response.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

// Passes requests to another instance, and brings back its answers. Bodies stream both ways.
//
// The request keeps its URL and its headers, Host and X-Forwarded-For among them, and gains nothing
// that gives it any right. So the other instance judges it as if it had been sent there.
class Forwarder {
 public:
  // Marks a request that has been passed on once, and must not be again.
  static constexpr const char* kHeader = "Heartwatch-Forwarded";
  static bool HasRelayed(const Request& request) { return !request.Header(kHeader).empty(); }

  Forwarder();
  ~Forwarder();

  // Returns nothing if the request was not acted on, and so may be tried again. Returns an error if
  // this instance must answer with one. It waits for an answer only while `worth_waiting`. Any
  // thread may call it.
  std::optional<absl::StatusOr<Response>> Pass(Request& request, const std::string& url,
                                               const std::function<bool()>& worth_waiting);

 private:
  class ForwardedRequest;

  // libcurl multi handles, each with the connection that it has kept alive.
  Mutex mutex_;
  std::vector<void*> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
