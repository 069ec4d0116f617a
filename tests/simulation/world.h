#pragma once

#include <fmt/core.h>

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include "evaluator/base/time.h"
#include "tests/simulation/story.h"

namespace heartwatch::simulation {

// A broken promise. Its text starts with the name of the check, in brackets.
class Violation : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Values>
void Require(bool holds, std::string_view check, fmt::format_string<const Values&...> what,
             const Values&... values) {
  if (!holds) throw Violation(fmt::format("[{}] {}", check, fmt::format(what, values...)));
}

// How often each kind of fault, event and message came up.
using Tally = std::map<std::string_view, int64_t>;

// All that one seed's actors share: chance, time, an agenda and a trace.
class World {
 public:
  World(uint64_t seed, Tally& tally, std::string* trace)
      : random_(seed), tally_(tally), trace_(trace) {}

  // The standard distributions differ between libraries, and a seed must not.
  size_t Below(size_t bound) { return random_() % bound; }
  bool OneIn(size_t odds) { return Below(odds) == 0; }
  Duration Between(Duration least, Duration most) {
    return least + Duration(Below(static_cast<size_t>((most - least).count()) + 1));
  }

  // As likely to be near `least` as to be of the order of `most`.
  Duration Spread(Duration least, Duration most) {
    return Between(least, least + (most - least) / (1 << (2 * Below(5))));
  }

  const auto& Pick(const auto& choices) { return choices[Below(choices.size())]; }

  void After(Duration delay, std::function<void()> action) {
    agenda_.emplace(elapsed + delay, std::move(action));
  }
  [[nodiscard]] Duration NextAction() const {
    return agenda_.empty() ? Duration::max() : agenda_.begin()->first;
  }
  void RunDueActions() {
    while (NextAction() <= elapsed) agenda_.extract(agenda_.begin()).mapped()();
  }

  struct Nap : std::suspend_always {
    World* world;
    Duration length;
    void await_suspend(std::coroutine_handle<> story) const { world->After(length, story); }
  };
  Nap Sleep(Duration length) { return {{}, this, length}; }
  Nap Sleep(Duration least, Duration most) { return Sleep(Between(least, most)); }
  void Begin(Story story) { stories_.emplace_back(std::move(story)).Begin(); }

  // `kind` must be a literal.
  void Count(std::string_view kind) { ++tally_[kind]; }
  void Note(std::string_view subject, std::string_view kind) {
    Count(kind);
    Trace("{}: {}", subject, kind);
  }

  template <class... Values>
  void Trace(fmt::format_string<const Values&...> line, const Values&... values) {
    if (trace_ == nullptr) return;
    *trace_ += fmt::format("{} {}\n", Stamp(elapsed), fmt::format(line, values...));
  }
  [[nodiscard]] bool tracing() const { return trace_ != nullptr; }

  [[nodiscard]] Time Wall() const { return kStart + elapsed + clock_error; }

  static std::string Stamp(Duration moment) {
    return fmt::format("{}d {:02}:{:02}:{:02}.{:03}", moment / 24h, moment / 1h % 24,
                       moment / 1min % 60, moment / 1s % 60, moment.count() % 1000);
  }

  static constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2027) / 1 / 5);

  Duration elapsed{};      // True time, in which the record is kept.
  Duration clock_error{};  // On heartwatch's machine.
  Duration days_ahead{};   // The part of that which is on every machine.
  bool calm = false;       // No new fault begins.

 private:
  std::mt19937_64 random_;
  std::multimap<Duration, std::function<void()>> agenda_;
  std::deque<Story> stories_;
  Tally& tally_;
  std::string* trace_;
};

}  // namespace heartwatch::simulation
