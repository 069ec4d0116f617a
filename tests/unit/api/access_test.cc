// Who may use each route, and what another tenant gets from it.

#include <gtest/gtest.h>

#include "tests/unit/api/served.h"

namespace heartwatch {
namespace {

struct Guarded {
  const char* line;
  std::optional<Role> role;  // None if it takes no token.
  int for_owner;             // acme's token with that role, and the operator's.
  int for_rival;
  const char* body = "";
};

// `acme::x` is down, has a run with an output, and has silence 1. `acme::paused` is paused.
// `acme-rota` has cover 1.
// ACME is the key of the first, and PAUSED that of the second.
const Guarded kGuarded[] = {
    {"POST /api/heartbeats", Role::kIngest, 200, 403, R"({"agent_id": "acme::x"})"},
    {"POST /api/heartbeats/alertmanager/acme::x", Role::kIngest, 200, 403,
     R"({"status": "firing"})"},
    {"GET /", Role::kRead, 200, 200},
    {"GET /metrics", Role::kRead, 200, 200},
    {"GET /metrics/pushed", Role::kRead, 200, 200},
    {"GET /api/v1/metrics", Role::kRead, 200, 200},
    {"PUT /metrics/job/pusher", Role::kIngest, 200, 200, "rows 1"},
    {"POST /metrics/job/pusher", Role::kIngest, 200, 200, "rows 1"},
    {"DELETE /metrics/job/pusher", Role::kIngest, 202, 202},
    {"PUT /api/v1/admin/wipe", Role::kAdmin, 202, 202},
    {"POST /api/v1/admin/import", Role::kAdmin, 200, 200, R"({"data": []})"},
    {"GET /api/summary", Role::kRead, 200, 200},
    {"GET /api/agents", Role::kRead, 200, 200},
    {"GET /api/agents?match=acme::x", Role::kRead, 200, 200},
    {"GET /api/agents/acme::x", Role::kRead, 200, 404},
    {"GET /api/agents/acme::x/runs", Role::kRead, 200, 404},
    {"GET /api/agents/acme::x/runs/1/output", Role::kRead, 200, 404},
    {"GET /api/agents/acme::x/explanation", Role::kRead, 200, 404},
    {"GET /api/audit", Role::kRead, 200, 200},
    {"POST /api/replay", Role::kAdmin, 403, 403, "{}"},
    {"POST /api/agents/acme::x/replay", Role::kAdmin, 200, 404, "{}"},
    {"GET /api/report", Role::kRead, 200, 200},
    {"GET /api/report/summary", Role::kRead, 200, 200},
    {"GET /api/overview", Role::kRead, 200, 200},
    {"GET /api/schedule?cron=@daily", Role::kRead, 200, 200},
    {"GET /api/archived", Role::kRead, 200, 200},
    {"GET /api/events", Role::kRead, 200, 200},
    {"GET /api/notifications", Role::kRead, 200, 200},
    {"GET /api/refusals", Role::kRead, 200, 200},
    {"GET /api/silences", Role::kRead, 200, 200},
    {"GET /api/routing", Role::kAdmin, 200, 200},
    {"GET /api/selection?for=silence", Role::kResponder, 200, 200},
    {"GET /api/silence-preview?match=acme::x", Role::kResponder, 200, 200},
    {"PUT /api/agents/acme::x", Role::kAdmin, 200, 403, "{}"},
    {"POST /api/declarations", Role::kAdmin, 200, 200, R"({"agents": []})"},
    {"POST /api/agents/acme::x/key", Role::kAdmin, 200, 404},
    {"POST /api/agents/acme::x/keep-learned", Role::kAdmin, 409, 404},
    {"POST /api/agents/acme::x/ack", Role::kResponder, 200, 404},
    {"POST /api/agents/acme::x/pause", Role::kResponder, 200, 404},
    {"POST /api/agents/acme::paused/resume", Role::kResponder, 200, 404},
    {"DELETE /api/agents/acme::x", Role::kAdmin, 200, 404},
    {"DELETE /api/agents/acme::gone?purge=true", Role::kAdmin, 200, 404},
    {"POST /api/acknowledgements", Role::kResponder, 200, 403, R"({"agents": ["acme::x"]})"},
    {"POST /api/silences", Role::kResponder, 200, 403, R"({"match": "acme::x", "duration": "1h"})"},
    {"DELETE /api/silences/1", Role::kResponder, 200, 404},
    {"DELETE /api/agents/acme::x/ack", Role::kResponder, 200, 404},
    {"GET /api/audit-log", Role::kRead, 200, 200},
    {"GET /api/rotations", Role::kRead, 200, 200},
    {"POST /api/rotations/acme-rota/covers", Role::kResponder, 200, 404, R"({"member": "acme-1"})"},
    {"DELETE /api/rotations/acme-rota/covers/1", Role::kResponder, 200, 404},
    {"GET /on-call/acme-rota/unsigned.ics", {}, 404, 404},
    {"POST /-/reload", Role::kAdmin, 403, 403},
    {"GET /api/v3/checks/", Role::kRead, 200, 200},
    {"GET /api/v2/checks/ACME", Role::kRead, 200, 403},
    {"GET /api/v1/checks/ACME/flips/", Role::kRead, 200, 403},
    {"GET /api/v3/checks/ACME/pings/", Role::kAdmin, 200, 403},
    {"GET /api/v3/checks/ACME/pings/1/body", Role::kAdmin, 200, 403},
    {"GET /api/v3/channels/", Role::kAdmin, 200, 200},
    {"POST /api/v3/checks/", Role::kAdmin, 201, 201},
    {"POST /api/v3/checks/ACME", Role::kAdmin, 200, 403},
    {"POST /api/v3/checks/ACME/pause", Role::kAdmin, 200, 403},
    {"POST /api/v3/checks/PAUSED/resume", Role::kAdmin, 200, 403},
    {"DELETE /api/v3/checks/ACME", Role::kAdmin, 200, 403},
    {"GET /api/v3/badges/", Role::kRead, 200, 200},
    {"GET /badge/project/unsigned.svg", {}, 404, 404},
    {"GET /badge/project/unsigned/tag.svg", {}, 404, 404},
    {"GET /b/2/ACME.svg", {}, 404, 404},
    {"GET /api/v3/status/", {}, 200, 200},
    {"GET /ping/ACME", {}, 200, 200},
    {"GET /ping/acme-ingest/x", {}, 200, 200},
    {"GET /ping/acme-read/x", {}, 404, 404},
    {"GET /ping/rival-ingest/acme::x", {}, 404, 404},
    {"GET /ping/acme::x", {}, 404, 404},
    {"GET /api/push/ACME", {}, 200, 200},
    {"GET /api/push/admin", {}, 404, 404},
    {"GET /assets/logo.svg", {}, 200, 200},
    {"GET /ack/1/unsigned", {}, 404, 404},
    {"POST /ack/1/unsigned", {}, 404, 404},
    {"GET /-/healthy", {}, 200, 200},
    {"GET /-/ready", {}, 200, 200},
};

const std::string kAcmeKey = "00000000-0000-4000-8000-00000000000a";
const std::string kPausedKey = "00000000-0000-4000-8000-00000000000b";

ConfigPtr WithRotation() {
  return ServedConfig(R"(
receivers:
  acme-1: {type: webhook, url: 'http://127.0.0.1/'}
  acme-2: {type: webhook, url: 'http://127.0.0.1/'}
  ops: {type: webhook, url: 'http://127.0.0.1/'}
rotations: {acme-rota: {members: [acme-1, acme-2], every: 1w, from: 2020-01-06}})",
                      "escalation: [{notify: acme-rota}]");
}

void Populate(Served& served) {
  const auto as_acme = [&](const char* line, const Json& body) {
    EXPECT_LT(served.Ask({line, "acme-admin", Dump(body)}).status, 300) << line;
  };
  as_acme("PUT /api/agents/acme::x", {{"key", kAcmeKey}});
  as_acme("PUT /api/agents/acme::paused", {{"key", kPausedKey}});
  as_acme("PUT /api/agents/acme::gone", Json::object());
  as_acme("DELETE /api/agents/acme::gone", {});
  as_acme("POST /api/agents/acme::paused/pause", Json::object());
  as_acme("POST /ping/acme-admin/x/fail", "acme's output");
  EXPECT_EQ(served.Ask({"PUT /metrics/job/pusher", "acme-admin", "acme_rows 1"}).status, 200);
  as_acme("POST /api/silences", {{"match", "acme::x"}, {"duration", "1h"}});
  as_acme("POST /api/rotations/acme-rota/covers", {{"member", "acme-2"}});
}

Reply AskAs(Served& served, const Guarded& row, const std::string& token) {
  return served.Ask(
      {Replace(Replace(row.line, "ACME", kAcmeKey), "PAUSED", kPausedKey), token, row.body});
}

TEST(RouteAccess, TheTableHasEveryRoute) {
  for (const Api& api : Served::Apis()) {
    for (const Route& route : api.routes) {
      const auto reaches = [&](const Guarded& row) {
        const std::vector<std::string> words = SplitWords(Replace(row.line, "?", " "));
        const std::vector<std::string_view> path = Split(std::string_view(words[1]).substr(1), '/');
        return (route.method.empty() || route.method == words[0]) &&
               Fits(route.path, std::vector<std::string>(path.begin(), path.end()));
      };
      EXPECT_TRUE(std::ranges::any_of(kGuarded, reaches)) << route.method << " " << route.path;
    }
  }
}

TEST(RouteAccess, RefusesWhoeverLacksTheRoleAndChangesNothing) {
  Served served(WithRotation(), {});
  Populate(served);
  const Json events = served.Do("GET /api/events");
  for (const Guarded& row : kGuarded) {
    if (!row.role) continue;
    SCOPED_TRACE(row.line);
    for (const char* token : {"", "wrong"})
      EXPECT_EQ(AskAs(served, row, token).Outcome(), "401 unauthenticated");
    for (const Role role : {Role::kIngest, Role::kRead, Role::kResponder}) {
      if (role == row.role || (role == Role::kResponder && row.role == Role::kRead)) continue;
      const char* want = Mentions(row.line, "/checks") || Mentions(row.line, " /api/v3/")
                             ? "401 unauthenticated"
                             : "403 forbidden";
      for (const std::string tenant : {"", "acme-"})
        EXPECT_EQ(AskAs(served, row, tenant + std::string(Name(role))).Outcome(), want);
    }
  }
  EXPECT_EQ(served.Do("GET /api/events"), events);
  EXPECT_EQ(served.Do("GET /api/silences")["silences"].size(), 1);
}

TEST(RouteAccess, ShowsAnotherTenantNothing) {
  Served served(WithRotation(), {});
  Populate(served);
  for (const Guarded& row : kGuarded) {
    const Reply reply = AskAs(served, row, row.role ? "rival-admin" : "");
    EXPECT_EQ(reply.status, row.for_rival) << row.line << ": " << reply.text;
    EXPECT_FALSE(Mentions(reply.text, "acme")) << row.line << ": " << reply.text;
  }
}

TEST(RouteAccess, ServesTheOwnerAndTheOperatorWithTheLeastRole) {
  for (const std::string tenant : {"acme-", ""}) {
    std::optional<Served> served;
    for (const Guarded& row : kGuarded) {
      if (!row.role) continue;
      if (!served) Populate(served.emplace(WithRotation(), Clocks()));
      const Reply reply = AskAs(*served, row, tenant + std::string(Name(*row.role)));
      const bool of_whole_service = tenant.empty() && row.for_owner == 403;
      EXPECT_EQ(reply.status, of_whole_service ? 200 : row.for_owner)
          << tenant << row.line << ": " << reply.text;
      if (!Mentions(row.line, "GET ")) served.reset();
    }
  }
}

TEST(RouteAccess, ATenantSeesASharedAgentButCannotChangeIt) {
  Served served;
  served.Do("POST /api/heartbeats", R"({"agent_id": "shared", "status": "failed"})");
  EXPECT_EQ(served.Ask({"GET /api/agents/shared", "acme-read"}).status, 200);
  for (const char* line : {"POST /api/agents/shared/ack", "POST /api/agents/shared/pause",
                           "POST /api/agents/shared/resume", "POST /api/agents/shared/key",
                           "POST /api/agents/shared/keep-learned", "PUT /api/agents/shared",
                           "DELETE /api/agents/shared", "DELETE /api/agents/shared?purge=true"}) {
    EXPECT_EQ(served.Ask({line, "acme-admin"}).Outcome(), "403 forbidden") << line;
  }
}

TEST(RouteAccess, AnotherSiteMayOnlyLinkToThePageOrUseAnApiKey) {
  Served served;
  const auto from_afar = [&](const char* line) {
    return served.Ask({line, "admin", "", {{"Sec-Fetch-Site", "cross-site"}}});
  };
  EXPECT_EQ(from_afar("GET /api/agents").Outcome(), "403 forbidden");
  EXPECT_EQ(from_afar("GET /").status, 200);
  EXPECT_PRED2(Mentions, from_afar("GET /api/v3/checks").headers, "Allow-Origin: *");
  EXPECT_EQ(from_afar("OPTIONS /api/v3/checks").status, 204);
  EXPECT_EQ(from_afar("OPTIONS /api/agents").Outcome(), "405 method-not-allowed");
}

}  // namespace
}  // namespace heartwatch
