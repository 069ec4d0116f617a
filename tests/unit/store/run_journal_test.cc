// Whenever the journal is folded, and whatever happens meanwhile, the store ends up the same.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "evaluator/base/status.h"
#include "evaluator/store/records.h"
#include "evaluator/store/report.h"
#include "tests/unit/store/stored_core.h"

namespace heartwatch {
namespace {

std::string HistoryOf(const std::string& address, const std::string& agent) {
  std::string text = "last: " + Must(ReadLastOutput(address, agent));
  for (const auto& [number, run, bytes] : Must(ReadRuns(address, agent, INT64_MAX, 1000))) {
    const std::string output = Must(ReadRunOutput(address, agent, number)).value_or("none");
    EXPECT_EQ(std::ssize(output), bytes);
    text += fmt::format("\n{} {} {}", number, Encode(run), output);
  }
  for (const SidePing& ping : Must(ReadSidePings(address, agent, INT64_MAX)))
    text += fmt::format("\n{} {} {}", ping.number, Encode(ping), ping.body);
  std::multiset<std::string> marks;
  Must(ReadStore(address, [&](Database& database) {
    Tallies(database).ForEach(agent, Time(), kNever, [&](const Tallies::Mark& mark) {
      marks.insert(fmt::format("\n{} {} {}", UnixMillis(mark.at), Name(mark.outcome),
                               mark.took.value_or(-1ms).count()));
    });
    return true;
  }));
  for (const std::string& mark : marks) text += mark;
  return text;
}

std::string AgentsIn(const Changes& stored) {
  std::string text;
  for (const auto& [slot, packed] : stored.agents) {
    const Agent agent = *packed;
    text += fmt::format("{} {} {}\n", slot, UnixMillis(agent.LastHeard()), Encode(agent));
  }
  return text;
}

class Folding : public StoredCore {
 protected:
  static constexpr size_t kJobs = 6;

  size_t Draw(size_t among) { return random_() % among; }

