#include "exporter/api/call.h"

#include <fmt/compile.h>

#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "exporter/ingest/ping.h"
#include "exporter/ingest/unknown_name.h"

namespace heartwatch {
namespace {

constexpr int64_t kHighestLimit = 10'000;

}  // namespace

Response WithCodeHeader(Response response, const absl::Status& error) {
  response.headers = fmt::format("Heartwatch-Error-Code: {}\r\n", Name(ErrorCodeOf(error)));
  return response;
}

// Only a browser sends these.
std::string Call::How() const {
  const bool browser =
      !request.Header("Sec-Fetch-Site").empty() || !request.Header("Origin").empty();
  return browser ? "on the status page" : "through the API";
}

std::set<std::string> Call::PrefixesFor(const std::string& match) const {
  if (caller.SeesAll()) return {LiteralPrefix(match)};
  std::set<std::string> all;
  for (const std::string& name : caller.reader()) {
    const std::set<std::string>& own =
        Existing(config.FindTenant(name), "a caller's tenant").prefixes;
    all.insert(own.begin(), own.end());
  }
  std::set<std::string> prefixes;
  for (const std::string& prefix : all) {
    if (prefixes.empty() || !prefix.starts_with(*prefixes.rbegin())) prefixes.insert(prefix);
  }
  return prefixes;
}

std::optional<Caller> Call::HolderOf(std::string secret) const {
  if (secret.empty()) return std::nullopt;
  if (const Credential* known = config.FindCredential(secret)) {
    return Caller{*known, std::move(secret)};
  }
  return backend.engine.With([&](const Core& core, Time) -> std::optional<Caller> {
    const Agent* agent = core.AgentWithKey(secret);
    if (agent == nullptr) return std::nullopt;
    return Caller{{Role::kIngest, "", agent->id}, std::move(secret)};
  });
}

std::optional<Caller> Call::PingHolderOf(const std::string& secret) const {
  std::optional<Caller> exact = HolderOf(secret);
  return !exact && IsUuid(secret) ? HolderOf(Lower(secret)) : exact;
}

std::string Call::BaseUrl() const {
  if (!config.external_url.empty()) return config.external_url;
  const std::string_view host = request.Header("Host");
  return fmt::format("{}://{}", request.Header("X-Forwarded-Proto") == "https" ? "https" : "http",
                     host.empty() ? config.listen : host);
}

std::string PingUrlAt(const std::string& base_url, std::string_view key) {
  return fmt::format(FMT_COMPILE("{}/ping/{}"), base_url,
                     IsUuid(key) ? std::string(key) : PercentEncode(key));
}

std::string Call::PingUrl(std::string_view key) const { return PingUrlAt(BaseUrl(), key); }

std::string Call::IdPrefix() const {
  return caller.tenant.empty() ? "" : caller.tenant + std::string(kAfterTenant);
}

absl::Status Call::AwaitStored(Batch batch) const {
  absl::Status stored = backend.store.Await(batch);
  if (stored.ok()) return stored;
  return WithCode(ErrorCode::kNotStored, Explained("applied, but not yet stored", stored));
}

void Call::AwaitHistory() const {
  AwaitStored(backend.engine.With([](const Core& core, Time) {
    return core.LatestBatch();
  })).IgnoreError();
}

void Call::ScanAgents(Engine::Visitor visit, std::string after, const std::string& match,
                      Among among) const {
  const bool named = !match.empty() && backend.engine.With([&](const Core& core, Time now) {
    const Agent* agent = core.fleet().Named(match, caller.reader());
    if (agent != nullptr && agent->id > after) visit(*agent, core, now);
    return agent != nullptr;
  });
  if (named) return;
  backend.engine.Scan(
      PrefixesFor(match), std::move(after),
      [&](const Agent& agent, const Core& core, Time now) {
        const bool fits =
            caller.Sees(agent.settings->tenants) && (match.empty() || GlobMatches(match, agent.id));
        return !fits || visit(agent, core, now);
      },
      among);
}

absl::Status Call::CheckQuery(const std::vector<std::string>& names) const {
  for (const std::string& given : request.QueryNames()) {
    if (!Contains(names, given)) return UnknownName("query parameter", given, names);
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> Call::Limit(size_t usual) const {
  const std::optional<std::string> text = request.Query("limit");
  const int64_t limit = text ? ParseInteger(*text).value_or(0) : static_cast<int64_t>(usual);
  if (limit < 1) return absl::InvalidArgumentError("limit: expected a whole number, 1 or more");
  return static_cast<size_t>(std::min(limit, kHighestLimit));
}

absl::StatusOr<std::optional<int64_t>> Call::After(std::string_view name) const {
  const std::string text = request.Query(name).value_or("");
  const std::optional<int64_t> after = ParseInteger(text);
  if (!after && !text.empty()) return Explained(name, absl::InvalidArgumentError("expected an id"));
  return after;
}

absl::StatusOr<std::string> Call::Match() const {
  std::string match = Composed(request.Query("match").value_or(""));
  if (match.size() <= kMaxGlobBytes) return match;
  return absl::InvalidArgumentError(fmt::format("match: the limit is {} bytes", kMaxGlobBytes));
}

absl::StatusOr<absl::TimeZone> Call::Zone() const {
  const std::string name = OneLine(Head(Trim(request.Query("timezone").value_or("")), 60));
  const absl::StatusOr<absl::TimeZone> zone = name.empty() ? absl::UTCTimeZone() : LoadZone(name);
  if (!zone.ok()) return Explained("timezone", zone.status());
  return *zone;
}

absl::StatusOr<Time> Call::ReadAsOf(std::string_view text) {
  if (text.empty()) return kNever;
  if (const std::optional<Timestamp> read = ParseTimestamp(text)) return read->time;
  return absl::InvalidArgumentError("asOf: expected a time such as 2027-01-05T10:10:00Z");
}

std::string Call::AgentId(size_t segment) const {
  return ParseAgentId(request.path()[segment]).value_or("");
}

}  // namespace heartwatch
