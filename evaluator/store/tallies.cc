#include "evaluator/store/tallies.h"

#include <charconv>

#include "evaluator/store/agent_limits.h"
#include "evaluator/store/runs.h"

namespace heartwatch {
namespace {

constexpr int64_t kMostMarks = 200;
constexpr int64_t kMostAddedAtOnce = 20;  // So that no row is left much short of full.
constexpr Duration kLongestTally = 24h;

// A mark is four times its milliseconds since the row's `earliest`, plus one of these. That of a
// timed run goes on with a colon and the milliseconds that it took, or minus those for which a
// lost run had been open. A mark that starts with a plus counts from the one before it instead.
constexpr int64_t kFailedMark = 1;
constexpr int64_t kMissedMark = 2;

int64_t MarkOf(RunOutcome outcome) {
  if (outcome == RunOutcome::kSucceeded) return 0;
  return outcome == RunOutcome::kMissed ? kMissedMark : kFailedMark;
}

std::string LengthOf(const RunRow& row) {
  std::optional<Duration> took = DurationOf(row.run);
  if (row.run.outcome == RunOutcome::kLost && row.run.started)
    took = -std::max(row.at - *row.run.started, 1ms);
  return took ? ":" + std::to_string(took->count()) : "";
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
          "(SELECT id FROM tallies WHERE agent = ?1 AND earliest BETWEEN ?9 AND ?2 AND size <= ?10 "
          "ORDER BY earliest DESC LIMIT 1), (SELECT max(id) + 1 FROM tallies), 1), "
          "?1, ?2, ?3, ?4, ?5, ?6, CAST(CAST(?7 AS TEXT) AS BYTEA) || ?8) "
          "ON CONFLICT (id) DO UPDATE SET "
          "latest = CASE WHEN tallies.latest > ?3 THEN tallies.latest ELSE ?3 END, "
          "size = tallies.size + ?4, failed = tallies.failed + ?5, "
          "missed = tallies.missed + ?6, marks = tallies.marks || ' ' || "
          "CAST(CAST((?2 - tallies.earliest) * 4 + ?7 AS TEXT) AS BYTEA) || ?8")),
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

// Runs go in groups that fit one row, and only the first mark of each depends on which row that is.
void Tallies::Add(std::string_view agent, std::span<const RunRow> runs) {
  while (!runs.empty()) {
    const RunRow& first = runs.front();
    Time latest = first.at;
    int64_t size = 0;
    std::array<int64_t, 3> by_mark{};
    std::string rest;
    for (const RunRow& row : runs) {
      if (size == kMostAddedAtOnce || row.at < latest || row.at - first.at > kLongestTally) break;
      const int64_t mark = MarkOf(row.run.outcome);
      if (size++ > 0)
        rest.append(" +").append(std::to_string((row.at - latest).count() * 4 + mark));
      rest += LengthOf(row);
      ++by_mark[static_cast<size_t>(mark)];
      latest = row.at;
    }
    add_.Run(agent, first.at, latest, size, by_mark[kFailedMark], by_mark[kMissedMark],
             MarkOf(first.run.outcome), rest, latest - kLongestTally, kMostMarks - size);
    runs = runs.subspan(static_cast<size_t>(size));
  }
}

void Tallies::ForEach(std::string_view agent, Time from, Time to,
                      absl::FunctionRef<void(const Mark&)> visit) {
  for (overlapping_.With(agent, from, to, from - kLongestTally); overlapping_.Step();) {
    const Time earliest{Duration(overlapping_.Integer(0))};
    Time at = earliest;
    for (std::string_view marks = overlapping_.Text(1); !marks.empty();) {
      const bool relative = marks.starts_with('+');
      if (relative) marks.remove_prefix(1);
      int64_t number = 0;
      int64_t took = 0;
      const bool timed = TakeMarkNumber(marks, number);
      if (timed) TakeMarkNumber(marks, took);
      at = (relative ? at : earliest) + Duration(number / 4);
      Mark mark{at, RunOutcome::kSucceeded, std::nullopt};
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
