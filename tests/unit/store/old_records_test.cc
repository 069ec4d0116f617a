#include "evaluator/store/old_records.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

// Such as "chat taken knows; phone refused owed awaited".
std::string RecipientsIn(const Incident& incident) {
  std::vector<std::string> all;
  for (const Recipient& one : incident.recipients) {
    all.push_back(fmt::format("{} {}{}{}{}", one.receiver, Name(one.state),
                              one.knows ? " knows" : "", one.owed ? " owed" : "",
                              one.awaited ? " awaited" : ""));
  }
  return Join(all, "; ");
}

TEST(OldIncident, HasARecordForEachReceiver) {
  const Incident incident = DecodeIncident(R"({"opened": {"id": 7},
      "blame": {"on": "recovered-cause", "cause": "host", "back_at": 5000, "allowance": 9},
      "ladder": {"uptake":"fell-back", "fell_back_at": 4000, "awaiting": ["duty"]},
      "told": [{"receiver": "chat", "took": true, "urgency": "loud", "handle": "17"}, {"receiver": "duty"}],
      "told_of_another": [{"receiver": "acme"}], "tickets_waiting": ["tickets"], "refused_by": ["phone"],
      "owed": [{"receiver": "phone", "refused": true}, {"receiver": "hook"}]})",
                                           {{"duty", 7}, {"chat", 6}});
  const std::string want =
      "acme told-of-another; chat taken knows; duty queued awaited; tickets awaiting-logs; "
      "phone refused owed awaited; hook postponed owed";
  EXPECT_EQ(RecipientsIn(incident), want);
  EXPECT_EQ(incident.FindRecipient("chat")->handle, "17");
  EXPECT_EQ(incident.FindRecipient("chat")->urgency, Urgency::kLoud);
  EXPECT_EQ(incident.ladder.fell_back_at, Time(4s));
  EXPECT_EQ(incident.blame.outages.at(0).ended, Time(5s));
  EXPECT_EQ(RecipientsIn(DecodeIncident(Encode(incident), {})), want);
}

TEST(OldIncident, ThatWasTakenAfterFallingBackIsNoLongerUndelivered) {
  const Incident incident =
      DecodeIncident(R"({"blame": {}, "ladder": {"uptake":"taken", "fell_back_at": 4000}})", {});
  EXPECT_FALSE(incident.ladder.fell_back_at);
}

TEST(OldAgent, KeepsItsFailedRuns) {
  const Agent agent = DecodeAgent(R"({"failed_runs":2, "failing_since": 3000, "exit_code": 9,
                                      "finishes": [{"broken_rule": "too short"}], "back_at":1000})");
  const FailedRuns& failed = agent.work->failures.at(0);
  EXPECT_EQ(std::tie(failed.count, failed.since, failed.exit_code, failed.broken_rule),
            std::tuple(2, Time(3s), 9, "too short"));
  EXPECT_EQ(agent.outage->span.ended, Time(1s));
}

TEST(OldAgent, IsNotOneWithAValueOfAnOldName) {
  EXPECT_TRUE(DecodeAgent(R"({"values": {"failed_runs":2}})").work->failures.empty());
}

}  // namespace
}  // namespace heartwatch
