#pragma once

#include <absl/status/statusor.h>

#include <future>
#include <memory>
#include <vector>

#include "exporter/api/call.h"
#include "exporter/http/server.h"
#include "exporter/runtime/command_runner.h"
#include "exporter/runtime/mutex.h"
#include "exporter/runtime/self_beat.h"
#include "exporter/runtime/sender.h"
#include "exporter/runtime/spool_reader.h"
#include "exporter/runtime/timer_loop.h"
#include "exporter/service/data_dir.h"

namespace heartwatch {

// The running heartwatch: the core, and the threads that connect it to the world.
//
// Once started it is never destroyed. A hung disk or client can hold a thread for ever, so the
// process ends after Stop without waiting for them.
class Service {
 public:
  static absl::StatusOr<std::unique_ptr<Service>> Open(const ConfigSource& source);

  absl::Status Start();

  // Call it about twice a second.
  void Tick();

  // A bad configuration leaves the old one running.
  absl::Status Reload();

  // Lets requests under way end, and stores everything, in a few seconds at most. Returns whether
  // the store got it all.
  bool Stop();

  [[nodiscard]] bool LoopsTurning() const { return timers_.Turning() && sender_.Turning(); }

 private:
  Service(ConfigSource source, const ConfigPtr& config, DataDir directory,
          std::unique_ptr<Store> store, Changes stored);

  Core::Listeners Listeners();
  absl::Status Apply(const absl::StatusOr<ConfigPtr>& config)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(reload_mutex_);

  ConfigSource source_;
  DataDir directory_;
  bool restarted_;
  std::vector<SpoolRow> spool_read_;
  Telemetry telemetry_;
  Engine engine_;
  StoreWriter store_;
  TimerLoop timers_;
  Sender sender_;
  CommandRunner commands_;
  SelfBeat self_;
  SpoolReader spool_;
  Backend backend_;
  HttpServer server_;

  Mutex reload_mutex_;
  std::vector<std::future<void>> awaited_at_stop_;
  std::optional<Time> deaf_since_;
};

}  // namespace heartwatch
