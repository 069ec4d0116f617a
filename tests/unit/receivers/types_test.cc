#include <gtest/gtest.h>

#include "evaluator/base/files.h"
#include "evaluator/base/json_text.h"
#include "evaluator/load/load.h"
#include "evaluator/notify/transport.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

std::shared_ptr<const Receiver> ReceiverWith(const std::string& keys) {
  return Must(ParseConfig("receivers: {it: {" + keys + "}}"))->receivers.at("it");
}

// Each notice is about an agent of its own.
Delivery DeliveryOf(const std::string& keys, const std::vector<Notice>& notices,
                    const std::string& handle = "") {
  Delivery delivery{"it", ReceiverWith(keys), {}};
  for (const Notice notice : notices) {
    Notification member;
    member.id = member.incident = std::ssize(delivery.members) + 1;
    member.notice = notice;
    member.queued_at = member.since = member.event.at = kMidnight;
    member.event.agent = "agent-" + std::to_string(member.id);
    member.event.type = IsPage(notice) ? EventType::kDown : EventType::kRecovered;
    if (notice == Notice::kAcknowledged) member.event.type = EventType::kAcknowledged;
    member.handle = handle;
    member.settings = std::make_shared<const Settings>();
    delivery.members.emplace_back(member);
  }
  return delivery;
}

HttpRequest RequestFor(const Delivery& delivery) {
  return std::get<std::shared_ptr<const HttpTransport>>(delivery.receiver->transport)
      ->Requests(delivery, {}, kMidnight + 1h)
      .at(0);
}

TEST(ReceiverType, SoundsAsItsWeightiestNews) {
  using enum Notice;
  const struct {
    const char* keys;
    const char* field;
    const char* acknowledgement;
    const char* recovery;
    const char* page;
  } rows[] = {
      {"type: discord, url: 'http://127.0.0.1'", "/flags", "4100", "4", "4"},
      {"type: ntfy, url: 'http://127.0.0.1/t'", "/priority", "2", "3", "4"},
      {"type: pushover, token: t, user: u", "/priority", "-1", "0", "1"},
      {"type: telegram, token: t, chat: 1", "/disable_notification", "true", "true", "false"},
  };
  for (const auto& row : rows) {
    const auto sound = [&](const std::vector<Notice>& notices) {
      return TextIn(RequestFor(DeliveryOf(row.keys, notices)).body, row.field);
    };
    EXPECT_EQ(sound({kAcknowledged}), row.acknowledgement) << row.keys;
    EXPECT_EQ(sound({kRecovered, kAcknowledged}), row.recovery) << row.keys;
    EXPECT_EQ(sound({kAcknowledged, kDown, kRecovered}), row.page) << row.keys;
  }
}

TEST(ReceiverType, AnAcknowledgementIsNotCalledARecovery) {
  const Delivery delivery =
      DeliveryOf("type: pushover, token: t, user: u", {Notice::kAcknowledged});
  EXPECT_EQ(TextIn(RequestFor(delivery).body, "/title"), "Agent ACKNOWLEDGED: agent-1");
}

TEST(ReceiverType, AnAcknowledgementDoesNotResolveAtAlertmanager) {
  const Delivery delivery =
      DeliveryOf("type: alertmanager, urls: 'http://127.0.0.1'", {Notice::kAcknowledged});
  EXPECT_GT(At(TextIn(RequestFor(delivery).body, "/0/endsAt")), kMidnight + 1h);
}

TEST(ReceiverType, AnAcknowledgementIsAddedToItsTicket) {
  const std::vector notices{Notice::kAcknowledged};
  EXPECT_EQ(RequestFor(DeliveryOf("type: github, repo: a/b, token: t", notices, "a/b#7")).url,
            "https://api.github.com/repos/a/b/issues/7/comments");

  Scratch scratch;
  const std::string ticket = scratch.Write("7.md", "the ticket\n");
  const Delivery delivery =
      DeliveryOf("type: directory, path: " + scratch.Path(""), notices, "7.md");
  const auto disk =
      std::get<std::shared_ptr<const BlockingTransport>>(delivery.receiver->transport);
  EXPECT_EQ(disk->Carry(delivery, {}, kMidnight).result, Result::kDelivered);
  EXPECT_PRED2(Mentions, Must(ReadFile(ticket, 4096)), "the ticket\n\n### Acknowledged");
}

TEST(ReceiverType, SlacksFormatAtDiscordHasDiscordsLimit) {
  const auto length = [](const std::string& path) {
    const std::string keys = "type: slack, url: 'http://127.0.0.1" + path + "'";
    return TextIn(RequestFor(DeliveryOf(keys, std::vector(500, Notice::kDown))).body, "/text")
        .size();
  };
  EXPECT_LE(length("/api/webhooks/1/token/slack?wait=true"), 2000);
  EXPECT_GT(length("/services/T/B/token"), 2000);
}

TEST(ReceiverType, GitHubIsLeftAloneOnceASuccessHasSpentTheQuota) {
  const auto github = std::get<std::shared_ptr<const HttpTransport>>(
      ReceiverWith("type: github, repo: a/b, token: t")->transport);
  const std::string reset = std::to_string(UnixMillis(kMidnight + 10min) / 1000);
  for (const auto& [remaining, wait] : {std::pair{"1", 0s}, {"0", 601s}}) {
    const Outcome outcome =
        github->OutcomeOf({201,
                           {{"x-ratelimit-remaining", remaining}, {"x-ratelimit-reset", reset}},
                           R"({"number":7})",
                           ""},
                          kMidnight);
    EXPECT_EQ(outcome.result, Result::kDelivered);
    EXPECT_EQ(outcome.handle, "a/b#7");
    EXPECT_EQ(outcome.wait, wait);
  }
}

}  // namespace
}  // namespace heartwatch
