#include "exporter/api/agent_filter.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/counts.h"
#include "exporter/api/handlers.h"
#include "exporter/api/summary.h"
#include "exporter/http/gzip.h"

namespace heartwatch {
namespace {

constexpr size_t kUsualPage = 50;
constexpr size_t kLongestPage = 500;
constexpr size_t kExplainedNamed = 10;
constexpr Duration kQuickestRefresh = 2s;

using AgentSummaries = std::vector<const AgentSummary*>;

// What the filters make of a snapshot.
struct FilteredFleet {
  int64_t all = 0;
  Counts<Show> shows;
  Counts<Reason> reasons;
  int64_t down = 0;
  AgentSummaries incidents;
  absl::flat_hash_map<const AgentSummary*, AgentSummaries> explained;
  AgentSummaries others;

  void Take(const AgentSummary& agent, const AgentFilter& filter) {
    // Acting on a cause acts on all behind it, whatever the filters.
    if (agent.cause != nullptr) explained[agent.cause].push_back(&agent);
    if (!filter.Counts(agent)) return;
    ++all;
    for (size_t show = 0; show < kNames<Show>.size(); ++show) {
      if (IsShown(agent, static_cast<Show>(show))) shows.Count(static_cast<Show>(show));
    }
    const bool is_down = agent.condition == Condition::kDown;
    if (is_down) reasons.Count(agent.reason);
    if (!filter.Chooses(agent)) return;
    if (!is_down) return others.push_back(&agent);
    ++down;
    if (!filter.Folds(agent)) incidents.push_back(&agent);
  }
};

std::string CursorOf(const AgentSummary& agent) {
  return agent.condition == Condition::kDown ? std::to_string(agent.incident) : agent.id;
}

Json ExplainedJson(const AgentSummaries& agents) {
  Json named = Json::array();
  for (const AgentSummary* agent :
       std::span(agents).first(std::min(agents.size(), kExplainedNamed))) {
    named.push_back({{"agentId", agent->id}, {"reason", Name(agent->reason)}});
  }
  return {{"count", agents.size()}, {"agents", std::move(named)}};
}

// The `limit` agents from `start` on, as they are now. A cursor past the end gives the last page.
Json PageJson(const Call& call, const FilteredFleet& filtered, const AgentSummaries& list,
              AgentSummaries::const_iterator start, size_t limit) {
  auto first = static_cast<size_t>(start - list.begin());
  if (first == list.size()) first -= std::min(first, limit);
  auto shown = std::span(list).subspan(first, std::min(limit, list.size() - first));
  const operations::SummaryViews views = operations::View(call, shown);
  const size_t end = first + shown.size();
  Json page = NewObject();
  page["total"] = list.size();
  page["skipped"] = first;
  page["previous"] =
      first == 0 ? Json() : Json(first > limit ? CursorOf(*list[first - limit - 1]) : "");
  page["next"] = end < list.size() ? Json(CursorOf(*list[end - 1])) : Json();
  Json& items = page["items"] = Json::array();
  for (const auto& [summary, view] : views) {
    Json& item = items.emplace_back(view.ToJson());
    const auto explained = filtered.explained.find(summary);
    item["explains"] =
        explained == filtered.explained.end() ? Json() : ExplainedJson(explained->second);
  }
  return page;
}

Json ReasonsJson(const Counts<Reason>& counts) {
  Json json = NewObject();
  for (size_t i = 0; i < kNames<Reason>.size(); ++i) {
    const auto reason = static_cast<Reason>(i);
    json[std::string(Name(reason))] = {{"title", TitleOf(reason)}, {"count", counts.Of(reason)}};
  }
  return json;
}

// Whatever the filters. A fleet of heartwatch alone is empty.
Json FleetJson(const FleetSnapshot& snapshot) {
  const auto self =
      std::ranges::lower_bound(snapshot.others, kSelfId, {},
                               [](const AgentSummary& one) { return std::string_view(one.id); });
  const bool with_self = self != snapshot.others.end() && self->id == kSelfId;
  const auto unhandled = [](const AgentSummary& one) { return IsShown(one, Show::kUnhandled); };
  return {{"empty", snapshot.down.empty() && snapshot.others.size() == (with_self ? 1 : 0)},
          {"down", snapshot.down.size()},
          {"unhandled", std::ranges::count_if(snapshot.down, unhandled)},
          {"explained", std::ranges::count_if(snapshot.down, &AgentSummary::cause)}};
}

}  // namespace

Answer GetOverview(Call& call) {
  const absl::StatusOr<AgentFilter> filter = AgentFilter::Read(call, {"limit", "older", "after"});
  const absl::StatusOr<size_t> asked = filter.ok() ? call.Limit(kUsualPage) : filter.status();
  const absl::StatusOr<std::optional<int64_t>> older =
      asked.ok() ? call.After("older") : asked.status();
  if (!older.ok()) return older.status();
  const size_t limit = std::min(*asked, kLongestPage);

  const std::shared_ptr<const FleetSnapshot> snapshot = call.backend.snapshots.For(call);
  FilteredFleet filtered;
  for (const AgentSummary& agent : snapshot->down) filtered.Take(agent, *filter);
  for (const AgentSummary& agent : snapshot->others) filtered.Take(agent, *filter);

  Json json = ServiceJson(call);
  Json& tenants = json["tenants"] = Json::array();
  for (const Tenant& tenant : call.config.tenants) {
    if (call.caller.Sees({tenant.name})) tenants.push_back(tenant.name);
  }
  json["refreshSeconds"] = Seconds(std::max(snapshot->Lifetime(), kQuickestRefresh));
  json["fleet"] = FleetJson(*snapshot);
  json["counts"] = filtered.shows.ToJson();
  json["counts"]["all"] = filtered.all;
  json["reasons"] = ReasonsJson(filtered.reasons);
  json["shown"] = filtered.down + std::ssize(filtered.others);
  json["incidents"] =
      PageJson(call, filtered, filtered.incidents,
               std::ranges::upper_bound(filtered.incidents, older->value_or(INT64_MAX),
                                        std::greater(), &AgentSummary::incident),
               limit);
  json["others"] =
      PageJson(call, filtered, filtered.others,
               std::ranges::upper_bound(filtered.others, call.request.Query("after").value_or(""),
                                        {}, &AgentSummary::id),
               limit);
  return CompressedFor(call.request, JsonResponse(Dump(json)));
}

}  // namespace heartwatch
