#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/notify/links.h"
#include "tests/unit/api/served.h"

namespace heartwatch {
namespace {

constexpr const char* kFailed = R"("status": "failed")";

TEST(Handlers, RefuseWithACodeAndTheCause) {
  const struct {
    std::string line;
    const char* body;
    const char* outcome;
    const char* words;
  } rows[] = {
      {"GET /api/nothing", "", "404 no-such-route", "no such route"},
      {"GET /api/v4/checks", "", "404 no-such-route", "no such route"},
      {"PATCH /api/silences", "", "405 method-not-allowed", "use GET or POST"},
      {"GET /api/agents/nobody", "", "404 not-found", "no such agent"},
      {"GET /api/agents?stat=up", "", "400 invalid", "'stat'"},
      {"GET /api/agents?state=odd", "", "400 invalid", "state: "},
      {"GET /api/agents?limit=0", "", "400 invalid", "limit: "},
      {"GET /api/agents?match=" + Repeated("*", 401), "", "400 invalid", "400 bytes"},
      {"GET /api/report?match=" + Repeated("*", 401), "", "400 invalid", "400 bytes"},
      {"GET /api/silences?agent=" + Repeated("a", 201), "", "400 invalid", "200 bytes"},
      {"POST /api/agents/filed/ack", "", "409 conflict", "not down"},
      {"POST /api/agents/filed/key", "", "409 conflict", "the API declares"},
      {"DELETE /api/agents/filed", "", "409 conflict", "the file declares"},
      {"PUT /api/agents/a", R"({"interval": "soon"})", "400 invalid", "interval: "},
      {"POST /api/silences", R"({"match": "a", "startAt": 1})", "400 invalid", "'startAt'"},
      {"POST /api/silences", R"({"match": "a", "startsAt": 2027})", "400 invalid", "startsAt: "},
      {"POST /api/silences", R"({"match": "a", "startsAt": "2020-01-01", "duration": "1h"})",
       "400 invalid", "over already"},
      {"POST /api/silences", R"({"match": "a", "endsAt": "2020-01-01"})", "400 invalid",
       "endsAt: "},
      {"POST /api/silences", R"({"match": "a", "duration": "0s"})", "400 invalid", "duration: "},
      {"DELETE /api/silences/7", "", "404 not-found", "no such silence"},
      {"POST /api/heartbeats", R"({"status": "up"})", "400 invalid", "agent_id"},
      {"POST /api/v3/checks", R"({"timeout": 1})", "400 invalid", "timeout is too small"},
      {"GET /api/push/unknown", "", "404 not-found", "Monitor not found"},
      {"GET /ping/read/filed", "", "404 not-found", "not found"},
      {"GET /ping/ingest/filed?state=odd", "", "400 invalid", "state"},
  };
  Served served("agents: [{id: filed}]");
  for (const auto& row : rows) {
    const Reply reply = served.Ask({row.line, "admin", row.body});
    EXPECT_EQ(reply.Outcome(), row.outcome) << row.line;
    EXPECT_PRED2(Mentions, reply.text, row.words) << row.line;
  }
}

TEST(Handlers, ABatchTakesItsGoodItemsAndCodesEachBadOne) {
  Served served;
  const Reply reply = served.Ask({"POST /api/heartbeats", "acme-ingest",
                                  R"([{"agent_id": "rival::a"}, {"agent_id": "acme::a"}, {}])"});
  EXPECT_EQ(reply.Outcome(), "400 invalid");
  Json answer = reply.json();
  EXPECT_EQ(answer["accepted"], 1);
  EXPECT_EQ(answer["errors"][0]["code"], "forbidden");
  EXPECT_EQ(answer["errors"][1]["index"], 2);
  EXPECT_EQ(served.Do("GET /api/agents/acme::a")["state"], "up");
}

TEST(Handlers, AFullFleetIsNamedOnEveryRouteThatAddsAnAgent) {
  Served served("max_agents: 1");
  served.Register("a", 1);
  for (const auto& [line, body] :
       {std::pair{"POST /api/heartbeats", R"({"agent_id": "b"})"},
        {"POST /api/heartbeats/alertmanager/b", R"({"status": "firing"})"},
        {"PUT /api/agents/b", ""},
        {"POST /api/v3/checks", ""},
        {"POST /ping/ingest/b/fail?create=1", ""}}) {
    const Reply reply = served.Ask({line, "admin", body});
    EXPECT_EQ(reply.Outcome(), "400 limit-reached") << line;
    EXPECT_PRED2(Mentions, reply.text, "max_agents");
  }
}

TEST(Handlers, AChangeThatTheStoreLacksIsInForceAndSaysSo) {
  Served served;
  served.Register("a", 1);
  served.store().Abandon();
  EXPECT_EQ(served.Ask({"POST /api/agents/a0/pause", "admin"}).Outcome(), "503 not-stored");
  EXPECT_EQ(served.Do("GET /api/agents/a0")["state"], "paused");
  EXPECT_EQ(served.Ask({"POST /api/heartbeats", "admin", R"({"agent_id": "b"})"}).Outcome(),
            "503 not-stored");
}

TEST(Handlers, ADeclarationKeepsItsKeyUntilThatIsReplaced) {
  Served served;
  const Reply made = served.Ask({"PUT /api/agents/a", "admin", R"({"interval": "1h"})"});
  EXPECT_EQ(made.status, 201);
  EXPECT_EQ(served.Ask({"PUT /api/agents/a", "admin", "", {{"If-None-Match", "*"}}}).Outcome(),
            "412 already-exists");
  EXPECT_EQ(served.Do("PUT /api/agents/a", "{}")["pingUrl"], made.json()["pingUrl"]);
  EXPECT_NE(served.Do("POST /api/agents/a/key")["pingUrl"], made.json()["pingUrl"]);
  EXPECT_TRUE(served.Ask({"GET /api/agents/a", "read"}).json()["pingUrl"].is_null());
}

TEST(Handlers, AGetPingTakesTheLockNoMoreOftenThanAPost) {
  Served served("agents: [{id: a, key: any}, {id: b, key: posted, post_only: true}]");
  for (const char* line : {"POST /ping/any", "GET /ping/any", "GET /ping/posted/fail"}) {
    EXPECT_EQ(Served::TurnsOf([&] { EXPECT_EQ(served.Ask({line}).status, 200); }), 1) << line;
  }
  EXPECT_EQ(served.Do("GET /api/agents/b")["failedRuns"], 0);
  served.Ask({"POST /ping/posted/fail"});
  EXPECT_EQ(served.Do("GET /api/agents/b")["failedRuns"], 1);
}

TEST(Handlers, EachTenantAndTheOperatorHaveReadSlotsOfTheirOwn) {
  Served served;
  std::vector<Response> slow;
  slow.reserve(ReadSlots::kEach);
  for (int i = 0; i < ReadSlots::kEach; ++i)
    slow.push_back(served.Begin({"GET /metrics", "acme-read"}));
  for (const char* line :
       {"GET /api/summary", "GET /api/v3/checks", "GET /api/selection?for=silence"}) {
    const Reply refusal = served.Ask({line, "acme-admin"});
    EXPECT_EQ(refusal.Outcome(), "503 too-many-reads");
    EXPECT_PRED2(Mentions, refusal.text, "the limit is 16 for each tenant");
    for (const char* other : {"admin", "rival-admin"})
      EXPECT_EQ(served.Ask({line, other}).status, 200);
  }
  EXPECT_EQ(served.Ask({"PUT /api/agents/acme::a", "acme-admin"}).status, 201);
  slow.pop_back();
  EXPECT_EQ(served.Ask({"GET /api/summary", "acme-read"}).status, 200);
}

TEST(Handlers, TheOverviewShowsAChangeThroughAnyRouteAtOnce) {
  Served served;
  served.Register("filler", 10'000);  // So that a snapshot would stand for a while.
  served.Register("down", 1, kFailed);
  const Json alert = served.Do("GET /api/agents/down0")["alert"];
  const Time opened = At(served.Do("GET /api/events")["events"][0]["at"].get<std::string>());
  const std::string signature = Links{"", served.signing_key()}.Signature(alert["id"], opened);
  const std::string link = fmt::format("/ack/{}/{}", Dump(alert["id"]), signature);
  const auto count = [&](const char* show) {
    return served.Do("GET /api/overview?limit=1")["counts"][show];
  };

  EXPECT_PRED2(Mentions, served.Ask({"GET " + link}).text, "is down");
  EXPECT_EQ(count("unhandled"), 1);
  EXPECT_PRED2(Mentions, served.Ask({"POST " + link}).text, "is acknowledged");
  EXPECT_EQ(count("unhandled"), 0);
  served.Do("POST /api/v3/checks");
  EXPECT_EQ(count("idle"), 1);
}

TEST(Handlers, IfMatchRefusesAnEditOfSettingsThatHaveChanged) {
  Served served;
  const auto put = [&](const char* id, const std::string& etag) {
    const std::string line = fmt::format("PUT /api/agents/{}", id);
    return served.Ask({line, "admin", R"({"grace": "9m"})", {{"If-Match", etag}}});
  };
  const std::string first = served.Do("PUT /api/agents/a", R"({"grace": "1m"})")["etag"];
  served.Do("POST /api/agents/a/key");
  EXPECT_EQ(put("a", "\"other\", " + first).status, 200);
  EXPECT_EQ(put("a", first).Outcome(), "412 changed");
  EXPECT_EQ(put("a", "*").status, 200);
  EXPECT_EQ(put("absent", "*").Outcome(), "412 changed");
}

TEST(Handlers, AnAcknowledgementIsOfTheIncidentAsItWasSeen) {
  Served served;
  served.Register("down", 1, kFailed);
  const std::string seen = served.Do("GET /api/agents/down0")["alert"]["changedAt"];
  const std::string ack = "POST /api/agents/down0/ack?asOf=";
  EXPECT_EQ(served.Ask({ack + FormatTime(At(seen) - 1ms), "admin"}).Outcome(), "412 changed");
  EXPECT_EQ(served.Ask({ack + "lately", "admin"}).Outcome(), "400 invalid");
  EXPECT_FALSE(served.Do(ack + seen).contains("already"));
  EXPECT_TRUE(served.Do(ack + seen).contains("already"));
}

TEST(Handlers, WorkThatGrowsWithTheFleetTakesSeveralTurnsAndMissesNobody) {
  Served served;
  served.Register("a", 2500, kFailed);
  served.Do("PUT /api/agents/last", R"({"tags": "wanted"})");
  const auto sliced = [&](const char* line, const std::string& body = "") {
    Json answer;
    EXPECT_GE(Served::TurnsOf([&] { answer = served.Do(line, body); }), 3) << line;
    return answer;
  };
  EXPECT_EQ(sliced("GET /api/v3/checks?tag=wanted&tag=wanted")["checks"].size(), 1);
  EXPECT_EQ(sliced("POST /api/v3/checks", R"({"tags": "wanted", "unique": ["tags"]})")["slug"],
            "last");
  const Json selection = sliced("GET /api/selection?for=acknowledge");
  EXPECT_EQ(sliced("POST /api/acknowledgements", Dump(selection))["acknowledged"], 2500);
}

TEST(Handlers, RequestsAtOnceForOneUniqueCheckMakeItOnce) {
  Served served;
  served.Register("z", 5000);
  std::array<std::jthread, 8> clients;
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      served.Ask({"POST /api/v3/checks", "admin", R"({"tags": "one", "unique": ["tags"]})"});
    });
  }
  for (std::jthread& client : clients) client.join();
  EXPECT_EQ(served.Do("GET /api/v3/checks?tag=one")["checks"].size(), 1);
}

