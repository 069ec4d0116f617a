#include "exporter/runtime/spool_reader.h"

#include <filesystem>

#include "evaluator/base/status.h"
#include "exporter/ingest/refused_agent.h"
#include "exporter/runtime/clocks.h"
#include "exporter/runtime/log.h"
#include "exporter/runtime/word_search.h"

namespace heartwatch {
namespace {

// For what inotify cannot see, such as writes from another machine.
constexpr Duration kRescanEvery = 10s;

// Nobody will try a file again that could not be read, so that is no passing cause.
RefusalCause RefusalCauseOfFile(const absl::Status& error) {
  const RefusalCause cause = RefusalCauseOf(error);
  return cause == RefusalCause::kUnavailable ? RefusalCause::kInvalid : cause;
}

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

void SpoolReader::OnFile(const SpoolRow& file, absl::StatusOr<Heartbeat> beat) {
  absl::Status status = beat.status();
  if (beat.ok() && beat->agent_id == kSelfId) {
    std::error_code unrelated;
    if (std::filesystem::equivalent(file.path, engine_.config()->self.packet_file, unrelated))
      return;
    status = SelfIdRefusal();
  }
  if (status.ok()) SearchOutsideLock(*beat, engine_);
  engine_.With([&](Core& core, Time now) {
    if (status.ok()) status = core.Report(*beat, now).status();
    core.MarkSpoolFile(file.path, file.stamp);
  });
  if (status.ok()) return telemetry_.CountAccepted(1);
  const RefusalCause cause = RefusalCauseOfFile(status);
  const std::string id = beat.ok() ? beat->agent_id : RefusedAgent(status);
  const std::string error = fmt::format("{} is ignored: {}", OneLine(file.path),
                                        Replace(Cause(status), file.path + ": ", ""));
  telemetry_.CountSpoolError();
  telemetry_.CountRefused(cause);
  telemetry_.Trace({cause, Redact(id, SecretsAround(id)), error, "a packet file"});
}

}  // namespace heartwatch
