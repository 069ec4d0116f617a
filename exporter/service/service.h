#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "exporter/http/server.h"
#include "exporter/service/data_dir.h"
#include "exporter/service/leader_router.h"

namespace heartwatch {

// The running heartwatch: the HTTP server, and behind it a runtime of its own on SQLite, or its
// place among the instances that share a PostgreSQL database.
//
// Once started it is never destroyed. A hung disk or client can hold a thread for ever, so the
// process ends after Stop without waiting for them.
class Service {
 public:
  static absl::StatusOr<std::unique_ptr<Service>> Open(const ConfigSource& source);

  absl::Status Start();

  // Call it about twice a second.
  void Tick() {
    const bool deaf = server_.Tick();
    runtime()->NoteDeafness(deaf);
    if (roles_) roles_->NoteDeafness(deaf);
  }

  // Says what changed. A bad configuration leaves the old one running.
  absl::StatusOr<std::string> Reload(const std::string& who);

  // Lets requests under way end, stores everything and hands over, in a few seconds at most.
  // Returns whether the store got it all.
  bool Stop();

  [[nodiscard]] bool LoopsTurning() const { return runtime()->LoopsTurning(); }

 private:
  explicit Service(ConfigSource source);

  absl::Status OpenAlone(const ConfigPtr& config);
  absl::Status OpenShared(const ConfigPtr& config);
  CoreRuntime::SharedServices ServicesFor(std::string store_address);
  [[nodiscard]] std::shared_ptr<CoreRuntime> runtime() const {
    return roles_ ? roles_->role().runtime : only_runtime_;
  }
  [[nodiscard]] ConfigPtr Running() const {
    return roles_ ? roles_->config() : only_runtime_->config();
  }
  absl::StatusOr<std::string> Apply(const absl::StatusOr<ConfigPtr>& config)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(reload_mutex_);

  ConfigSource source_;
  Telemetry telemetry_;

  DataDir directory_;
  std::shared_ptr<CoreRuntime> only_runtime_;

  std::unique_ptr<RoleManager> roles_;
  std::unique_ptr<LeaderRouter> router_;

  HttpServer server_;

  Mutex reload_mutex_;
};

}  // namespace heartwatch
