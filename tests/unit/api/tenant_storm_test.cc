// Three tenants do random things through every route, on simulated time. None may read or receive
// a marker of another's, nor delay its pages. `--gtest_random_seed=N` plays other seeds.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <atomic>
#include <map>

#include "evaluator/load/load.h"
#include "evaluator/notify/transport.h"
#include "tests/unit/api/tenant_actor.h"

namespace heartwatch {
namespace {

constexpr Duration kRound = 90s;  // A canary beats for half of it, and is then to be paged.
constexpr Duration kCanaryThreshold = 20s;
constexpr int kRounds = 6;
constexpr std::string_view kOperatorsMarker = "opsonly";

// The operator puts each tenant's `-behind` agents behind the next tenant's gateway.
ConfigPtr StormConfig(const Neighbourhood& world) {
  std::string receivers = R"(
  ops: {type: webhook, url: 'http://127.0.0.1/'}
  spare: {type: slack, url: 'http://127.0.0.1/'})";
  std::string tenants;
  std::string rotations;
  std::string agents = fmt::format(
      "\n- {{match: 'canary*', threshold: {}, escalation: [{{notify: [{}-phone, ops]}}]}}",
      FormatDuration(kCanaryThreshold), kTenants.at(world.watched));
  std::string tokens = "\n- {token: admin, role: admin, name: opsonly}";
  for (size_t i = 0; i < kTenants.size(); ++i) {
    const std::string& name = kTenants[i];
    receivers += fmt::format(R"(
  {0}-phone: {{type: webhook, url: 'http://127.0.0.1/'}}
  {0}-chat: {{type: slack, url: 'http://127.0.0.1/', burst: 2}}
  {0}-feed: {{type: alertmanager, urls: ['http://127.0.0.1/']}}
  {0}-follow: {{type: webhook, url: 'http://127.0.0.1/'}})",
                             name);
    tenants += fmt::format(R"(
  {0}:
    agents: ['{0}-*', shared{1}{2}]
    max_agents: {3}
    receivers: [{0}-chat, {0}-feed, {0}-rota, ops]
    notify: [{0}-follow]
    escalation: [{{notify: [{0}-phone]}}, {{after: 30s, notify: [{0}-chat, {0}-feed]}}])",
                           name, i == world.nomad_owner ? ", nomad" : "",
                           i == world.watched ? ", 'canary*'" : "", i == world.watched ? 1000 : 12);
    rotations += fmt::format(
        "\n  {0}-rota: {{members: [{0}-phone, {0}-chat], every: 50s, from: 2027-01-01}}", name);
    agents += fmt::format(R"(
- {{match: '{0}-behind*', depends_on: {1}-gateway}}
- {{match: '{0}-behind-job', interval: 30s, grace: 10s}}
- {{match: '{0}-edge', depends_on: opsonly-gateway}})",
                          name, kTenants[(i + 1) % kTenants.size()]);
    tokens +=
        fmt::format("\n- {{token: {0}-plain, role: admin, tenant: {0}, name: somebody}}", name);
    for (const std::string_view role : kNames<Role>)
      tokens +=
          fmt::format("\n- {{token: {0}-{1}, role: {1}, tenant: {0}, name: {0}-{1}}}", name, role);
  }
  return Must(ParseConfig(fmt::format(
      "external_url: https://watch.example\n"
      "defaults: {{threshold: 30s, include_output: true, escalation: [{{notify: [ops]}}]}}\n"
      "receivers:{}\nrotations:{}\ntenants:{}\nagents:{}\ntokens:{}\n",
      receivers, rotations, tenants, agents, tokens)));
}

class TenantStorm {
 public:
  explicit TenantStorm(unsigned seed)
      : random_(seed),
        world_{seed % kTenants.size()},
        served_(StormConfig(world_), {[this] { return elapsed_.load(); },
                                      [this] { return kMidnight + elapsed_.load(); }}) {
    for (size_t i = 0; i < kTenants.size(); ++i) actors_.emplace_back(i, world_, random_);
    for (const Api& api : Served::Apis()) {
      for (const Route& route : api.routes) {
        // Reports and declarations come oftener, so that there is something to read.
        const bool feeds =
            route.path == "api/heartbeats" || route.path == "ping/**" || route.method == "PUT";
        routes_.insert(routes_.end(), feeds ? 5 : 1, &route);
      }
    }
  }

