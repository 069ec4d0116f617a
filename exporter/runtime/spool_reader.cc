#include "exporter/runtime/spool_reader.h"

#include <filesystem>

#include "evaluator/base/status.h"
#include "exporter/runtime/clocks.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

// For what inotify cannot see, such as writes from another machine.
constexpr Duration kRescanEvery = 10s;

}  // namespace

SpoolReader::SpoolReader(Engine& engine, Telemetry& telemetry, const std::vector<SpoolRow>& known)
    : engine_(engine),
      telemetry_(telemetry),
      spool_(known, {[this](const SpoolRow& file, const auto& beat) { OnFile(file, beat); },
                     [this](const std::string& agent) { return SecretsAround(agent); },
                     [this](const std::string& path) {
                       engine_.With([&](Core& core, Time) { core.MarkSpoolFile(path, ""); });
                     },
                     [this](const absl::Status& error) {
                       telemetry_.CountSpoolError();
                       LogWarning("spool directory {}", Cause(error));
                     }}),
      scanned_with_(engine.config()) {
  spool_.Scan(scanned_with_->spool_dirs);
}

void SpoolReader::Run() {
  SteadyTime scanned_at = SteadyClock::now();
  while (!stopping_) {
    const bool called_for = spool_.Watch(1s);
    const ConfigPtr config = engine_.config();
    if (called_for || config != scanned_with_ || SteadyClock::now() - scanned_at >= kRescanEvery) {
      spool_.Scan(config->spool_dirs);
      scanned_with_ = config;
      scanned_at = SteadyClock::now();
    }
  }
}

std::vector<std::string> SpoolReader::SecretsAround(const std::string& id) {
  std::vector<std::string> secrets = engine_.config()->secrets;
  engine_.With([&](const Core& core, Time) {
    if (const Agent* agent = core.fleet().Find(id)) secrets.push_back(core.KeyOf(*agent));
  });
  return secrets;
}

void SpoolReader::OnFile(const SpoolRow& file, const absl::StatusOr<Heartbeat>& beat) {
  absl::Status status = beat.status();
  if (beat.ok() && beat->agent_id == kSelfId) {
    std::error_code unrelated;
    if (std::filesystem::equivalent(file.path, engine_.config()->self.packet_file, unrelated))
      return;
    status = SelfIdRefusal();
  }
  engine_.With([&](Core& core, Time now) {
    if (status.ok()) status = core.Report(*beat, now).status();
    core.MarkSpoolFile(file.path, file.stamp);
  });
  telemetry_.CountHeartbeats(status.ok() ? 1 : 0, status.ok() ? 0 : 1);
  if (status.ok()) return;
  telemetry_.CountSpoolError();
  LogWarning("packet file {} is ignored: {}", file.path,
             Replace(Cause(status), file.path + ": ", ""));
}

}  // namespace heartwatch
