#include "evaluator/store/store.h"

#include <gtest/gtest.h>

#include "evaluator/base/files.h"
#include "evaluator/store/copy.h"
#include "evaluator/store/history.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {
namespace {

// A store with the agent `a` and, one a minute from midnight, events about `a` and `b` in turn.
class StoreTest : public OnEachEngine {
 protected:
  void Fill(int events) {
    Changes changes;
    Agent agent;
    agent.id = "a";
    changes.agents.push_back({0, agent});
    for (int i = 0; i < events; ++i) {
      Event event;
      event.id = i + 1;
      event.at = kMidnight + i * 1min;
      event.agent = i % 2 == 0 ? "a" : "b";
      changes.events.emplace_back(event);
    }
    Must(store_->Write(changes));
  }

  void Notify(int64_t id, Time queued, Progress progress) {
    Notification notification;
    notification.id = id;
    notification.queued_at = queued;
    Changes changes;
    changes.notifications.push_back(
        {id, notification, progress,
         progress == Progress::kQueued ? std::nullopt : std::optional(queued), 2, "answer"});
    Must(store_->Write(changes));
  }
};

INSTANTIATE_TEST_SUITE_P(, StoreTest, OnEachEngine::Engines(), OnEachEngine::NameOf);

class StoreFile : public StoreTest {
 protected:
  static std::string Bytes(const std::string& path) { return Must(ReadFile(path, 1 << 24)); }

  // Returns the file, with all of its log in it.
  std::string Close() {
    Must(store_->Checkpoint());
    store_.reset();
    return Bytes(address_);
  }