  void Play() {
    for (int round = 0; round < kRounds && !testing::Test::HasFailure(); ++round) PlayRound(round);
  }

  [[nodiscard]] const std::set<const Route*>& served_routes() const { return served_routes_; }

 private:
  void PlayRound(int round) {
    world_.canary = fmt::format("canary{}", round);
    if (round > 0 && round % 2 == 0) ++world_.nomad_owner;
    served_.engine().Reconfigure(StormConfig(world_));
    Report(world_.canary);
    Duration last_ping{};
    for (Duration into = 0s; into < kRound; into += 1s) {
      elapsed_ = elapsed_.load() + 1s;
      if (into < kRound / 2 && into % 5s == 0s) {
        EXPECT_EQ(served_.Ask({"GET /ping/admin/" + world_.canary}).status, 200);
        last_ping = elapsed_;
      }
      Operate(into);
      for (size_t turn = 0; turn < 4; ++turn) Act(random_() % kTenants.size());
      Page();
      if (into % 10s == 0s) OpenLinks();
    }
    const std::string want = "down at " + FormatDuration(last_ping + kCanaryThreshold);
    for (const std::string& receiver : {WatchedPhone(), std::string("ops")})
      EXPECT_EQ(told_[receiver + world_.canary], want) << world_.canary << " to " << receiver;
  }

  [[nodiscard]] std::string WatchedPhone() const { return kTenants.at(world_.watched) + "-phone"; }

  void Report(const std::string& agent, std::string_view status = "healthy") {
    served_.Do("POST /api/heartbeats",
               Dump({{"agent_id", agent},
                     {"status", status},
                     {"message", agent == "plain" ? kOperatorsMarker : ""}}));
  }

  // The operator's own agents, gateways that fail and are acknowledged, and receivers that fail.
  void Operate(Duration into) {
    if (into % 5s != 0s) return;
    Report("plain");
    const size_t whose = random_() % (kTenants.size() + 1);
    const std::string owner =
        whose < kTenants.size() ? kTenants[whose] : std::string(kOperatorsMarker);
    const std::string token = whose < kTenants.size() ? owner + "-admin" : "admin";
    const Json packet{{"agent_id", owner + "-gateway"},
                      {"status", Roll(random_, 0, 2) > 0 ? "failed" : "healthy"}};
    served_.Ask({"POST /api/heartbeats", token, Dump(packet)});
    if (Roll(random_, 0, 1) == 0)
      served_.Ask({"POST /api/agents/" + owner + "-gateway/ack", token});

    const ConfigPtr config = served_.engine().config();
    const std::string& receiver =
        std::next(config->receivers.begin(),
                  Roll(random_, 0, static_cast<int>(config->receivers.size()) - 1))
            ->first;
    if (receiver != "ops" && receiver != WatchedPhone())
      answers_[receiver] = static_cast<Result>(Roll(random_, 0, 2));
  }

  void Act(size_t tenant) {
    const Route& route = *routes_[random_() % routes_.size()];
    const Asking asking = actors_[tenant].RequestFor(route);
    const Reply reply = served_.Ask(asking);
    const std::string request = asking.line + " " + asking.body;
    EXPECT_LT(reply.status, 500) << request << ": " << reply.text;
    if (reply.status < 300) served_routes_.insert(&route);
    if (Mentions(asking.line, "/checks")) actors_[tenant].Receive(reply.text);
    // A refusal may quote what was asked.
    ExpectNoMarker(tenant, reply.headers + reply.text, request, reply.status < 400 ? "" : request);
  }

  void OpenLinks() {
    for (size_t tenant = 0; tenant < kTenants.size(); ++tenant) {
      for (const std::string& link : actors_[tenant].links())
        ExpectNoMarker(tenant, served_.Ask({"GET /ack/" + link}).text, "the link " + link);
    }
  }

