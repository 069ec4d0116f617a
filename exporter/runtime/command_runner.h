#pragma once

#include "exporter/runtime/bell.h"
#include "exporter/runtime/engine.h"
#include "exporter/runtime/mandate.h"

namespace heartwatch {

// Runs the log and stop commands that the core asks for.
class CommandRunner {
 public:
  static constexpr int kAtATime = 4;

  CommandRunner(Engine& engine, MandateSource mandate);

  // One worker. Returns after Stop.
  void Run();

  // Kills what is running. The core will ask for it again after a restart.
  void Stop();

 private:
  [[nodiscard]] std::string_view WhyCutOff() const;

  Engine& engine_;
  MandateSource mandate_;
  Bell bell_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace heartwatch
