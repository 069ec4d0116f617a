#include "tests/unit/api/tenant_actor.h"

#include <fmt/core.h>

#include <map>

#include "evaluator/base/crypto.h"
#include "evaluator/notify/links.h"
#include "exporter/healthchecks/check.h"

namespace heartwatch {
namespace {

std::string KeyGivenBy(const std::string& tenant, const std::string& agent) {
  return AsUuid(Hex(Sha256(tenant + agent)));
}

}  // namespace

std::string NomadMarker(size_t owner) { return fmt::format("nomad-text-{}", owner); }

std::string TenantActor::Any(const std::vector<std::string>& choices) {
  return choices[random_() % choices.size()];
}

std::string TenantActor::AgentOf(const std::string& tenant) {
  return tenant +
         Any({"::job", "::job", "::worker", "-gateway", "-behind", "-behind-job", "-edge"});
}

void TenantActor::Aim() {
  text_ = name_ + "-text";
  owner_ = OneIn(4) ? Any({kTenants.begin(), kTenants.end()}) : name_;
  target_ = AgentOf(owner_);
  if (!OneIn(4)) return;
  owner_.clear();
  target_ = Any(
      {"shared", "nomad", "nomad", index_ == world_.watched ? "plain" : world_.canary, "plain"});
  if (target_ == "shared") text_ = "for all";
  if (target_ != "nomad") return;
  owner_ = kTenants.at(world_.nomad_owner);
  if (owner_ == name_) text_ = NomadMarker(index_);
}

Asking TenantActor::RequestFor(const Route& route) {
  Aim();
  const std::string method = route.method.empty() ? "POST" : std::string(route.method);
  const std::string path = Path(route);
  return {method + " /" + path + Query(route), Token(route), method == "GET" ? "" : Body(route)};
}

void TenantActor::Receive(const std::string& message) {
  if (const size_t badge = message.rfind("/b/2/"); badge != std::string::npos)
    badge_ = message.substr(badge + 1, message.find('"', badge) - badge - 1);
  constexpr std::string_view kBefore = "/ack/";
  const size_t found = message.find(kBefore);
  if (found == std::string::npos) return;
  const size_t start = found + kBefore.size();
  links_.push_back(
      message.substr(start, message.find_first_not_of("0123456789abcdef/", start) - start));
  if (links_.size() > 10) links_.erase(links_.begin());
}

// The name of a token goes into an agent's history, so `nomad` gets one that has no marker.
std::string TenantActor::Token(const Route& route) {
  if (target_ == "nomad" || route.path.ends_with("wipe")) return name_ + "-plain";
  return fmt::format("{}-{}", name_, Name(OneIn(2) ? route.role() : Role::kAdmin));
}

std::string TenantActor::Path(const Route& route) {
  if (route.path == "ack/*/*") return "ack/" + Any(links_);
  if (route.path == "on-call/*/*") {
    const Rotation own{.name = name_ + "-rota", .tenants = {name_}};
    return fmt::format("on-call/{}-rota/{}.ics", owner_, Links{"", "signing key"}.Signature(own));
  }
  if (route.path.starts_with("b/")) return badge_;
  if (route.path.starts_with("badge/")) {
    const Signer signer{"seed"};
    const bool of_tag = route.path == "badge/*/*/*";
    return fmt::format("badge/{}/{}{}.shields", signer.Signature("project/" + name_),
                       signer.Signature(fmt::format("tag/{}/{}", name_, of_tag ? "prod" : "*")),
                       of_tag ? "/prod" : "");
  }
  if (route.path.starts_with("metrics/job"))
    return "metrics/job/" + PushedJob() + Any({"", "", "/instance/db1", "/instance/db2"});
  std::vector<std::string> segments;
  for (const std::string_view segment : Split(route.path, '/')) {
    const std::vector<std::string_view> choices = Split(segment, '|');
    segments.push_back(segment.starts_with('*') ? Wildcard(segments.back())
                                                : Any({choices.begin(), choices.end()}));
  }
  return Join(segments, "/");
}

// A job that is not its own is taken under its name, and is then its own text.
std::string TenantActor::PushedJob() {
  return owner_ == name_ || target_ == "shared" ? target_ : "backup";
}

std::string TenantActor::Wildcard(std::string_view before) {
  if (before == "agents" || before == "alertmanager") return target_;
  if (before == "runs" || before == "pings") return std::to_string(Roll(random_, 1, 3));
  if (before == "silences") return std::to_string(Roll(random_, 1, 12));
  if (before == "rotations") return owner_ + "-rota";
  if (before == "covers") return std::to_string(Roll(random_, 1, 12));
  if (before == "assets") return "logo.svg";
  if (before == "push") return KeyGivenBy(name_, target_);
  if (before == "checks")
    return OneIn(2) ? healthchecks::UuidOfId(target_) : KeyGivenBy(owner_, target_);
  if (before != "ping") throw std::runtime_error(fmt::format("what comes after {}?", before));
  const std::string token = name_ + "-plain/";
  const std::string who = Any({KeyGivenBy(name_, target_), token + target_,
                               token + (Mentions(text_, name_) ? "nightly" : target_)});
  return who + Any({"", "", "/start", "/fail", "/log"});
}

std::string TenantActor::Query(const Route& route) {
  const std::string match = "?match=" + target_;
  const std::string agent = "?agent=" + target_;
  const std::map<std::string_view, std::vector<std::string>> queries{
      {"GET api/agents", {"", "", match, "?match=*", "?state=down", "?q=job"}},
      {"GET api/report", {"", match, "?format=csv"}},
      {"GET api/report/summary", {"", match}},
      {"GET api/overview", {"", "", "?cause=" + target_, "?tenant=" + owner_, "?q=text"}},
      {"GET api/selection", {"?for=silence", "?for=acknowledge"}},
      {"GET api/silence-preview", {"", match, "?match=*", "?match=text", "?silence=1"}},
      {"GET api/schedule", {"?cron=@daily"}},
      {"GET api/events", {"?order=newest", agent}},
      {"GET api/notifications", {"?order=newest", agent, "?state=queued"}},
      {"GET api/audit-log", {"?order=newest", agent}},
      {"GET api/rotations", {"?days=1"}},
      {"GET api/refusals", {"", agent}},
      {"GET api/silences", {"", agent}},
      {"DELETE api/agents/*", {"", "?purge=true"}},
      {" api/push/**", {"?msg=" + text_, "?status=down&msg=" + text_}},
  };
  const auto found = queries.find(fmt::format("{} {}", route.method, route.path));
  return found == queries.end() ? "" : Any(found->second);
}

std::string TenantActor::Body(const Route& route) {
  const std::string_view path = route.path;
  if (path == "ping/**") return text_;
  if (path.starts_with("metrics/job")) {
    return fmt::format("# TYPE rows {}\nrows{{text=\"{}\"}} 1\n",
                       Any({"gauge", "gauge", "counter"}), PushedJob() == "backup" ? name_ : text_);
  }
  if (path.ends_with("admin/import"))
    return Dump({{"data", Json::array({{{"labels", {{"job", PushedJob()}}}}})}});
  if (path.ends_with("admin/wipe")) return "";
  if (path == "api/heartbeats") return Dump(Packet());
  if (path.ends_with("alertmanager/*")) return R"({"status": "firing"})";
  if (route.method == "PUT") return Dump(Declared());
  if (path == "api/declarations") {
    Json entry = Declared();
    entry["id"] = target_;
    return Dump({{"agents", Json::array({entry})}});
  }
  if (route.method == "POST" && (path.ends_with("checks") || path.ends_with("checks/*")))
    return Dump(Check());
  if (path == "api/acknowledgements") return Dump({{"agents", Json::array({target_})}});
  if (path.ends_with("covers"))
    return Dump({{"member", owner_ + Any({"-phone", "-chat"})}, {"until", "2027-01-06"}});
  if (path != "api/silences") return "";
  Json silence{{"duration", "40s"}, {"comment", text_}};
  if (OneIn(3)) silence["expectRuns"] = false;
  if (OneIn(2)) {
    silence["agents"] = Json::array({target_});
  } else {
    silence["match"] = Any({target_, "*job", index_ == world_.watched ? name_ + "*" : "*"});
  }
  return Dump(silence);
}

Json TenantActor::Packet() {
  Json packet{{"agent_id", target_}, {"message", text_}, {"version", text_}};
  if (OneIn(3)) packet["status"] = "failed";
  if (OneIn(5)) packet["instance"] = text_;
  if (OneIn(10)) packet["snooze"] = "1m";
  if (OneIn(10)) packet["declare"] = {{"interval", "20s"}, {"failure_words", text_}};
  if (!Mentions(target_, "job")) return packet;
  packet["type"] = Any({"run-started", "run-finished", "run-finished"});
  packet["output"] = text_;
  packet["values"] = {{text_, 1}};
  return packet;
}

Json TenantActor::Declared() {
  Json declared{{"key", KeyGivenBy(name_, target_)},
                {"threshold", Any({"20s", "1m"})},
                {"name", text_},
                {"hint", text_},
                {"labels", {{"owner", text_}}}};
  if (OneIn(2)) {
    declared["escalation"] =
        Json::array({{{"notify", Any({name_ + "-chat", name_ + "-feed", name_ + "-rota", "ops"})},
                      {"repeat", "1m"}}});
  }
  if (OneIn(3))
    declared["depends_on"] = Any({AgentOf(name_), AgentOf(kTenants[0]), "shared", "nomad"});
  if (OneIn(2) && target_ != "nomad")
    declared["slug"] = index_ == world_.watched ? "nightly" : Any({"nightly", world_.canary});
  return declared;
}

Json TenantActor::Check() {
  Json check{{"desc", text_}, {"timeout", 60}, {"grace", 60}, {"channels", "*"}};
  if (target_ == "nomad" || OneIn(2)) return check;
  check["slug"] = index_ == world_.watched ? "nightly" : Any({"nightly", world_.canary});
  check["unique"] = Json::array({"slug"});
  return check;
}

}  // namespace heartwatch
