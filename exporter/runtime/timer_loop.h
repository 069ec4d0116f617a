#pragma once

#include "exporter/runtime/bell.h"
#include "exporter/runtime/engine.h"
#include "exporter/runtime/pulse.h"

namespace heartwatch {

// Sleeps until the core's next timer, and fires it.
class TimerLoop {
 public:
  explicit TimerLoop(Engine& engine);

  // Returns after Stop.
  void Run();
  void Stop() { stopping_ = true; }
  [[nodiscard]] bool Turning() const { return pulse_.Alive(); }

 private:
  Engine& engine_;
  Bell bell_;
  Pulse pulse_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace heartwatch
