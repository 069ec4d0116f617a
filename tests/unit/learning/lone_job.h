#pragma once

#include <random>
#include <string>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// One job that nobody has declared, judged by the policy alone, so that months take milliseconds.
class LoneJob {
 public:
  // `yaml` is the configuration, in which its id is `job`.
  explicit LoneJob(const std::string& yaml = "");

  // A bare ping, or with a length a start and a finish. Runs come in order and do not overlap.
  void Run(Time start, std::optional<Duration> length = std::nullopt);
  void Start(Time start) { Report(BeatType::kRunStarted, start); }  // And never finish.
  void WaitUntil(Time time);

  // When it would be paged, if it never ran again.
  [[nodiscard]] Time PagedAt() const { return agent_.deadline; }

  // When it has gone down.
  [[nodiscard]] const std::vector<Time>& pages() const { return pages_; }
  [[nodiscard]] int64_t PagesAfter(Time time) const;

  [[nodiscard]] const Agent& agent() const { return agent_; }
  [[nodiscard]] Gaps& gaps() { return gaps_; }
  [[nodiscard]] std::string Words() const;
  [[nodiscard]] std::string Explanation() const;

 private:
  void Report(BeatType type, Time at);
  void Judge(Time now);

  Agent agent_;
  Clock clock_;
  Gaps gaps_;
  Time timer_ = kNever;
  std::vector<Time> pages_;
};

// The standard distributions differ between libraries, and a seed must not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<uint64_t>(most - least + 1));
  }
  Duration UpTo(Duration most) { return Duration(Between(0, most.count())); }
  Duration Exponential(Duration mean);

  template <class Item>
  Item OneOf(std::initializer_list<Item> items) {
    return items.begin()[Between(0, std::ssize(items) - 1)];
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace heartwatch
