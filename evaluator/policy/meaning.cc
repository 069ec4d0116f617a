#include "evaluator/policy/meaning.h"

#include <fmt/core.h>

#include <cstring>

#include "evaluator/base/text.h"
#include "evaluator/policy/run_rules.h"

namespace heartwatch {
namespace {

// memmem takes linear time, which `find` does not.
bool HasWord(const Heartbeat& beat, const std::string& word) {
  if (const auto known = beat.searched.find(word); known != beat.searched.end())
    return known->second;
  return std::ranges::any_of(
      std::array{&beat.output, &beat.full_output, &beat.message}, [&](const std::string* text) {
        return memmem(text->data(), text->size(), word.data(), word.size()) != nullptr;
      });
}

const std::string* FirstWordIn(const Heartbeat& beat, const std::vector<std::string>& words) {
  const auto found = std::ranges::find_if(words, [&](auto& word) { return HasWord(beat, word); });
  return found == words.end() ? nullptr : &*found;
}

Heartbeat Recast(Heartbeat beat, BeatType type, bool failed) {
  beat.type = type;
  beat.run_failed = failed;
  return beat;
}

bool HoldsWork(const Agent& agent, const std::string& name) {
  const std::vector<Instance>& instances = agent.replicas->instances;
  const auto found = std::ranges::find(instances, name, &Instance::name);
  return instances.empty() ? agent.busy : found != instances.end() && found->busy;
}

}  // namespace

void SearchForWords(Heartbeat& beat, const Settings& settings) {
  for (const auto* words :
       {&settings.failure_words, &settings.success_words, &settings.start_words}) {
    for (const std::string& word : *words) beat.searched.emplace(word, HasWord(beat, word));
  }
}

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

  // Healthchecks ignores every report with none of the words. That would lose failures, and the
  // good runs of a job that has only failure words.
  const bool failed = beat.IsMarkedFailed() || HasBadExitCode(beat, settings);
  if (settings.fail_without_words && beat.type == kRunFinished && !failed) {
    Heartbeat failure = Recast(beat, kRunFinished, true);
    failure.Remark("The output has none of its success_words");
    return failure;
  }
  if (settings.success_words.empty() || beat.type == kRunStarted || failed) return std::nullopt;
  Heartbeat log = Recast(beat, kLog, false);
  log.via.ignored = beat.type != kLog;
  return log;
}

bool EndsRun(const Heartbeat& beat, const Agent& agent) {
  if (beat.type == BeatType::kStopped) {
    return beat.IsMarkedFailed() || (agent.settings->MayIdle() && IsCrash(beat) &&
                                     (beat.busy || HoldsWork(agent, beat.instance)));
  }
  if (beat.type != BeatType::kHeartbeat) return beat.type == BeatType::kRunFinished;
  if (beat.may_end_run && !agent.work->runs.empty()) return true;
  if (!beat.exit_code) return false;
  // Some clients send an exit code of 0 in every packet, which must not make a service a daily job.
  const bool awaits_result = agent.IsJob() || !agent.work->failures.empty();
  return HasBadExitCode(beat, *agent.settings) || (awaits_result && agent.work->runs.empty());
}

bool ShowsJob(const Heartbeat& beat, const Agent& agent) {
  if (agent.job) return false;
  // A service may report runs as well. Its heartbeats go on being expected.
  const bool may_be_job = !agent.heard_at || agent.settings->kind == Kind::kPresence;
  return may_be_job &&
         (beat.IsOfRun() || (beat.type == BeatType::kHeartbeat && EndsRun(beat, agent)));
}

bool IsCrash(const Heartbeat& stop) {
  return !Contains(std::array<int64_t, 3>{0, 130, 143}, stop.exit_code.value_or(0));
}

}  // namespace heartwatch
