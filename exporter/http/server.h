#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <deque>
#include <functional>
#include <string>

#include "exporter/http/incoming.h"
#include "exporter/http/queue_probe.h"
#include "exporter/http/request.h"
#include "exporter/http/response.h"
#include "exporter/http/worker_pool.h"
#include "exporter/runtime/mutex.h"

struct mg_context;

namespace heartwatch {

// civetweb, with every path answered by one handler. The handler runs on a 256 kB stack.
// Once listening, the server stays until the process ends.
class HttpServer {
 public:
  using Handler = std::function<Response(Request&)>;

  // Is told of a request that never reached the handler, and why.
  using RejectionHandler = std::function<void(Request&, const absl::Status&)>;

  HttpServer(Handler handler, RejectionHandler on_rejected)
      : handler_(std::move(handler)), on_rejected_(std::move(on_rejected)) {}

  // Returns the address with the port that it got.
  absl::StatusOr<std::string> Listen(const std::string& address, int connections);

  // Cuts off clients that are too slow. Returns whether the server is deaf: connections hold the
  // threads, and new ones wait long for them.
  bool Tick();

  // From now on, every request gets a 503.
  void Refuse() { refusing_ = true; }
  void AwaitAnswers(Duration longest) const;

 private:
  struct Worker {
    std::atomic<const mg_connection*> connection = nullptr;
    std::atomic<AwakeTime> deadline = AwakeTime::max();
    std::atomic<AwakeTime> resting_since = AwakeTime::max();  // On a kept-alive connection.
  };

  static HttpServer& Of(const mg_context* context);
  static Worker& WorkerOf(const mg_connection* connection);
  void CutOff(bool full);
  int Serve(mg_connection* connection, Incoming& incoming, RequestHead head);
  void Reject(mg_connection* connection, int status, const std::string& cause);
  Response Answer(Request& request);
  [[nodiscard]] bool KeepsAlive(const Request& request, bool by_default) const;

  Handler handler_;
  RejectionHandler on_rejected_;
  const mg_context* context_ = nullptr;
  int port_ = 0;
  WorkerPool pool_;
  std::optional<QueueProbe> probe_;
  std::atomic<int> answering_ = 0;
  std::atomic<bool> heard_ = false;
  std::atomic<bool> refusing_ = false;

  Mutex mutex_;
  std::deque<Worker> workers_ ABSL_GUARDED_BY(mutex_);
  std::string first_complaint_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
