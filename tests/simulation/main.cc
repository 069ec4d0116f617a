#include <cstdio>

#include "evaluator/base/text.h"
#include "tests/simulation/simulation.h"

namespace heartwatch::simulation {
namespace {

constexpr uint64_t kDefaultSeeds = 500;
constexpr uint64_t kReplayEvery = 50;
constexpr int kMostFailuresShown = 10;

constexpr std::string_view kUsage = R"(usage: fault_simulation [--seeds COUNT | --seed N | --year]
  --seeds COUNT  runs seeds 1 to COUNT (500)
  --seed N       replays one seed, and prints its trace
  --year         checks that the heap and the store stay flat for a year
)";

void RequireSameTwice(uint64_t seed) {
  Tally ignored;
  std::array<std::string, 2> traces;
  for (std::string& trace : traces) RunSeed(seed, ignored, &trace);
  Require(traces[0] == traces[1], "deterministic", "two runs gave different traces");
}

void Replay(uint64_t seed) {
  Tally ignored;
  std::string trace;
  try {
    RunSeed(seed, ignored, &trace);
  } catch (const Violation&) {
    fmt::print("{}", trace);
    throw;
  }
  fmt::print("{}", trace);
}

void RunSeeds(uint64_t count) {
  Tally tally;
  int failures = 0;
  for (uint64_t seed = 1; seed <= count && failures < kMostFailuresShown; ++seed) {
    try {
      RunSeed(seed, tally, nullptr);
      if (seed % kReplayEvery == 1) RequireSameTwice(seed);
    } catch (const Violation& violation) {
      fmt::print(stderr, "seed {}: {}\n", seed, violation.what());
      ++failures;
    }
  }
  Require(failures == 0, "seeds", "replay a failure with --seed N");
  for (const auto& [kind, times] : tally) fmt::print("{:>12} {}\n", times, kind);
  const std::vector<std::string> missed = Unexercised(tally);
  Require(missed.empty(), "coverage", "never exercised: {}", Join(missed, ", "));
  fmt::print("{} seeds passed\n", count);
}

// Returns whether the arguments made sense.
bool Dispatch(const std::vector<std::string_view>& arguments) {
  const int64_t number = arguments.size() == 2 ? ParseInteger(arguments[1]).value_or(0) : 0;
  if (arguments.empty()) {
    RunSeeds(kDefaultSeeds);
  } else if (arguments[0] == "--seeds" && number > 0) {
    RunSeeds(static_cast<uint64_t>(number));
  } else if (arguments[0] == "--seed" && number > 0) {
    Replay(static_cast<uint64_t>(number));
  } else if (arguments[0] == "--year" && arguments.size() == 1) {
    RunYear();
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace heartwatch::simulation

int main(int argc, char** argv) {
  try {
    if (heartwatch::simulation::Dispatch({argv + 1, argv + argc})) return 0;
    std::fputs(heartwatch::simulation::kUsage.data(), stderr);
    return 2;
  } catch (const std::exception& error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
  }
}
