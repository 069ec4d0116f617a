#include "tests/unit/learning/lone_job.h"

#include <cmath>

#include "evaluator/config/resolver.h"
#include "evaluator/load/load.h"
#include "evaluator/policy/absorb.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/learning/rhythm_description.h"
#include "evaluator/policy/settle.h"

namespace heartwatch {

LoneJob::LoneJob(const std::string& yaml) {
  agent_.id = "job";
  agent_.job = true;
  agent_.settings = Resolver(ParseConfig(yaml).value()).SettingsFor(agent_.id, true);
}

void LoneJob::Run(Time start, std::optional<Duration> length) {
  if (length) Report(BeatType::kRunStarted, start);
  Report(BeatType::kRunFinished, start + length.value_or(0s));
}

void LoneJob::WaitUntil(Time time) {
  while (timer_ <= time && !agent_.IsDown()) Judge(timer_);
}

int64_t LoneJob::PagesAfter(Time time) const {
  return pages_.end() - std::ranges::upper_bound(pages_, time);
}

std::string LoneJob::Words() const {
  return DescribeRhythm(*agent_.work->rhythm, LocaleOf(*agent_.settings, clock_)).words;
}

std::string LoneJob::Explanation() const {
  return Explain(*agent_.work->rhythm, LocaleOf(*agent_.settings, clock_));
}

void LoneJob::Report(BeatType type, Time at) {
  if (agent_.known_since == Time()) agent_.known_since = at;
  WaitUntil(at - 1ms);
  Heartbeat beat;
  beat.type = type;
  std::vector<EndedRun> ended;
  Absorb(agent_, beat, clock_, gaps_, at, ended);
  Judge(at);
}

void LoneJob::Judge(Time now) {
  const bool was_down = agent_.IsDown();
  std::vector<EndedRun> ended;
  timer_ = Settle(agent_, clock_, gaps_, now, ended).next;
  if (agent_.IsDown() && !was_down) pages_.push_back(now);
}

Duration Dice::Exponential(Duration mean) {
  const double uniform = static_cast<double>(Between(1, 1'000'000)) / 1'000'000;
  return std::chrono::ceil<Duration>(-std::log(uniform) * mean) + 1ms;
}

}  // namespace heartwatch
