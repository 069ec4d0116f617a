#include "exporter/runtime/command_runner.h"

#include "exporter/runtime/subprocess.h"

namespace heartwatch {

CommandRunner::CommandRunner(Engine& engine, AuthoritySource authority)
    : engine_(engine), authority_(std::move(authority)) {
  engine.WakeWhen([](const Core& core) { return core.HasCommand() ? kAtOnce : kNever; },
                  [this] { bell_.Ring(); });
}

void CommandRunner::Run() {
  while (!stopping_) {
    if (authority_() != Authority::kFull) {
      bell_.Sleep(100ms);
      continue;
    }
    const std::optional<Command> command =
        engine_.With([](Core& core, Time now) { return core.TakeCommand(now); });
    if (!command) {
      bell_.Sleep(1h);
      continue;
    }
    bell_.Ring();  // There may be more for the next worker.
    const ConfigPtr config = engine_.config();
    // An agent's logs may well show the token that it reports with.
    const CommandResult result =
        RunSubprocess(command->arguments, config->command_timeout,
                      config->SecretsAround(command->agent), [this] { return WhyCutOff(); });
    if (stopping_ && !result.succeeded) break;
    engine_.With([&](Core& core, Time now) { core.FinishCommand(*command, result, now); });
  }
  bell_.Ring();
}

std::string_view CommandRunner::WhyCutOff() const {
  if (stopping_) return "heartwatch is stopping";
  return authority_() < Authority::kFinishCommands ? "another instance may be taking over" : "";
}

void CommandRunner::Stop() {
  stopping_ = true;
  bell_.Ring();
}

}  // namespace heartwatch
