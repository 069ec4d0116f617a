#include <CLI/CLI.hpp>

#include "tests/simulation/simulation.h"

namespace heartwatch::simulation {
namespace {

struct Length {
  std::string_view name;
  const Pace* pace;
  uint64_t seeds;  // By default.
};
constexpr Length kStorms{"storms", &kStorm, 400};
constexpr Length kWeeks{"weeks", &kWeek, 10};
constexpr Length kQuarters{"quarters", &kQuarter, 1};

constexpr uint64_t kReplayEvery = 50;

struct Options {
  uint64_t first = 1;
  uint64_t seeds = 0;
  bool until_failure = false;
  const Length* length = &kStorms;
  bool trace = false;
  bool year = false;
};

void RequireSameTwice(uint64_t seed) {
  Tally ignored;
  std::array<std::string, 2> traces;
  for (std::string& trace : traces) RunSeed(seed, kStorm, ignored, &trace);
  Require(traces[0] == traces[1], "deterministic", "two runs gave different traces");
}

// Returns whether every promise was kept and every page was right.
bool RunSeeds(const Options& options) {
  Tally tally;
  Verdict total;
  int64_t broken = 0;
  for (uint64_t seed = options.first; seed < options.first + options.seeds; ++seed) {
    std::string report;
    try {
      const Verdict verdict =
          RunSeed(seed, *options.length->pace, tally, options.trace ? &report : nullptr);
      total.failures += verdict.failures;
      total.pages += verdict.pages;
      for (const Finding& finding : verdict.findings) {
        report += fmt::format("seed {}: [{}] {}\n", seed, Name(finding.wrong), finding.what);
        total.findings.push_back(finding);
      }
      if (options.length == &kStorms && seed % kReplayEvery == 1) RequireSameTwice(seed);
    } catch (const Violation& violation) {
      report += fmt::format("seed {}: {}\n", seed, violation.what());
      ++broken;
    }
    fmt::print("{}", report);
    if (options.until_failure && !report.empty()) return false;
  }
  fmt::print("{} {} from seed {}: {} real failures, {} pages, {} broken promises\n", options.seeds,
             options.length->name, options.first, total.failures, total.pages, broken);
  for (const Wrong wrong : {Wrong::kMissed, Wrong::kFalse, Wrong::kRedundant, Wrong::kLate}) {
    fmt::print("{:>9} {}\n", Name(wrong),
               std::ranges::count(total.findings, wrong, &Finding::wrong));
  }
  if (options.length == &kStorms && !options.trace) {
    const std::vector<std::string> missing = Unexercised(tally);
    Require(missing.empty(), "coverage", "never exercised: {}", Join(missing, ", "));
  }
  return broken == 0 && total.findings.empty();
}

}  // namespace
}  // namespace heartwatch::simulation

int main(int argc, char** argv) try {
  using namespace heartwatch::simulation;
  Options options;
  CLI::App app("Plays a fleet against the real core, and judges its pages by what really happened");

  app.add_option("--first", options.first, "The first seed")->capture_default_str();
  app.add_option("--seeds", options.seeds, "How many seeds to run")->check(CLI::PositiveNumber);
  app.add_option_function<uint64_t>(
      "--replay",
      [&](uint64_t seed) {
        std::tie(options.first, options.seeds, options.trace) = std::tuple(seed, 1, true);
      },
      "Run this one seed, and print its trace");
  app.add_flag("--until-failure", options.until_failure, "Stop at the first seed that fails");
  app.add_flag_callback(
      "--week", [&] { options.length = &kWeeks; },
      "Each seed is an ordinary week, not a few stormy hours");
  app.add_flag_callback(
      "--quarter", [&] { options.length = &kQuarters; }, "Each seed is three months");
  app.add_flag("--year", options.year, "Check that the heap and the store stay flat for a year");
  CLI11_PARSE(app, argc, argv);
  if (options.seeds == 0) options.seeds = options.length->seeds;
  if (!options.year) return RunSeeds(options) ? 0 : 1;
  RunYear();
  return 0;
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return 1;
}