  void Page() {
    Engine& engine = served_.engine();
    while (true) {
      Changes written;
      Must(served_.store().Await(engine.With([&](Core& core, Time now) {
        core.FireTimers(now);
        written.bookmark.last_notification = core.outbox().last_id();
        return core.LatestBatch();
      })));
      const auto deliveries = engine.With([&](Core& core, Time now) {
        core.Stored(written);  // The store's thread may not have said so yet.
        return core.TakeDeliveries(now);
      });
      if (deliveries.empty()) return;
      for (const Delivery& delivery : deliveries) {
        Receive(delivery);
        const Outcome outcome{answers_[delivery.lane], "the answer of " + delivery.lane, 0s, ""};
        engine.With([&](Core& core, Time now) { core.FinishDelivery(delivery, outcome, now); });
      }
    }
  }

  void Receive(const Delivery& delivery) {
    for (const PackedNotification& packed : delivery.members) {
      const Notification member = *packed;
      told_[delivery.lane + member.event.agent] +=
          fmt::format("{} at {}", NoticeName(member), FormatDuration(elapsed_));
    }
    const auto& transport =
        std::get<std::shared_ptr<const HttpTransport>>(delivery.receiver->transport);
    const Links links{"https://watch.example", served_.signing_key()};
    for (size_t tenant = 0; tenant < kTenants.size(); ++tenant) {
      if (!delivery.lane.starts_with(kTenants[tenant])) continue;
      for (const HttpRequest& request :
           transport->Requests(delivery, links, kMidnight + elapsed_.load())) {
        ExpectNoMarker(tenant, request.body, "a message to " + delivery.lane);
        actors_[tenant].Receive(request.body);
      }
    }
  }

  void ExpectNoMarker(size_t tenant, const std::string& text, const std::string& source,
                      std::string_view quotable = "") const {
    std::vector<std::string> markers{std::string(kOperatorsMarker)};
    for (size_t other = 0; other < kTenants.size(); ++other) {
      if (other != tenant) markers.push_back(kTenants[other]);
      if (other > tenant) markers.push_back(NomadMarker(other));
    }
    for (const std::string& marker : markers) {
      const size_t at = text.find(marker);
      if (at == std::string::npos || Mentions(quotable, marker)) continue;
      ADD_FAILURE() << fmt::format("at {}, {} got '{}' from {}: {}", FormatDuration(elapsed_),
                                   kTenants[tenant], marker, source,
                                   text.substr(at - std::min<size_t>(at, 200), 300));
    }
  }

  std::mt19937 random_;
  Neighbourhood world_;
  std::atomic<Duration> elapsed_{};
  Served served_;
  std::vector<TenantActor> actors_;
  std::vector<const Route*> routes_;
  std::set<const Route*> served_routes_;
  std::map<std::string, Result> answers_;
  std::map<std::string, std::string> told_;  // By receiver and agent.
};

TEST(Tenants, ALinkToAPurgedIncidentDoesNotShowTheNextOne) {
  Served served(StormConfig({0}), {[] { return 0ns; }, [] { return kMidnight; }});
  for (const char* id : {"acme::x", "zebra::x"})
    served.Do("POST /api/heartbeats", Dump({{"agent_id", id}, {"status", "failed"}}));
  const std::string link = "GET /ack/1/" + Links{"", served.signing_key()}.Signature(1, kMidnight);
  EXPECT_PRED2(Mentions, served.Ask({link}).text, "acme::x");
  served.Do("DELETE /api/agents/acme::x?purge=true");
  const Reply reply = served.Ask({link});
  EXPECT_EQ(reply.status, 404);
  EXPECT_FALSE(Mentions(reply.text, "zebra"));
}

TEST(Tenants, NeitherSeeNorDelayOneAnother) {
  std::set<const Route*> served;
  const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
  for (unsigned seed = first; seed < first + kTenants.size(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    TenantStorm storm(seed);
    storm.Play();
    served.insert(storm.served_routes().begin(), storm.served_routes().end());
  }
  if (HasFailure()) return;
  // A route that only ever refuses has not been tried: teach TenantActor what it takes. No storm
  // is long enough for a job to be learned.
  for (const Api& api : Served::Apis()) {
    for (const Route& route : api.routes)
      EXPECT_EQ(served.contains(&route), route.path != "-/reload" && route.path != "api/replay" &&
                                             !route.path.ends_with("keep-learned"))
          << route.method << " " << route.path;
  }
}

}  // namespace
}  // namespace heartwatch
