#include "evaluator/store/archived.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/store/report.h"
#include "evaluator/store/runs.h"
#include "tests/unit/store/stored_core.h"

namespace heartwatch {
namespace {

class ArchivedHistory : public StoredCore {
 protected:
  void Archive() { Must(core_->Archive("a", now_)); }

  void PruneBefore(Time cutoff) {
    while (Must(store_->Prune(cutoff))) continue;
  }

  int64_t RowsOfHistory() {
    int64_t rows = 0;
    for (const Table* table : {&kEvents, &kRuns, &kRunOutputs, &kRunLogs, &kTallies, &kLastOutputs})
      rows += CountRows(address_, table->name);
    return rows;
  }

  void AddArchiving(const std::string& agent, TimeRange watch, std::string_view result = "") {
    Event event;
    event.id = std::ssize(events_.events) + 1;
    event.type = EventType::kArchived;
    event.agent = agent;
    event.known_since = watch.from;
    event.at = watch.to;
    event.result = result;
    events_.events.emplace_back(event);
  }

  Availability OfFirstDay(const ReportSubject& subject) {
    Must(store_->Write(events_));
    const TimeRange day{kMidnight, kMidnight + 24h};
    return Must(ReadReport(address_, {&subject, 1}, day)).at(0).availability;
  }

  Changes events_;
};

INSTANTIATE_TEST_SUITE_P(, ArchivedHistory, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(ArchivedHistory, StaysUntilRetentionTakesAllOfIt) {
  Send(BeatType::kRunFinished, "done");
  now_ += 1h;
  Archive();
  Save();
  PruneBefore(kMidnight);
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 1)), "done");
  PruneBefore(now_);
  EXPECT_EQ(Must(ReadLastOutput(address_, "a")), "done");
  EXPECT_TRUE(Must(HasHistory(address_, "a")));
  PruneBefore(now_ + 1ms);
  EXPECT_EQ(RowsOfHistory(), 0);
  EXPECT_FALSE(Must(HasHistory(address_, "a")));
}

TEST_P(ArchivedHistory, TheSameOutputAfterAReturnIsKeptAsAnyOther) {
  Send(BeatType::kHeartbeat, "well");
  Archive();
  Save();
  now_ += 1h;
  Send(BeatType::kHeartbeat, "well");
  Save();
  PruneBefore(now_ + 1h);
  EXPECT_EQ(Must(ReadLastOutput(address_, "a")), "well");
}

TEST_P(ArchivedHistory, APurgeTakesWhatCameBeforeItAndNothingAfter) {
  Send(BeatType::kRunFinished, "stored");
  Must(core_->Pause("a", false, "", now_));
  Save();
  Send(BeatType::kRunFinished, "waiting");
  Must(core_->Purge("a", now_));
  Send(BeatType::kRunFinished, "back");
  Must(core_->Pause("a", false, "", now_));
  Save();
  EXPECT_EQ(CountRows(address_, "events"), 1);
  EXPECT_EQ(CountRows(address_, "events WHERE type = 'AGENT_PAUSED' AND id > 1"), 1);
  EXPECT_EQ(CountRows(address_, "tallies WHERE size = 1"), 1);
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 1)), "back");

  Archive();
  Save();
  Must(core_->Purge("a", now_));
  Save();
  EXPECT_EQ(RowsOfHistory(), 0);
}

TEST_P(ArchivedHistory, AnArchivingSaysHowTheAgentStoodOnceItsOtherEventsHaveGone) {
  const TimeRange watch{kMidnight - 100h, kMidnight + 1h};
  AddArchiving("up", watch);
  AddArchiving("down", watch, kWhileDown);
  AddArchiving("paused", watch, kWhilePaused);
  EXPECT_EQ(OfFirstDay({"up", {}, false, {}}).uptime, 1);
  EXPECT_EQ(OfFirstDay({"down", {}, false, {}}).uptime, 0);
  EXPECT_EQ(OfFirstDay({"paused", {}, false, {}}).uptime, std::nullopt);
}

TEST_P(ArchivedHistory, AnAgentThatIsArchivedDuringAReportCountsOnce) {
  AddArchiving("a", {kMidnight, kMidnight + 1h}, kWhileDown);
  EXPECT_EQ(OfFirstDay({"a", kMidnight, false, {{EventType::kDown, kMidnight}}}).incidents, 1);
}

TEST_P(ArchivedHistory, IdsAreFoundByRangePrefixAndFit) {
  const TimeRange range{kMidnight, kMidnight + 1h};
  AddArchiving("a-before", {kMidnight - 1h, kMidnight - 1ms});
  AddArchiving("a-after", {range.to, range.to + 1h});
  for (const char* id : {"é", "b", "a-twice", "a-twice", "a"}) AddArchiving(id, range);
  for (int pod = 0; pod < 3000; ++pod) AddArchiving(fmt::format("pod-{:04}", pod), range);
  Must(store_->Write(events_));
  const auto fits = [](const std::string& id) {
    return !id.starts_with("pod") || id.ends_with("999");
  };
  const std::pair<ArchivedQuery, const char*> rows[] = {
      {{range, {""}, "", "", fits, 9}, "a a-twice b pod-0999 pod-1999 pod-2999 é"},
      {{range, {"a", "a-", "é"}, "", "", fits, 9}, "a a-twice é"},
      {{range, {""}, "a", "b", fits, 9}, "a-twice b"},
      {{range, {"a", "pod"}, "b", "", fits, 2}, "pod-0999 pod-1999"},
  };
  for (const auto& [query, want] : rows)
    EXPECT_EQ(Join(Must(ReadArchivedIds(address_, query)), " "), want);
}

}  // namespace
}  // namespace heartwatch