TEST(Handlers, APageOfHeavyAgentsEndsEarlyAndMissesNobody) {
  Served served;
  const std::string heavy = Dump({{"description", std::string(32'000, 'x')}});
  for (int i = 0; i < 100; ++i) served.Do("PUT /api/agents/a" + std::to_string(i), heavy);
  const Json first = served.Do("GET /api/agents");
  const Json rest = served.Do("GET /api/agents?after=" + first["next"].get<std::string>());
  EXPECT_EQ(first["agents"].size() + rest["agents"].size(), 100U);

  const Json shown = served.Do("GET /api/overview?limit=500")["others"];
  const Json more =
      served.Do("GET /api/overview?limit=500&after=" + shown["next"].get<std::string>())["others"];
  EXPECT_EQ(shown["items"].size() + more["items"].size(), 100U);
}

TEST(Handlers, AWordThatABatchDeclaresIsFoundInTheWholeOfItsNextOutput) {
  Served served;
  const Json declaring{
      {"agent_id", "job"}, {"type", "run-started"}, {"declare", {{"failure_words", "FATAL"}}}};
  const Json finish{{"agent_id", "job"},
                    {"type", "run-finished"},
                    {"output", "FATAL" + std::string(20'000, '.')}};
  served.Do("POST /api/heartbeats", Dump(Json::array({declaring, finish})));
  EXPECT_EQ(served.Do("GET /api/agents/job")["state"], "down");
}

TEST(Handlers, ARefusalNamesTheKindOfItsToken) {
  Served served;
  served.Ask({"POST /api/heartbeats", "acme-read", R"({"agent_id": "acme::x"})"});
  EXPECT_EQ(served.Do("GET /api/refusals")["refusals"][0]["sender"], "a read token of acme");
}

TEST(Handlers, ASliceEndsAfterOneSlowStep) {
  Served served;
  served.Register("a", 3);
  const auto slowly = [](const auto&...) {
    std::this_thread::sleep_for(3ms);
    return true;
  };
  const std::array items{1, 2, 3};
  EXPECT_EQ(Served::TurnsOf([&] { served.engine().ForEach(items, slowly); }), 3);
  EXPECT_EQ(Served::TurnsOf([&] { served.engine().Scan({"a"}, "", slowly, Among::kAll); }), 4);
}

}  // namespace
}  // namespace heartwatch
