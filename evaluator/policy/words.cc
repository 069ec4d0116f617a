#include "evaluator/policy/words.h"

#include "evaluator/policy/run_rules.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

const std::string* FirstWordIn(const Heartbeat& beat, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    for (const std::string* text : {&beat.output, &beat.full_output, &beat.message}) {
      if (text->find(word) != std::string::npos) return &word;
    }
  }
  return nullptr;
}

Heartbeat Recast(Heartbeat beat, BeatType type, bool failed) {
  beat.type = type;
  beat.run_failed = failed;
  return beat;
}

}  // namespace

std::optional<Heartbeat> DecideByWords(const Heartbeat& beat, const Settings& settings) {
  using enum BeatType;
  if (!beat.IsOfRun()) return std::nullopt;
  if (const std::string* word = FirstWordIn(beat, settings.failure_words)) {
    Heartbeat failure = Recast(beat, kRunFinished, true);
    failure.Remark(fmt::format("The output has '{}', one of its failure_words", *word));
    return failure;
  }
  if (FirstWordIn(beat, settings.success_words) != nullptr) {
    Heartbeat success = Recast(beat, kRunFinished, false);
    if (HasBadExitCode(beat, settings)) success.exit_code.reset();
    return success;
  }
  if (FirstWordIn(beat, settings.start_words) != nullptr) return Recast(beat, kRunStarted, false);

  // Healthchecks ignores all the rest. That would lose failures, and the good runs of a job that
  // has only failure words.
  const bool failed = beat.IsMarkedFailed() || HasBadExitCode(beat, settings);
  if (settings.fail_without_words && beat.type == kRunFinished && !failed) {
    Heartbeat failure = Recast(beat, kRunFinished, true);
    failure.Remark("The output has none of its success_words");
    return failure;
  }
  if (settings.success_words.empty() || beat.type == kRunStarted || failed) return std::nullopt;
  return Recast(beat, kLog, false);
}

}  // namespace heartwatch
