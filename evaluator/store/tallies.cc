#include "evaluator/store/tallies.h"

#include <charconv>

#include "evaluator/store/agent_limits.h"
#include "evaluator/store/runs.h"

namespace heartwatch {
namespace {

constexpr int64_t kMostMarks = 200;
constexpr Duration kLongestTally = 24h;

// A mark is four times its milliseconds since the row's `earliest`, plus one of these. That of a
// timed run goes on with a colon and the milliseconds that it took, or minus those for which a
// lost run had been open.
constexpr int64_t kFailedMark = 1;
constexpr int64_t kMissedMark = 2;

int64_t MarkOf(RunOutcome outcome) {
  if (outcome == RunOutcome::kSucceeded) return 0;
  return outcome == RunOutcome::kMissed ? kMissedMark : kFailedMark;
}

// Takes it off `text`, with the byte after it, and says whether that was a colon.
bool TakeMarkNumber(std::string_view& text, int64_t& number) {
  const char* const end = std::from_chars(text.begin(), text.end(), number).ptr;
  text = {end == text.end() ? end : end + 1, text.end()};
  return end != text.end() && *end == ':';
}

}  // namespace

// The casts give digits in either engine: PostgreSQL keeps `marks` as bytes.
Tallies::Tallies(Database& database)
    : add_(database.Prepare(
          "INSERT INTO tallies VALUES (coalesce("
          "(SELECT id FROM tallies WHERE agent = ?1 AND earliest BETWEEN ?4 AND ?2 AND size < ?5 "
          "ORDER BY earliest DESC LIMIT 1), (SELECT max(id) + 1 FROM tallies), 1), "
          "?1, ?2, ?2, 1, ?3 % 2, ?3 / 2, CAST(CAST(?3 AS TEXT) AS BYTEA) || ?6) "
          "ON CONFLICT (id) DO UPDATE SET "
          "latest = CASE WHEN tallies.latest > ?2 THEN tallies.latest ELSE ?2 END, "
          "size = tallies.size + 1, failed = tallies.failed + ?3 % 2, "
          "missed = tallies.missed + ?3 / 2, marks = tallies.marks || ' ' || "
          "CAST(CAST((?2 - tallies.earliest) * 4 + ?3 AS TEXT) AS BYTEA) || ?6")),
      overlapping_(database.Prepare(
          "SELECT earliest, marks FROM tallies WHERE agent = ?1 AND earliest >= ?4 AND "
          "earliest < ?3 AND latest >= ?2 ORDER BY earliest")),
      oldest_allowed_(database.Prepare("SELECT earliest FROM tallies WHERE agent = ?1 ORDER BY "
                                       "earliest DESC LIMIT 1 OFFSET ?2")) {}

Time Tallies::WholeFrom(std::string_view agent) {
  Time from = kAtOnce;
  for (oldest_allowed_.With(agent, AgentLimits::kMostTallies - 1); oldest_allowed_.Step();)
    from = Time(Duration(oldest_allowed_.Integer(0)));
  return from;
}

void Tallies::Add(std::string_view agent, Time at, const EndedRun& run) {
  std::optional<Duration> took = DurationOf(run);
  if (run.outcome == RunOutcome::kLost && run.started) took = -std::max(at - *run.started, 1ms);
  const std::string length = took ? ":" + std::to_string(took->count()) : "";
  add_.Run(agent, at, MarkOf(run.outcome), at - kLongestTally, kMostMarks, length);
}

void Tallies::ForEach(std::string_view agent, Time from, Time to,
                      absl::FunctionRef<void(const Mark&)> visit) {
  for (overlapping_.With(agent, from, to, from - kLongestTally); overlapping_.Step();) {
    const Time earliest{Duration(overlapping_.Integer(0))};
    for (std::string_view marks = overlapping_.Text(1); !marks.empty();) {
      int64_t number = 0;
      int64_t took = 0;
      const bool timed = TakeMarkNumber(marks, number);
      if (timed) TakeMarkNumber(marks, took);
      Mark mark{earliest + Duration(number / 4), RunOutcome::kSucceeded, std::nullopt};
      if (number % 4 == kMissedMark) mark.outcome = RunOutcome::kMissed;
      if (number % 4 == kFailedMark) mark.outcome = RunOutcome::kFailed;
      if (took < 0) mark.outcome = RunOutcome::kLost;
      if (timed) mark.took = Duration(std::abs(took));
      if (mark.at >= from && mark.at < to) visit(mark);
    }
  }
}

TalliedRuns Tallies::Read(std::string_view agent, Time timed_from, Time from, Time to) {
  TalliedRuns runs;
  ForEach(agent, timed_from, to, [&](const Mark& mark) {
    const bool missed = mark.outcome == RunOutcome::kMissed;
    const bool lost = mark.outcome == RunOutcome::kLost;
    const bool failed = lost || mark.outcome == RunOutcome::kFailed;
    if (mark.took && !lost) runs.timed.push_back({mark.at, *mark.took, !failed});
    runs.any_untimed |= !mark.took && !missed;
    if (mark.at < from) return;
    ++(missed ? runs.counts.missed : runs.counts.runs);
    if (failed) ++runs.counts.failed;
  });
  return runs;
}

}  // namespace heartwatch
