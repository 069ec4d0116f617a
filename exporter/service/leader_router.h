#pragma once

#include "exporter/cluster/forwarder.h"
#include "exporter/service/role_manager.h"

namespace heartwatch {

// Takes every request of an instance that shares a database, and finds it the core that leads.
class LeaderRouter {
 public:
  explicit LeaderRouter(RoleManager& roles) : roles_(roles) {}

  Response Answer(Request& request);

  // Requests that are waiting for a leader get a 503.
  void StopWaiting() { stopping_ = true; }

 private:
  [[nodiscard]] bool IsAboutThisInstance(const Request& request) const;
  std::optional<Response> TryOnce(Request& request);

  // The leader never sees such a request, so a report among them is traced here.
  Response Decline(Request& request, const std::string& why);

  RoleManager& roles_;
  Forwarder forwarder_;
  std::atomic<int> waiting_ = 0;
  std::atomic<bool> stopping_ = false;
};

}  // namespace heartwatch
