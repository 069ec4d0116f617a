#pragma once

#include "exporter/runtime/authority.h"
#include "exporter/runtime/bell.h"
#include "exporter/runtime/engine.h"

namespace heartwatch {

// Runs the log and stop commands that the core asks for.
class CommandRunner {
 public:
  static constexpr int kAtATime = 4;

  CommandRunner(Engine& engine, AuthoritySource authority);

  // One worker. Returns after Stop.
  void Run();

  // Kills what is running. The core will ask for it again after a restart.
  void Stop();

 private:
  [[nodiscard]] std::string_view WhyCutOff() const;

  Engine& engine_;
  AuthoritySource authority_;
  Bell bell_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace heartwatch
