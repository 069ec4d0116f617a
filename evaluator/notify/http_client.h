#pragma once

#include <functional>
#include <map>
#include <memory>

#include "evaluator/notify/exchange.h"

namespace heartwatch {

// Many requests at once on one thread, with connections kept alive.
class HttpClient {
 public:
  HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // `done` is called from Poll.
  void Start(HttpRequest request, std::function<void(HttpAnswer)> done);

  // Returns when a request has ended, when there is more to do, on Wake, or after `longest`.
  void Poll(Duration longest);

  // The only method that other threads may call.
  void Wake();

  HttpAnswer Fetch(HttpRequest request);

 private:
  struct Transfer;
  bool Step();

  void* multi_;
  std::map<void*, std::unique_ptr<Transfer>> transfers_;
};

}  // namespace heartwatch
