// Pushgateway's routes, where heartwatch does more than it or differs from it. Where the two agree,
// e2e/pushgateway compares them.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <future>

#include "tests/unit/api/served.h"

namespace heartwatch {
namespace {

using namespace std::string_literals;

Reply PushAs(Served& served, const std::string& token, const std::string& group,
             const std::string& body) {
  return served.Ask({"PUT /metrics/job/" + group, token, body});
}

std::string PushedFor(Served& served, const std::string& token = "read") {
  return served.Ask({"GET /metrics/pushed", token}).text;
}

TEST(Pushes, TakeWhatPeopleType) {
  Served served;
  for (const std::string& body : {"rows 7\r\n"s, "rows 7"s, "\xEF\xBB\xBFrows 7\n"s, "rows 7 \r\n"s,
                                  "\xFF\xFEr\0o\0w\0s\0 \0"
                                  "7\0\r\0\n\0"s}) {
    EXPECT_EQ(PushAs(served, "ingest", "a", "").status, 200);
    EXPECT_EQ(PushAs(served, "ingest", "a", body).status, 200) << body;
    EXPECT_PRED2(Mentions, PushedFor(served), "\nrows{instance=\"\",job=\"a\"} 7\n");
  }
}

TEST(Pushes, TakeFramedSnappyAndCheckIt) {
  Served served;
  // The checksum is that of "123456789", which CRC-32C's definition gives as 0xE3069283.
  const std::string start = "\xff\x06\0\0sNaPpY"s;
  const std::string sum = "\xe5\xb0\x8a\xc7"s;
  const auto answer = [&](const std::string& frames) {
    return served.Ask({"PUT /metrics/job/a", "ingest", frames, {{"Content-Encoding", "snappy"}}})
        .text;
  };
  for (const std::string& frame : {"\x01\x0d\0\0"s + sum + "123456789", "\0\x0f\0\0"s + sum +
                                                                            "\x09\x20"
                                                                            "123456789"}) {
    EXPECT_PRED2(Mentions, answer(start + frame), "invalid metric name");
    EXPECT_PRED2(Mentions, answer(frame), "snappy");
    EXPECT_PRED2(Mentions, answer(start + Replace(frame, "5", "6")), "snappy");
    EXPECT_PRED2(Mentions, answer(start + frame.substr(0, 10)), "snappy");
  }
}

TEST(Pushes, CannotForgeOrBreakAScrape) {
  Served served;
  const std::pair<const char*, const char*> refused[] = {
      {"a", "heartwatch_agents 1"},
      {"a", "# TYPE heartwatch summary\nheartwatch_sum 1"},
      {"a", "x{heartwatch_tenant=\"acme\"} 1"},
      {"a/heartwatch_tenant/acme", "x 1"},
      {"a/le/1", "# TYPE x histogram\nx_count 1"},
      {"a", "# TYPE x histogram\nx_bucket{le=\"1\"} 1\nx_bucket{le=\"1.0\"} 1"},
      {"a/b/%FF", "x 1"},
  };
  for (const auto& [group, body] : refused)
    EXPECT_EQ(PushAs(served, "ingest", group, body).Outcome(), "400 invalid") << body;
  EXPECT_FALSE(Mentions(PushedFor(served), "\nx"));

  EXPECT_EQ(PushAs(served, "ingest", "b/agent/%22%0A/instance/c", "# HELP x \xFF\nx 1").status,
            200);
  const std::string scrape = served.Ask({"GET /metrics", "read"}).text;
  EXPECT_TRUE(IsUtf8(scrape));
  EXPECT_PRED2(Mentions, scrape, R"(x{agent="\"\n",instance="c",job="b"} 1)");
  EXPECT_PRED2(Mentions, scrape,
               R"(exported_agent="\"",exported_instance="c",exported_job="b"} 1)");
}

TEST(Pushes, TenantsHaveGroupsAndTypesOfTheirOwn) {
  Served served;
  EXPECT_EQ(PushAs(served, "acme-ingest", "backup", "# TYPE x counter\nx 1").status, 200);
  EXPECT_EQ(PushAs(served, "rival-ingest", "backup", "# TYPE x gauge\nx 2").status, 200);
  EXPECT_EQ(PushAs(served, "acme-ingest", "other", "# TYPE x gauge\nx 3").status, 400);
  EXPECT_EQ(served.Ask({"GET /api/agents/acme::backup", "acme-read"}).json()["labels"],
            Json({{"job", "backup"}}));
  EXPECT_TRUE(PushedFor(served, "rival-read")
                  .ends_with("# TYPE x gauge\nx{instance=\"\",job=\"backup\"} 2\n"));

  const std::string all = PushedFor(served);
  EXPECT_FALSE(Mentions(all, "# TYPE x"));
  EXPECT_PRED2(Mentions, all, R"(x{heartwatch_tenant="acme",instance="",job="backup"} 1)");
  EXPECT_PRED2(Mentions, all, R"(x{heartwatch_tenant="rival",instance="",job="backup"} 2)");

  EXPECT_EQ(served.Ask({"PUT /api/v1/admin/wipe", "acme-admin"}).status, 202);
  EXPECT_EQ(PushedFor(served, "acme-read"), "");
  EXPECT_EQ(served.Do("GET /api/v1/metrics")["data"].size(), 1);
}

