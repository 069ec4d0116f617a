#include <gtest/gtest.h>

#include "tests/unit/store/stored_core.h"

namespace heartwatch {
namespace {

class BatchInParts : public StoredCore {
 protected:
  Core::Receipt Report(const std::string& id, Health status) {
    Heartbeat beat;
    beat.agent_id = id;
    beat.status = status;
    return Must(core_->Report(beat, now_));
  }
};
INSTANTIATE_TEST_SUITE_P(, BatchInParts, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(BatchInParts, StoresEachRecordAsItWasAtTheEnd) {
  core_->Reconfigure(
      Must(ParseConfig("receivers: {hook: {type: webhook, url: 'http://127.0.0.1/'}}")), now_);
  Report("routine", Health::kHealthy);
  for (const char* id : {"recovers", "waits", "stays"}) Report(id, Health::kFailed);
  std::vector<Changes> parts;
  parts.push_back(core_->TakePart(3).value());
  const Batch batch = core_->LatestBatch();

  now_ += 1s;
  EXPECT_EQ(Report("routine", Health::kHealthy).must_store, batch);
  for (const Delivery& delivery : core_->TakeDeliveries(now_))
    core_->FinishDelivery(delivery, {}, now_);
  Report("recovers", Health::kHealthy);
  parts.push_back(core_->TakeChanges(now_));
  const Changes whole = JoinParts(std::move(parts));
  EXPECT_EQ(whole.batch, batch);
  Must(store_->Write(whole));

  const Changes stored = Must(Must(Store::Open(address_))->Load());
  ASSERT_EQ(stored.agents.size(), 4U);
  EXPECT_EQ(stored.agents[0].agent->heard_at, now_);
  EXPECT_FALSE(stored.agents[1].agent->IsDown());
  EXPECT_EQ(stored.incidents.size(), 2U);
  std::vector<std::string> queued;
  for (const NotificationRow& row : stored.notifications) {
    const Notification one = *row.notification;
    queued.push_back(fmt::format("{} {}", one.event.agent, Name(one.notice)));
  }
  EXPECT_EQ(Join(queued, "; "), "waits down; stays down; recovers recovered");
}

}  // namespace
}  // namespace heartwatch