  void Report(const std::string& id) {
    constexpr std::array kTypes{BeatType::kRunStarted, BeatType::kRunFinished,
                                BeatType::kRunFinished, BeatType::kLog, BeatType::kHeartbeat};
    Heartbeat beat;
    beat.agent_id = id;
    beat.type = kTypes.at(Draw(kTypes.size()));
    if (beat.type != BeatType::kHeartbeat) {
      beat.via.method = "POST";
      beat.run_id = Draw(2) == 0 ? "" : std::to_string(Draw(3));
      if (Draw(2) == 0)
        beat.output = std::to_string(random_()) + std::string(Draw(3) * 20'000, 'x');
    }
    if (beat.type == BeatType::kRunFinished) beat.exit_code = Draw(5) == 0 ? 1 : 0;
    Must(core_->Report(beat, now_));
  }

  void Act() {
    const std::string id = fmt::format("job-{}", Draw(kJobs));
    const size_t action = Draw(60);
    if (action == 0) core_->Archive(id, now_).IgnoreError();
    if (action == 1) core_->Purge(id, now_).IgnoreError();
    if (action > 1) Report(id);
  }

  // So many that a pass takes several slices.
  void RunCrowd() {
    for (int number = 0; number < 400; ++number) {
      Heartbeat beat;
      beat.agent_id = fmt::format("{}-{}", number % 2 == 0 ? "a" : "z", number);
      beat.type = BeatType::kRunFinished;
      beat.message = std::string(300, 'm');
      Must(core_->Report(beat, now_));
    }
  }

  // Gives the batch to both stores. One folds it at once, and the other now and then.
  void SaveToBoth() {
    const Changes changes = core_->TakeChanges(now_);
    Must(eager_->Write(changes));
    Must(eager_->FoldAll());
    Must(store_->Write(changes));
    if (Draw(10) == 0) Must(store_->Write(changes));
    core_->Stored(changes);
    if (Draw(8) == 0) Must(store_->Fold({fmt::format("job-{}", Draw(kJobs))}, Draw(2) == 0));
  }

  std::mt19937 random_{7};
  std::string eager_address_ = scratch_.Path("eager");
  std::unique_ptr<Store> eager_ = Must(Store::Open(eager_address_));
};

INSTANTIATE_TEST_SUITE_P(, Folding, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(Folding, LateOrInSlicesOrAfterACrashGivesWhatFoldingAtOnceDoes) {
  int crashes_with_a_journal = 0;
  for (int batch = 1; batch <= 300; ++batch) {
    now_ += 1min;
    Act();
    if (batch % 75 == 10) RunCrowd();
    SaveToBoth();
    if (batch % 25 != 0) continue;
    crashes_with_a_journal += CountRows(address_, "journal") > 0 ? 1 : 0;
    store_ = Must(Store::Open(address_));
    ASSERT_EQ(AgentsIn(Must(store_->Load())), AgentsIn(Must(eager_->Load()))) << batch;
  }
  EXPECT_GE(crashes_with_a_journal, 6);

  Must(store_->FoldAll());
  for (const char* id : {"job-0", "job-1", "job-2", "job-3", "job-4", "job-5", "a-0", "z-399"})
    EXPECT_EQ(HistoryOf(address_, id), HistoryOf(eager_address_, id)) << id;
  for (const char* table : {"runs", "run_outputs", "run_logs", "last_outputs", "agents"})
    EXPECT_EQ(CountRows(address_, table), CountRows(eager_address_, table)) << table;
  EXPECT_EQ(CountRows(address_, "journal"), 0);
  EXPECT_EQ(CountRows(address_, "run_outputs"), CountRows(address_, "runs WHERE output_bytes > 0"));
}

TEST_P(Folding, APassEndsThoughBatchesKeepComing) {
  RunCrowd();
  SaveToBoth();
  int slices = 1;
  for (; !Must(store_->Fold({}, /*in_pass=*/true)); ++slices) {
    ASSERT_LT(slices, 10);
    RunCrowd();
    Must(store_->Write(core_->TakeChanges(now_)));
  }
  EXPECT_GT(slices, 1);
  EXPECT_FALSE(Must(ReadRuns(address_, "z-399", INT64_MAX, 10)).empty());
}

TEST_P(Folding, AnOutputIsStoredOnceAndOutlivesItsRunAsTheLast) {
  const std::string output(9000, 'o');
  Send(BeatType::kRunFinished, output);
  Save();
  EXPECT_EQ(CountRows(address_, "run_outputs WHERE octet_length(text) < 100"), 1);
  EXPECT_EQ(CountRows(address_, "last_outputs WHERE octet_length(text) = 0"), 1);
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 1)), output);

  Must(store_->Prune(now_ + 1s));
  EXPECT_EQ(CountRows(address_, "run_outputs"), 0);
  EXPECT_EQ(Must(ReadLastOutput(address_, "a")), output);
}

// On a full disk there may be no room to fold first.
TEST_P(Folding, APurgeFreesWhatIsStillInTheJournal) {
  Send(BeatType::kRunFinished, "an output");
  Must(store_->Write(core_->TakeChanges(now_)));
  ASSERT_EQ(CountRows(address_, "run_outputs") + CountRows(address_, "runs"), 1);
  Must(store_->Purge("a"));
  EXPECT_EQ(CountRows(address_, "run_outputs"), 0);
  Must(Must(Store::Open(address_))->FoldAll());
  EXPECT_EQ(CountRows(address_, "runs"), 0);
}

TEST_P(Folding, ADamagedJournalIsReported) {
  Tamper(address_, "INSERT INTO journal VALUES (1, 'not a frame')");
  const absl::Status status = Must(Store::Open(address_))->Load().status();
  EXPECT_TRUE(absl::IsFailedPrecondition(status) && Mentions(Cause(status), "damaged")) << status;
}

}  // namespace
}  // namespace heartwatch
