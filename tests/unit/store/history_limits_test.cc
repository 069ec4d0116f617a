#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "evaluator/fleet/archived_agents.h"
#include "evaluator/load/load.h"
#include "evaluator/store/history.h"
#include "evaluator/store/report.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {
namespace {

std::string Incompressible(size_t size) {
  std::mt19937 random(1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class HistoryLimits : public OnEachEngine {
 protected:
  // Down and up in turn, a second apart.
  void AddEvents(const std::string& agent, int64_t count) {
    for (Event event; count-- > 0; batch_.events.emplace_back(event)) {
      event.id = ++last_id_;
      event.type = last_id_ % 2 == 1 ? EventType::kDown : EventType::kRecovered;
      event.at = kMidnight + last_id_ * 1s;
      event.agent = agent;
    }
  }

  void AddNotifications(const std::string& agent, int64_t count, Progress progress) {
    Notification notification;
    notification.event.agent = agent;
    notification.queued_at = kMidnight;
    while (count-- > 0) {
      NotificationRow& row = batch_.notifications.emplace_back();
      row.id = notification.id = ++last_id_;
      row.notification = notification;
      row.progress = progress;
      if (progress != Progress::kQueued) row.finished_at = kMidnight;
    }
  }

  // With a last output and a waiting log of the same size.
  void AddRuns(const std::string& agent, int64_t count, size_t output_bytes, Duration apart = 1s) {
    const auto output = std::make_shared<const std::string>(Incompressible(output_bytes));
    const auto last = std::make_shared<const std::string>(Incompressible(output_bytes));
    LogbookRow row{agent, false, 100, {}, last, {{count + 1, "", false, *output}}};
    for (int64_t run = 1; run <= count; ++run)
      row.runs.push_back({run, kMidnight + run * apart, {}, output});
    batch_.logbook.push_back(std::move(row));
  }

  void WriteAndPrune() {
    batch_.batch = ++last_id_;
    Must(store_->Write(std::exchange(batch_, {})));
    Must(store_->FoldAll());
    store_->Configure(config_);
    while (Must(store_->Prune(kMidnight))) continue;
  }

  int64_t Rows(std::string_view table, std::string_view agent) {
    return CountRows(address_, fmt::format("{} WHERE agent LIKE '{}'", table, agent));
  }

  AgentReport ReportOn(const std::string& agent, Duration length) {
    const std::array subjects{ReportSubject{agent, kMidnight, true, {}}};
    return Must(ReadReport(address_, subjects, {kMidnight, kMidnight + length}, *config_)).at(0);
  }

  ConfigPtr config_ =
      Must(ParseConfig("{max_tenant_history_mib: 1, tenants: {a: {agents: ['old-*']}, b: {}}}"));
  Changes batch_;
  int64_t last_id_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, HistoryLimits, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(HistoryLimits, AnAgentLosesItsOldestEventsAndIsReportedOnFromThere) {
  AddEvents("quiet", 2);
  AddEvents("loud", AgentLimits::kMostEvents + 1000);
  WriteAndPrune();
  EXPECT_EQ(Rows("events", "loud"), AgentLimits::kMostEvents);
  EXPECT_EQ(Rows("events", "quiet"), 2);
  EXPECT_EQ(ReportOn("loud", 1003s).availability.uptime, std::nullopt);
  EXPECT_EQ(ReportOn("loud", 1023s).availability.uptime, 0.5);
  EXPECT_EQ(ReportOn("quiet", 10s).availability.uptime, 0.9);
}

TEST_P(HistoryLimits, AQueuedNotificationIsNeverCut) {
  for (const char* agent : {"loud", "a::loud"}) {
    AddNotifications(agent, 3, Progress::kQueued);
    AddNotifications(agent, agent[0] == 'a' ? 3000 : 20'500, Progress::kDelivered);
  }
  WriteAndPrune();
  EXPECT_EQ(Rows("notifications", "loud"), AgentLimits::kMostNotifications + 3);
  EXPECT_LT(Rows("notifications", "a::loud"), 1500);
  EXPECT_EQ(CountRows(address_, "outbox JOIN notifications USING (id)"), 6);
}

TEST_P(HistoryLimits, AnAgentLosesItsOldestTallies) {
  AddRuns("loud", AgentLimits::kMostTallies + 300, 0, 25h);
  WriteAndPrune();
  EXPECT_EQ(Rows("tallies", "loud"), AgentLimits::kMostTallies);
  const AgentReport report = ReportOn("loud", 311 * 25h);
  EXPECT_EQ(report.counts.runs, 10);
  EXPECT_EQ(report.availability.known.from, kMidnight + 301 * 25h);
}

TEST_P(HistoryLimits, ATenantLosesItsOldestOfEachKindAndNobodyElseAny) {
  for (const char* other : {"operators", "b::job"}) {
    AddEvents(other, 10);
    AddRuns(other, 2, 10'000);
  }
  for (int agent = 100; agent < 200; ++agent) {
    AddEvents(fmt::format("old-{}", agent), 60);
    AddRuns(fmt::format("a::{}", agent), 2, 10'000);
  }
  WriteAndPrune();

  const auto bytes = [&](const char* table, const char* column) {
    return Must(ReadStore(address_, [&](Database& database) {
      return database.Number(fmt::format("SELECT sum(octet_length({})) FROM {}", column, table));
    }));
  };
  EXPECT_LT(bytes("events", "json") + bytes("run_outputs", "text") + bytes("run_logs", "text") +
                bytes("last_outputs", "text"),
            1 << 20);
  for (const char* table : {"runs", "run_logs", "last_outputs"}) {
    EXPECT_EQ(Rows(table, "a::100"), 0) << table;
    for (const char* kept : {"a::199", "operators", "b::job"})
      EXPECT_EQ(Rows(table, kept), std::string_view(table) == "runs" ? 2 : 1) << table << kept;
  }
  EXPECT_EQ(Rows("events", "old-199"), 60);
  EXPECT_EQ(Rows("events", "operators") + Rows("events", "b::job"), 20);
  EXPECT_EQ(ReportOn("old-100", 100s).availability.uptime, std::nullopt);
  EXPECT_EQ(ReportOn("b::job", 100s).availability.incidents, 5);
  EXPECT_EQ(store_->TakeCutShares(), std::set<std::string>{"a"});

  EXPECT_FALSE(store_->WantsPruning());
  AddRuns("a::more", 3, 10'000);
  Must(store_->Write(batch_));
  Must(store_->FoldAll());
  EXPECT_TRUE(store_->WantsPruning());
}

TEST(ArchivedRecords, ATenantCrowdsOutOnlyItsOwn) {
  ArchivedAgents archive;
  for (Slot slot = 0; slot <= ArchivedAgents::kMostOfTenant + 1; ++slot) {
    ASSERT_EQ(archive.Expired(kAtOnce), std::nullopt);
    auto agent = std::make_unique<Agent>();
    agent->id = std::to_string(slot);
    agent->archival.Edit().at = kMidnight + slot * 1s;
    archive.Add(slot, std::move(agent), slot == 0 ? "b" : "a");
  }
  EXPECT_EQ(archive.Expired(kAtOnce), 1U);
  archive.Take(1);
  EXPECT_EQ(archive.Expired(kAtOnce), std::nullopt);
  EXPECT_EQ(archive.Expired(kMidnight + 1s), 0U);
}

}  // namespace
}  // namespace heartwatch
