// The lease, the fence and the copies, on real PostgreSQL.

#include <fmt/core.h>

#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "evaluator/store/copy.h"
#include "evaluator/store/lease.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {
namespace {

class SharedStore : public testing::Test {
 protected:
  static int64_t Claim(Lease& lease) {
    return Must(lease.Claim(Must(lease.Visit("", std::nullopt)).lease, 0)).value();
  }

  std::unique_ptr<Store> Lead(Lease& lease) {
    std::unique_ptr<Store> store = Store::Shared(url_, Claim(lease));
    Must(store->Load());
    return store;
  }

  // An agent that is down with its page queued, a run, and a silence.
  Changes Live(const std::string& id) {
    Heartbeat beat;
    beat.agent_id = id;
    beat.type = BeatType::kRunFinished;
    beat.status = Health::kFailed;
    beat.output = "output of " + id;
    Must(core_.Report(beat, kMidnight));
    Silence silence;
    silence.match = "not-" + id;
    Must(core_.AddSilence(silence, 1h, kMidnight));
    return core_.TakeChanges(kMidnight);
  }

  static std::string Rows(const std::string& address) {
    return Must(ReadStore(address, [](Database& database) {
      std::string text;
      for (const Table* table : kTables) {
        Statement row = database.Prepare(
            fmt::format("SELECT {} FROM {} ORDER BY 1", table->columns, table->name));
        while (row.Step()) {
          for (int i = 0; std::cmp_less(i, table->width()); ++i)
            text += fmt::format("{} {} {}, ", row.At(i).index(), row.Integer(i), row.Text(i));
        }
      }
      return text;
    }));
  }

