#pragma once

#include "evaluator/notify/courier.h"
#include "exporter/runtime/authority.h"
#include "exporter/runtime/engine.h"
#include "exporter/runtime/pulse.h"
#include "exporter/runtime/telemetry.h"

namespace heartwatch {

// Sends what the outbox has ready, and tells the core how each attempt ended.
class Sender {
 public:
  Sender(Engine& engine, Telemetry& telemetry, std::string signing_key, AuthoritySource authority);

  // After Stop it starts nothing new, and returns once the requests under way have ended.
  void Run();
  void Stop();

  // From now on it sends only what is about heartwatch itself, authority or not, and lets the rest
  // go.
  void KeepToOwnNews() { own_news_only_ = true; }

  [[nodiscard]] bool Turning() const { return pulse_.Alive(); }

 private:
  void Send(Delivery taken, Time wall);
  void Settle(const Delivery& delivery, const Outcome& outcome);
  void Finish(const Delivery& delivery, const Outcome& outcome);

  Engine& engine_;
  Telemetry& telemetry_;
  std::string signing_key_;
  AuthoritySource authority_;
  Courier courier_;
  size_t in_flight_ = 0;
  Pulse pulse_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> own_news_only_ = false;
};

}  // namespace heartwatch
