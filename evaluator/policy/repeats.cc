#include "evaluator/policy/repeats.h"

#include <fmt/ranges.h>

#include "evaluator/base/crypto.h"
#include "evaluator/policy/failed_runs.h"
#include "evaluator/policy/meaning.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// `heartwatch run` tries for two minutes, and `curl --retry 5` for less.
constexpr Duration kShortestRetry = 150s;
constexpr Duration kLongestRetry = 10min;
constexpr Duration kOvertaking = 5s;

// The text that tells two finishes apart. With a run id, only the result counts. Without one, the
// timestamp does too, or else the message and output.
std::string ResultOf(const Heartbeat& beat) {
  std::string text =
      fmt::format("{} {} {}", beat.exit_code.value_or(0), beat.IsMarkedFailed(), beat.values);
  if (beat.run_id.empty()) {
    text += beat.timestamp ? FormatTime(beat.timestamp->time) : beat.message + beat.output;
  }
  return text;
}

int64_t DigestOf(const Heartbeat& beat) { return static_cast<int64_t>(StableHash(ResultOf(beat))); }

// Release 0.2.0 stored std::hash, so that is tried too. If this build's std::hash differs, a retry
// across that upgrade counts as a new run.
bool HasSameResult(const Finish& finish, const Heartbeat& beat) {
  return finish.digest == DigestOf(beat) ||
         finish.digest == static_cast<int64_t>(std::hash<std::string>()(ResultOf(beat)));
}

// A client that cannot reach heartwatch may keep trying for longer.
bool IsWithin(Duration patience, const Finish& finish, const Gaps& gaps, Time at) {
  return at < finish.at + patience + std::min(gaps.AwaySince(finish.at), gaps.startup_grace());
}

// How long after a finish a copy counts as a retry. Short enough to exclude the job's next run.
Duration RetryPatience(const Agent& agent, const Clock& clock, Time at) {
  const Time next = DueAfter(agent, at, clock);
  return std::clamp(PeriodFrom(agent, next, clock) / 2, kShortestRetry, kLongestRetry);
}

}  // namespace

bool RepeatsFinishedRun(const Agent& agent, const Heartbeat& beat, const Clock& clock,
                        const Gaps& gaps, Time at) {
  const bool names_run = beat.type == BeatType::kHeartbeat && !beat.run_id.empty();
  const bool finishes = beat.type == BeatType::kRunFinished || (names_run && EndsRun(beat, agent));
  if (!finishes && (beat.type != BeatType::kRunStarted || beat.run_id.empty())) return false;
  const auto earlier = std::ranges::find_if(
      agent.work->finishes, [&](const Finish& finish) { return IsNamedBy(beat, finish); });
  const auto begun_since = [&](const Run& run) { return IsNamedBy(beat, run) && !run.doubtful; };
  if (earlier == agent.work->finishes.end() || std::ranges::any_of(agent.work->runs, begun_since))
    return false;
  if (finishes && !HasSameResult(*earlier, beat)) return false;
  if (beat.run_id.empty() && !earlier->expected_again) return beat.timestamp.has_value();
  return IsWithin(RetryPatience(agent, clock, earlier->at), *earlier, gaps, at);
}

bool MayBeOvertaken(const Agent& agent, const Heartbeat& start, Time at) {
  if (!start.run_id.empty() || agent.work->finishes.empty()) return false;
  const Finish& last = agent.work->finishes.back();
  return IsNamedBy(start, last) && last.startless && at - last.at <= kOvertaking;
}

Finish& RememberFinish(Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at) {
  std::vector<Finish>& finishes = agent.work.Edit().finishes;
  std::erase_if(finishes, [&](const Finish& finish) {
    return IsNamedBy(beat, finish) || !IsWithin(kLongestRetry, finish, gaps, at);
  });
  if (finishes.size() == kMaxRuns) finishes.erase(finishes.begin());
  Finish& finish = finishes.emplace_back();
  finish.id = beat.run_id;
  finish.digest = DigestOf(beat);
  finish.at = at;
  finish.instance = beat.instance;
  return finish;
}

void ExpectFinishAgain(Agent& agent, bool expected) {
  for (Finish& finish : agent.work.Edit().finishes)
    finish.expected_again = expected && finish.id.empty();
}

}  // namespace heartwatch
