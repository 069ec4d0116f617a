#include "evaluator/store/tallies.h"

#include "evaluator/base/text.h"
#include "evaluator/store/agent_limits.h"

namespace heartwatch {
namespace {

constexpr int64_t kMostMarks = 200;
constexpr Duration kLongestTally = 24h;

// A mark is four times its milliseconds since the row's `earliest`, plus one of these.
constexpr int64_t kFailedMark = 1;
constexpr int64_t kMissedMark = 2;

int64_t MarkOf(RunOutcome outcome) {
  if (outcome == RunOutcome::kSucceeded) return 0;
  return outcome == RunOutcome::kMissed ? kMissedMark : kFailedMark;
}

void ForEachMark(std::string_view marks, Time earliest,
                 absl::FunctionRef<void(Time, RunOutcome)> visit) {
  for (const std::string_view text : Split(marks, ' ')) {
    const int64_t mark = ParseInteger(text).value_or(0);
    visit(earliest + Duration(mark / 4), mark % 4 == kMissedMark   ? RunOutcome::kMissed
                                         : mark % 4 == kFailedMark ? RunOutcome::kFailed
                                                                   : RunOutcome::kSucceeded);
  }
}

}  // namespace

// The casts give digits in either engine: PostgreSQL keeps `marks` as bytes.
Tallies::Tallies(Database& database)
    : add_(database.Prepare(
          "INSERT INTO tallies VALUES (coalesce("
          "(SELECT id FROM tallies WHERE agent = ?1 AND earliest BETWEEN ?4 AND ?2 AND size < ?5 "
          "ORDER BY earliest DESC LIMIT 1), (SELECT max(id) + 1 FROM tallies), 1), "
          "?1, ?2, ?2, 1, ?3 % 2, ?3 / 2, CAST(CAST(?3 AS TEXT) AS BYTEA)) "
          "ON CONFLICT (id) DO UPDATE SET "
          "latest = CASE WHEN tallies.latest > ?2 THEN tallies.latest ELSE ?2 END, "
          "size = tallies.size + 1, failed = tallies.failed + ?3 % 2, "
          "missed = tallies.missed + ?3 / 2, marks = tallies.marks || ' ' || "
          "CAST(CAST((?2 - tallies.earliest) * 4 + ?3 AS TEXT) AS BYTEA)")),
      overlapping_(database.Prepare(
          "SELECT size, failed, missed, earliest, CASE WHEN earliest < ?2 OR latest >= ?3 "
          "THEN (SELECT marks FROM tallies WHERE id = tally.id) END FROM tallies AS tally "
          "WHERE agent = ?1 AND earliest >= ?4 AND earliest < ?3 AND latest >= ?2")),
      oldest_allowed_(database.Prepare("SELECT earliest FROM tallies WHERE agent = ?1 ORDER BY "
                                       "earliest DESC LIMIT 1 OFFSET ?2")),
      marks_(database.Prepare(
          "SELECT earliest, marks FROM tallies WHERE agent = ?1 AND earliest >= ?2")) {}

void Tallies::ForEach(std::string_view agent, Time from,
                      absl::FunctionRef<void(Time, RunOutcome)> visit) {
  for (marks_.With(agent, from - kLongestTally); marks_.Step();) {
    ForEachMark(marks_.Text(1), Time(Duration(marks_.Integer(0))),
                [&](Time at, RunOutcome outcome) {
                  if (at >= from) visit(at, outcome);
                });
  }
}

Time Tallies::WholeFrom(std::string_view agent) {
  Time from = kAtOnce;
  for (oldest_allowed_.With(agent, AgentLimits::kMostTallies - 1); oldest_allowed_.Step();)
    from = Time(Duration(oldest_allowed_.Integer(0)));
  return from;
}

void Tallies::Add(std::string_view agent, Time at, RunOutcome outcome) {
  add_.Run(agent, at, MarkOf(outcome), at - kLongestTally, kMostMarks);
}

RunCounts Tallies::Count(std::string_view agent, Time from, Time to) {
  RunCounts counts;
  for (Statement& row = overlapping_.With(agent, from, to, from - kLongestTally); row.Step();) {
    if (row.IsNull(4)) {
      counts.runs += row.Integer(0) - row.Integer(2);
      counts.failed += row.Integer(1);
      counts.missed += row.Integer(2);
    } else {
      ForEachMark(row.Text(4), Time(Duration(row.Integer(3))), [&](Time at, RunOutcome outcome) {
        if (at < from || at >= to) return;
        ++(outcome == RunOutcome::kMissed ? counts.missed : counts.runs);
        if (outcome == RunOutcome::kFailed) ++counts.failed;
      });
    }
  }
  return counts;
}

}  // namespace heartwatch