  std::string url_ = EmptyPostgres();
  Lease first_{url_, "first"};
  Lease second_{url_, "second"};
  Core core_{Must(ParseConfig("receivers: {hook: {type: webhook, url: 'http://127.0.0.1/'}}")),
             {},
             kMidnight};
};

TEST_F(SharedStore, AClaimFailsIfTheLeaseHasMovedSinceItWasSeen) {
  const LeaseRow free = Must(second_.Visit("", std::nullopt)).lease;
  const int64_t term = Claim(first_);
  EXPECT_EQ(Must(second_.Claim(free, 0)), std::nullopt);
  const LeaseRow held = Must(second_.Visit("", std::nullopt)).lease;
  Must(first_.Visit("", term));
  EXPECT_EQ(Must(second_.Claim(held, 0)), std::nullopt);
  EXPECT_GT(Claim(second_), term);
  EXPECT_EQ(Must(first_.Visit("", term)).lease.holder, "second");
}

TEST_F(SharedStore, ALeaderTakesTheLeaseBackFromAnEarlierTerm) {
  const int64_t term = Claim(first_);
  Tamper(url_, "UPDATE leader SET term = 7, holder = 'earlier'");
  const LeaseRow lease = Must(first_.Visit("", term)).lease;
  EXPECT_EQ(std::pair(lease.term, lease.holder), std::pair(term, std::string("first")));
}

TEST_F(SharedStore, InstancesShareOneKeyAndSeeEachOtherUntilTheyLeave) {
  const std::string key = Must(first_.Visit("one", std::nullopt)).link_key;
  const Lease::VisitResult both = Must(second_.Visit("two", std::nullopt));
  EXPECT_EQ(std::tuple(both.link_key, key.size(), both.statuses.size()), std::tuple(key, 64U, 2U));
  Claim(first_);
  Must(first_.Leave());
  const Lease::VisitResult alone = Must(second_.Visit("two", std::nullopt));
  EXPECT_EQ(alone.statuses, std::vector<std::string>{"two"});
  EXPECT_EQ(alone.lease.holder, "");
}

TEST_F(SharedStore, ADeposedLeaderStoresNothing) {
  const std::unique_ptr<Store> old = Lead(first_);
  Must(old->Write(Live("before")));
  Claim(second_);
  const std::string before = Rows(url_);
  EXPECT_PRED2(Mentions, Cause(old->Write(Live("after"))), "does not hold the lease");
  EXPECT_FALSE(old->Rewrite({}, core_.TakeChanges(kMidnight)).ok());
  EXPECT_FALSE(old->Prune(kMidnight + 1h).ok());
  EXPECT_EQ(Rows(url_), before);
}

TEST_F(SharedStore, ALeaderThatHangsInAWriteHoldsUpNobodyAndCommitsNothing) {
  const std::unique_ptr<Store> old = Lead(first_);
  Changes changes;
  for (Event event; ++event.id <= 1000;) changes.events.emplace_back(event);
  std::unique_ptr<Store> next;
  const auto take_over = [&] {
    if (!next) next = Lead(second_);
  };
  EXPECT_FALSE(old->Write(changes, take_over).ok());
  Must(next->Write(Live("a")));
  EXPECT_EQ(CountRows(url_, "events"), 1);
}

TEST_F(SharedStore, AFoldThatTheDatabaseHasLostIsNoticed) {
  const std::unique_ptr<Store> store = Lead(first_);
  Heartbeat run;
  run.agent_id = "job";
  run.type = BeatType::kRunFinished;
  Must(core_.Report(run, kMidnight));
  Must(store->Write(core_.TakeChanges(kMidnight)));
  Must(store->FoldAll());
  Tamper(url_, "UPDATE last_write SET batch = 1");
  EXPECT_TRUE(absl::IsDataLoss(store->Write(Live("next"))));
}

TEST_F(SharedStore, ADatabaseThatHasLostWritesIsGivenEverything) {
  const std::unique_ptr<Store> store = Lead(first_);
  Must(store->Write(Live("archived")));
  Must(core_.Archive("archived", kMidnight));
  Live("lost");
  Must(store->Write(core_.TakeChanges(kMidnight)));
  Tamper(url_, "UPDATE last_write SET batch = 1");

  const Changes refused = Live("last");
  EXPECT_TRUE(absl::IsDataLoss(store->Write(refused)));
  core_.MarkAllChanged();
  const Changes everything = core_.TakeChanges(kMidnight);
  Must(store->Rewrite(refused, everything));
  Must(store->Rewrite(refused, everything));
  Must(store->Write(core_.TakeChanges(kMidnight)));

  const Changes stored = Must(Store::Shared(url_, Claim(second_))->Load());
  ASSERT_EQ(stored.agents.size(), 3U);
  EXPECT_TRUE(stored.agents[0].agent->archival->at);
  EXPECT_EQ(stored.agents[1].agent->id + stored.agents[2].agent->id, "lostlast");
  EXPECT_EQ(stored.incidents.size(), 2U);
  EXPECT_EQ(stored.silences.size(), 3U);
  EXPECT_EQ(stored.notifications.size(), core_.outbox().lanes().at("hook").pending());
  EXPECT_EQ(CountRows(url_, "runs WHERE agent = 'last'"), 1);
}

TEST_F(SharedStore, ANewerOrForeignSchemaIsRefused) {
  const int64_t term = Claim(first_);
  Tamper(url_, "UPDATE format SET version = 99");
  EXPECT_PRED2(Mentions, Cause(second_.Visit("", std::nullopt).status()), "newer");
  EXPECT_PRED2(Mentions, Cause(Store::Shared(url_, term)->Load().status()), "newer");
  Tamper(url_, "DROP TABLE format");
  EXPECT_PRED2(Mentions, Cause(second_.HasStore().status()), "not a heartwatch store");
}

TEST_F(SharedStore, ATableOfOneRowHasAKeyAndTakesNoOther) {
  Claim(first_);
  for (const char* table : {"format", "leader", "last_write"}) {
    const std::string keys =
        fmt::format("pg_index WHERE indisprimary AND indrelid = '{}'::regclass", table);
    EXPECT_EQ(CountRows(url_, keys), 1) << table;
    EXPECT_THROW(Tamper(url_, fmt::format("INSERT INTO {0} SELECT * FROM {0}", table)), StoreError);
  }
}

TEST_F(SharedStore, ACopyThereAndBackHasEveryRowAndTheKey) {
  Scratch scratch;
  Changes changes = Live("a");
  changes.logbook.at(0).logs.push_back({2, "", false, "of the next run"});
  changes.logbook.at(0).side_pings.push_back({1, kMidnight, 1, "", {"GET"}, "a log"});
  changes.spool.push_back({"caf\xe9", "stamp"});
  changes.audit.push_back({1, kMidnight, "on-call", AuditAction::kPause, "a", "", ""});
  changes.groups.push_back({0, {push::NameGroup("", {{"job", "a"}})}});
  const std::unique_ptr<Store> store = Must(Store::Open(scratch.Path("first")));
  Must(store->Write(changes));
  Must(store->FoldAll());
  Must(store->Write(Live("in the journal")));
  for (const Table* table : kTables)
    EXPECT_GT(CountRows(scratch.Path("first"), table->name), 0) << table->name;
  EXPECT_EQ(CountRows(scratch.Path("first"), "sqlite_schema WHERE type = 'table'"),
            std::ssize(kTables));

  Must(CopyToPostgres(scratch.Path("first"), url_, "the key"));
  EXPECT_EQ(Must(CopyFromPostgres(url_, scratch.Path("second"))), "the key");
  EXPECT_EQ(Rows(url_), Rows(scratch.Path("first")));
  EXPECT_EQ(Rows(scratch.Path("second")), Rows(scratch.Path("first")));
  EXPECT_PRED2(Mentions, Cause(CopyToPostgres(scratch.Path("first"), url_, "")), "already has");
}

}  // namespace
}  // namespace heartwatch
