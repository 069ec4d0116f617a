#pragma once

#include "exporter/ingest/spool.h"
#include "exporter/runtime/engine.h"
#include "exporter/runtime/telemetry.h"

namespace heartwatch {

// Feeds packet files to the core.
class SpoolReader {
 public:
  // Reads all that is there before it returns.
  SpoolReader(Engine& engine, Telemetry& telemetry, const std::vector<SpoolRow>& known);

  // Returns after Stop.
  void Run();
  void Stop() { stopping_ = true; }

 private:
  std::vector<std::string> SecretsAround(const std::string& id);
  void OnFile(const SpoolRow& file, absl::StatusOr<Heartbeat> beat);

  Engine& engine_;
  Telemetry& telemetry_;
  Spool spool_;
  ConfigPtr scanned_with_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace heartwatch