TEST(Pushes, AKeyIsGoodForItsJobsGroupsAlone) {
  Served served("agents: [{id: backup, key: own}]\nallow_anonymous: ingest");
  for (const char* group : {"backup", "backup/instance/db1"}) {
    EXPECT_EQ(PushAs(served, "own", group, "x 1").status, 200) << group;
    EXPECT_EQ(PushAs(served, "", group, "x 1").status, 401) << group;
  }
  EXPECT_EQ(PushAs(served, "own", "other", "x 1").status, 403);
}

TEST(Pushes, AnonymousIngestLetsAnyoneReportAndDoNothingElse) {
  Served served("allow_anonymous: ingest");
  EXPECT_EQ(PushAs(served, "", "a", "x 1").status, 200);
  EXPECT_EQ(served.Ask({"POST /api/heartbeats", "", R"({"agent_id": "b"})"}).status, 200);
  EXPECT_EQ(served.Ask({"GET /ping/c"}).status, 200);
  EXPECT_EQ(PushAs(served, "mistyped", "a", "x 1").status, 401);
  for (const char* line : {"GET /metrics", "GET /", "GET /api/v1/metrics", "PUT /api/v1/admin/wipe",
                           "DELETE /api/agents/a", "GET /api/v3/checks"}) {
    EXPECT_EQ(served.Ask({line}).status, 401) << line;
  }
}

TEST(Pushes, EachLimitIsNamedAndLeavesTheOthersRoom) {
  const auto series = [](int count, std::string_view between = "{n=\"",
                         std::string_view end = "\"}") {
    std::string body;
    for (int i = 0; i < count; ++i) body += fmt::format("x{}{}{} 1\n", between, i, end);
    return body;
  };
  Served served("max_pushed_series: 400");
  const auto refusal = [&](const char* token, const std::string& group, const std::string& body) {
    const Reply reply = PushAs(served, token, group, body);
    EXPECT_EQ(reply.Outcome(), "400 limit-reached");
    return reply.text;
  };
  EXPECT_PRED2(Mentions, refusal("ingest", "a", series(100'001)), "100000 series");
  EXPECT_PRED2(Mentions, refusal("ingest", "a", series(10'001, "", "")), "10000 metric names");
  EXPECT_PRED2(Mentions, refusal("ingest", "a/b/" + std::string(5000, 'c'), ""), "4096 bytes");
  EXPECT_EQ(PushAs(served, "acme-ingest", "a", series(98)).status, 200);
  EXPECT_PRED2(Mentions, refusal("acme-ingest", "b", "x 1"),
               "this tenant's max_pushed_series is 100");
  EXPECT_EQ(PushAs(served, "rival-ingest", "a", series(98)).status, 200);
  EXPECT_PRED2(Mentions, refusal("ingest", "b", series(200)), "max_pushed_series is 400");
  EXPECT_EQ(served.Ask({"DELETE /metrics/job/a", "acme-ingest"}).status, 202);
  EXPECT_EQ(PushAs(served, "ingest", "b", series(200)).status, 200);
}

TEST(Pushes, ALargeOneWaitsForASlotOfItsOwnTenant) {
  ReadSlots slots;
  std::vector<ReadSlots::Slot> taken(ReadSlots::kEach);
  for (ReadSlots::Slot& slot : taken) slot = slots.Await("acme");
  auto waiting = std::async(std::launch::async, [&] { return slots.Await("acme"); });
  EXPECT_NE(slots.Await("rival"), nullptr);
  EXPECT_EQ(waiting.wait_for(50ms), std::future_status::timeout);
  taken.pop_back();
  EXPECT_NE(waiting.get(), nullptr);
}

TEST(Pushes, AListingCanBeImportedAndMakesNoAgent) {
  Served from;
  Served to;
  PushAs(from, "ingest", "a/instance/b",
         "# HELP h a \\\\ b\n# TYPE h histogram\nh_bucket{le=\"2\",c=\"\\\"\"} 3000000\n"
         "h_bucket{le=\"10\",c=\"\\\"\"} 3000001\n# TYPE s summary\ns{quantile=\"0.5\"} NaN\n");
  PushAs(from, "ingest", "refused", "x 1 1");
  const std::string listing = from.Ask({"GET /api/v1/metrics", "read"}).text;
  EXPECT_EQ(to.Do("POST /api/v1/admin/import", listing)["imported"].size(), 2);
  EXPECT_EQ(PushedFor(to), PushedFor(from));
  EXPECT_EQ(to.Do("GET /api/agents")["agents"].size(), 0);
  EXPECT_EQ(to.Do("POST /api/v1/admin/import", listing)["imported"].size(), 0);
  EXPECT_EQ(to.Ask({"POST /api/v1/admin/import", "admin", R"({"data": [{}]})"}).status, 400);
}

}  // namespace
}  // namespace heartwatch
