#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "evaluator/store/records.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

constexpr Time kStart{1'798'761'600s};

void ParsePacket(benchmark::State& state) {
  const std::string packet =
      R"({"agent_id":"agent-0000042","status":"healthy","consecutive_failures":0,)"
      R"("last_success":"2027-01-01T00:00:00Z","version":"1.4.2"})";
  while (state.KeepRunning()) benchmark::DoNotOptimize(ReadPacket(packet));
}
BENCHMARK(ParsePacket);

// The work is the same at every size. What grows is the cost of fetching a record from memory.
void ReportHeartbeat(benchmark::State& state) {
  const auto agents = static_cast<size_t>(state.range(0));
  Core core(*ParseConfig(""), {}, kStart);
  std::vector<std::string> ids;
  Heartbeat beat;
  for (size_t i = 0; i < agents; ++i) {
    beat.agent_id = ids.emplace_back(fmt::format("agent-{:07}", i * 7919 % agents));
    core.Report(beat, kStart).IgnoreError();
  }
  core.TakeChanges(kStart);
  std::ranges::sort(ids);
  for (size_t sent = 0; state.KeepRunning(); ++sent) {
    beat.agent_id = ids[sent % agents];
    benchmark::DoNotOptimize(core.Report(beat, kStart + Duration(sent / 1000)));
  }
}
BENCHMARK(ReportHeartbeat)->Arg(100)->Arg(10'000)->Arg(100'000)->Arg(1'000'000);

// A bare ping of a job that has run for five weeks, with its record made ready for the store.
void ReportRun(benchmark::State& state, const char* cron) {
  const Schedule schedule =
      Schedule::FromCron(cron)->RunBy(Scheduler::kDebian, absl::UTCTimeZone());
  Core core(*ParseConfig(""), {}, kStart);
  Heartbeat beat;
  beat.agent_id = "job";
  beat.type = BeatType::kRunFinished;
  Time now = kStart;
  const auto run = [&] {
    now = schedule.Next(now);
    core.Report(beat, now).IgnoreError();
    const Changes changes = core.TakeChanges(now);
    benchmark::DoNotOptimize(Encode(*changes.agents.front().agent));
  };
  while (now < kStart + 35 * 24h) run();
  while (state.KeepRunning()) run();
}
BENCHMARK_CAPTURE(ReportRun, every_five_minutes, "*/5 * * * *")->Iterations(100'000);
BENCHMARK_CAPTURE(ReportRun, office_hours, "*/10 9-17 * * 1-5")->Iterations(20'000);
BENCHMARK_CAPTURE(ReportRun, hourly, "7 * * * *")->Iterations(20'000);
BENCHMARK_CAPTURE(ReportRun, every_three_hours, "7 */3 * * *")->Iterations(20'000);
BENCHMARK_CAPTURE(ReportRun, nightly, "30 2 * * *")->Iterations(10'000);

void NextRun(benchmark::State& state, const char* expression,
             decltype(&Schedule::FromCron) parse = Schedule::FromCron) {
  const Schedule schedule = parse(expression)->RunBy(std::nullopt, *LoadZone("America/New_York"));
  for (int64_t i = 0; state.KeepRunning(); ++i) {
    benchmark::DoNotOptimize(schedule.Next(kStart + i % 5003 * 7h));
  }
}
BENCHMARK_CAPTURE(NextRun, every_five_minutes, "*/5 * * * *");
BENCHMARK_CAPTURE(NextRun, nightly, "30 2 * * *");
BENCHMARK_CAPTURE(NextRun, weekdays, "0 9 * * mon-fri");
BENCHMARK_CAPTURE(NextRun, monthly, "0 0 1 * *");
BENCHMARK_CAPTURE(NextRun, leap_day, "0 0 29 2 *");
BENCHMARK_CAPTURE(NextRun, never, "0 0 30 2 *");
BENCHMARK_CAPTURE(NextRun, always_skipped, "* 2 8-14 3 */7");
BENCHMARK_CAPTURE(NextRun, first_monday, "Mon *-*-1..7 03:00", Schedule::FromOnCalendar);

}  // namespace
}  // namespace heartwatch
