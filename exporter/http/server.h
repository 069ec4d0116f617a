#pragma once

#include <absl/status/statusor.h>
#include <pthread.h>

#include <atomic>
#include <deque>
#include <functional>
#include <string>

#include "exporter/http/request.h"
#include "exporter/http/response.h"
#include "exporter/runtime/mutex.h"

struct mg_context;

namespace heartwatch {

// civetweb, with every path answered by one handler. The handler runs on a 100 kB stack.
// Once listening, the server stays until the process ends.
class HttpServer {
 public:
  using Handler = std::function<Response(Request&)>;

  explicit HttpServer(Handler handler) : handler_(std::move(handler)) {}

  // Returns the address with the port that it got.
  absl::StatusOr<std::string> Listen(const std::string& address);

  // Cuts off clients that are too slow. Returns whether the server is deaf: every thread is held by
  // a connection, and no request has arrived since the last call.
  bool Tick();

  // From now on, every request gets a 503.
  void Refuse() { refusing_ = true; }
  void AwaitAnswers(Duration longest) const;

 private:
  struct Worker {
    pthread_t thread = pthread_self();
    std::atomic<AwakeTime> deadline = AwakeTime::max();
  };

  static HttpServer& Of(const mg_context* context);
  int Serve(mg_connection* connection);
  Response Answer(Request& request);
  [[nodiscard]] bool KeepsAlive(const Request& request) const;

  Handler handler_;
  std::atomic<int> connections_ = 0;
  std::atomic<int> answering_ = 0;
  std::atomic<bool> heard_ = false;
  std::atomic<bool> refusing_ = false;

  Mutex mutex_;
  std::deque<Worker> workers_ ABSL_GUARDED_BY(mutex_);
  std::string first_complaint_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