  static void ExpectRefusedUntouched(const std::string& path, const char* cause) {
    const std::string before = Bytes(path);
    absl::Status status;
    {
      const auto store = Store::Open(path);
      status = store.ok() ? (*store)->Load().status() : store.status();
    }
    EXPECT_PRED2(Mentions, Cause(status), cause);
    EXPECT_TRUE(Bytes(path) == before) << cause;
  }
};

INSTANTIATE_TEST_SUITE_P(, StoreFile, testing::Values("sqlite"), OnEachEngine::NameOf);

TEST_P(StoreTest, AWriteIsAllOrNothingAndCanBeRepeated) {
  Tamper(address_, "ALTER TABLE events RENAME TO away");
  EXPECT_THROW(Fill(2), std::runtime_error);
  EXPECT_TRUE(Must(store_->Load()).agents.empty());
  Tamper(address_, "ALTER TABLE away RENAME TO events");
  Fill(2);
  Fill(2);
  EXPECT_EQ(Must(store_->Load()).agents.size(), 1U);
  EXPECT_EQ(Must(ReadEvents(address_, {})).items.size(), 2U);
}

TEST_P(StoreTest, ANotificationLeavesTheQueueButStaysInTheHistory) {
  Notify(1, kMidnight, Progress::kQueued);
  Notify(2, kMidnight, Progress::kQueued);
  Notify(1, kMidnight, Progress::kDelivered);
  const Changes stored = Must(store_->Load());
  ASSERT_EQ(stored.notifications.size(), 1U);
  EXPECT_EQ(stored.notifications[0].notification->id, 2);

  HistoryQuery query;
  const PastNotification past = Must(ReadNotifications(address_, query)).items.at(0);
  EXPECT_EQ(past.progress, "delivered");
  EXPECT_EQ(past.answer, "answer");
  EXPECT_EQ(past.attempts, 2);
  query.queued_only = true;
  EXPECT_EQ(Must(ReadNotifications(address_, query)).items.at(0).id, 2);
}

TEST_P(StoreTest, AnyBytesComeBack) {
  const std::string bytes("nul \0 \xff \xf0\x9f\x94\xa5 \\x41 ' ?1", 20);
  Changes changes;
  changes.spool.push_back({bytes, bytes});
  changes.logbook.push_back({bytes, false, 1, {}, std::make_shared<const std::string>(bytes)});
  Agent agent;
  agent.heard_at = Time(-1ms);
  changes.agents.push_back({0, agent});
  Must(store_->Write(changes));
  const Changes stored = Must(store_->Load());
  EXPECT_EQ(stored.spool.at(0).path + stored.spool.at(0).stamp, bytes + bytes);
  EXPECT_EQ(stored.agents.at(0).agent->heard_at, Time(-1ms));
  EXPECT_EQ(stored.agents.at(0).agent->last_success, std::nullopt);
  Must(store_->FoldAll());
  EXPECT_EQ(Must(ReadLastOutput(address_, bytes)), bytes);
}

TEST_P(StoreTest, EventsComeAPageAtATime) {
  Fill(8);
  HistoryQuery query;
  query.agent = "b";
  query.limit = 2;
  query.after = Must(ReadEvents(address_, query)).next;
  EXPECT_EQ(query.after, 4);
  const HistoryPage<std::string> last = Must(ReadEvents(address_, query));
  EXPECT_PRED2(Mentions, last.items.at(1), R"({"id":8,)");
  EXPECT_FALSE(last.next);
}

TEST_P(StoreTest, APageReachesPastAnyNumberOfHiddenRows) {
  Fill(3000);
  HistoryQuery query;
  query.limit = 2;
  query.visible = [rows = 0](const std::string&, std::string_view) mutable {
    return ++rows % 1000 == 0;
  };
  const HistoryPage<std::string> page = Must(ReadEvents(address_, query));
  EXPECT_PRED2(Mentions, page.items.at(1), R"({"id":2000,)");
  EXPECT_EQ(page.next, 2000);
}

TEST_P(StoreTest, PruningTakesOldHistoryASliceAtATimeAndNothingStillOpen) {
  Fill(6000);
  const Time cutoff = kMidnight + 5990min;
  Notify(1, kMidnight, Progress::kQueued);
  Notify(2, cutoff - 1ms, Progress::kDelivered);
  Notify(3, cutoff, Progress::kRefused);
  int slices = 0;
  while (Must(store_->Prune(cutoff))) ++slices;
  EXPECT_EQ(slices, 2);
  EXPECT_EQ(Must(ReadEvents(address_, {})).items.size(), 10U);
  const std::vector<PastNotification> kept = Must(ReadNotifications(address_, {})).items;
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(kept[0].id, 1);
  EXPECT_EQ(kept[1].id, 3);
  EXPECT_EQ(Must(store_->Load()).agents.size(), 1U);
}

TEST_P(StoreTest, ABackupOfAnOpenStoreIsWhole) {
  Fill(3);
  const std::string copy = scratch_.Path("copy");
  Must(BackUpStore(address_, copy));
  Fill(5);
  EXPECT_EQ(Must(Must(Store::Open(copy))->Load()).agents.at(0).agent->id, "a");
  EXPECT_EQ(Must(ReadEvents(copy, {})).items.size(), 3U);
}

TEST_P(StoreFile, ADamagedFileIsLeftUntouched) {
  Fill(100);
  const std::string whole = Close();
  ExpectRefusedUntouched(scratch_.Write("text", Repeated("not a store\n", 100)), "not a database");
  ExpectRefusedUntouched(scratch_.Write("cut", whole.substr(0, whole.size() / 2)), "malformed");
  ExpectRefusedUntouched(
      scratch_.Write("scribbled", std::string(whole).replace(8192, 4096, 4096, 'x')), "damaged");
}

TEST_P(StoreFile, AForeignOrInconsistentFileIsLeftUntouched) {
  Fill(1);
  const std::string whole = Close();
  const std::pair<const char*, const char*> rows[] = {
      {"PRAGMA user_version = 99", "newer"},
      {"PRAGMA user_version = 0", "not a heartwatch store"},
      {"PRAGMA application_id = 1", "not a heartwatch store"},
      {"UPDATE agents SET record = '{'", "damaged"},
      {R"(UPDATE agents SET record = '{"status": "odd"}')", "damaged"},
      {"DELETE FROM agent_times", "lost its times"},
      {"INSERT INTO incidents VALUES (0, '{}')", "lost its steps"},
      {R"(INSERT INTO incidents VALUES (0, '{"ladder": {"steps": [{}]}}'))", "has no agent"},
      {R"(UPDATE agents SET record = '{"id": "a", "holding": ["failed"]}')", "lost its incident"},
  };
  for (const auto& [sql, cause] : rows) {
    scratch_.Write("store", whole);
    Tamper(address_, std::string(sql) + "; PRAGMA wal_checkpoint(TRUNCATE)");
    ExpectRefusedUntouched(address_, cause);
  }
}

// As a kill leaves it. Opening that to write would move the log into the file.
TEST_P(StoreFile, ARefusedFileKeepsItsPendingLog) {
  Fill(1);
  const std::pair<const char*, std::string> rows[] = {{"UPDATE agents SET record = '{'", "damaged"},
                                                      {"PRAGMA user_version = 99", "newer"}};
  for (const auto& [sql, cause] : rows) {
    Tamper(address_, sql);
    const std::string log = scratch_.Write(cause + "-wal", Bytes(address_ + "-wal"));
    ExpectRefusedUntouched(scratch_.Write(cause, Bytes(address_)), cause.c_str());
    EXPECT_TRUE(std::filesystem::exists(log)) << cause;
  }
}

}  // namespace
}  // namespace heartwatch
