#include "evaluator/store/times_log.h"

#include <gtest/gtest.h>

#include "evaluator/store/copy.h"
#include "evaluator/store/store.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {
namespace {

// Every batch is of the same millisecond and the same slot. Its `success` tells it from the others.
class LogOfTimes : public testing::Test {
 protected:
  LogOfTimes() { Restart(); }

  void Restart() {
    store_ = Must(Store::Open(path_));
    Must(store_->Load());
  }

  void WriteRow(const std::string& id, Time heard_at, int success) {
    Changes changes;
    changes.bookmark.listening_at = kMidnight;
    Agent agent;
    agent.id = id;
    agent.heard_at = heard_at;
    agent.last_success = Time(success * 1s);
    changes.agents.push_back({0, agent});
    Must(store_->Write(changes));
  }

  void Log(int success) {
    Changes changes;
    changes.bookmark.listening_at = kMidnight;
    changes.times.push_back({0, kMidnight, Time(success * 1s), kMidnight});
    Must(store_->Write(changes));
  }

  static int64_t SuccessIn(const std::string& address) {
    const Changes stored = Must(Must(Store::Open(address))->Load());
    return stored.agents.at(0).agent->last_success.value().time_since_epoch() / 1s;
  }

  // After a kill, in a backup, in PostgreSQL, and after the log is folded.
  void ExpectEverywhere(int success) {
    EXPECT_EQ(SuccessIn(path_), success);
    Must(BackUpStore(path_, scratch_.Path("backup")));
    EXPECT_EQ(SuccessIn(scratch_.Path("backup")), success);
    const std::string url = EmptyPostgres();
    Must(CopyToPostgres(path_, url, "key"));
    EXPECT_EQ(SuccessIn(url), success);
    Must(store_->Checkpoint());
    EXPECT_FALSE(TimesLog::Read(path_).listening_at);
    EXPECT_EQ(SuccessIn(path_), success);
  }

  Scratch scratch_;
  std::string path_ = scratch_.Path("store");
  std::unique_ptr<Store> store_;
};

TEST_F(LogOfTimes, AnAgentGetsNothingOfTheOneWhoseSlotItTook) {
  WriteRow("archived", kMidnight - 1h, 1);
  Log(2);
  WriteRow("dead", kMidnight - 2h, 3);
  ExpectEverywhere(3);
}

TEST_F(LogOfTimes, AHeartbeatInTheMillisecondOfItsRowIsKept) {
  WriteRow("a", kMidnight, 1);
  Log(2);
  WriteRow("a", kMidnight, 3);
  Log(4);
  ExpectEverywhere(4);
}

TEST_F(LogOfTimes, ARowInTheMillisecondOfALoggedHeartbeatIsKept) {
  WriteRow("a", kMidnight, 1);
  Log(2);
  Restart();
  WriteRow("a", kMidnight, 3);
  ExpectEverywhere(3);
}

TEST_F(LogOfTimes, ItsOrderCarriesOnAfterAFoldAndARestart) {
  WriteRow("a", kMidnight, 1);
  Log(2);
  Must(store_->Checkpoint());
  Restart();
  Log(3);
  ExpectEverywhere(3);
}

}  // namespace
}  // namespace heartwatch
