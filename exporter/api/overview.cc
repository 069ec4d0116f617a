#include "exporter/api/agent_view.h"
#include "exporter/api/counts.h"
#include "exporter/api/handlers.h"
#include "exporter/api/sieve.h"
#include "exporter/api/summary.h"
#include "exporter/http/gzip.h"

namespace heartwatch {
namespace {

constexpr size_t kUsualPage = 50;
constexpr size_t kLongestPage = 500;
constexpr size_t kExplainedNamed = 10;
constexpr Duration kQuickestRefresh = 2s;

using Sightings = std::vector<const Sighting*>;

// What the filters make of a survey.
struct Sifted {
  int64_t all = 0;
  Counts<Show> shows;
  Counts<Reason> reasons;
  int64_t down = 0;
  Sightings incidents;
  absl::flat_hash_map<const Sighting*, Sightings> explained;
  Sightings others;

  void Take(const Sighting& agent, const Sieve& sieve) {
    if (!sieve.Counts(agent)) return;
    ++all;
    for (size_t show = 0; show < kNames<Show>.size(); ++show) {
      if (IsShown(agent, static_cast<Show>(show))) shows.Count(static_cast<Show>(show));
    }
    const bool is_down = agent.condition == Condition::kDown;
    if (is_down) reasons.Count(agent.reason);
    if (!sieve.Chooses(agent)) return;
    if (!is_down) return others.push_back(&agent);
    ++down;
    (sieve.Folds(agent) ? explained[agent.cause] : incidents).push_back(&agent);
  }
};

std::string CursorOf(const Sighting& agent) {
  return agent.condition == Condition::kDown ? std::to_string(agent.incident) : agent.id;
}

Json ExplainedJson(const Sightings& agents) {
  Json named = Json::array();
  for (const Sighting* agent : std::span(agents).first(std::min(agents.size(), kExplainedNamed))) {
    named.push_back({{"agentId", agent->id}, {"reason", Name(agent->reason)}});
  }
  return {{"count", agents.size()}, {"agents", std::move(named)}};
}

// The `limit` agents from `start` on, as they are now. A cursor past the end gives the last page.
Json PageJson(const Call& call, const Sifted& sifted, const Sightings& list,
              Sightings::const_iterator start, size_t limit) {
  auto first = static_cast<size_t>(start - list.begin());
  if (first == list.size()) first -= std::min(first, limit);
  const size_t end = std::min(first + limit, list.size());
  std::deque<std::pair<const Sighting*, AgentView>> views;
  call.backend.engine.With([&](const Core& core, Time now) {
    for (const Sighting* sighting : std::span(list).subspan(first, end - first)) {
      const Agent* agent = core.fleet().Find(sighting->id);
      if (agent == nullptr || !call.caller.Sees(agent->settings->tenants)) continue;
      views.emplace_back(sighting, AgentView(*agent, core, now));
    }
  });
  Json page = NewObject();
  page["total"] = list.size();
  page["skipped"] = first;
  page["previous"] =
      first == 0 ? Json() : Json(first > limit ? CursorOf(*list[first - limit - 1]) : "");
  page["next"] = end < list.size() ? Json(CursorOf(*list[end - 1])) : Json();
  Json& items = page["items"] = Json::array();
  for (auto& [sighting, view] : views) {
    view.HideFrom(call.caller, call.config);
    Json& item = items.emplace_back(view.ToJson());
    const auto explained = sifted.explained.find(sighting);
    item["explains"] =
        explained == sifted.explained.end() ? Json() : ExplainedJson(explained->second);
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
Json FleetJson(const Survey& survey) {
  const auto self = std::ranges::lower_bound(
      survey.others, kSelfId, {}, [](const Sighting& one) { return std::string_view(one.id); });
  const bool with_self = self != survey.others.end() && self->id == kSelfId;
  const auto unhandled = [](const Sighting& one) { return IsShown(one, Show::kUnhandled); };
  return {{"empty", survey.down.empty() && survey.others.size() == (with_self ? 1 : 0)},
          {"down", survey.down.size()},
          {"unhandled", std::ranges::count_if(survey.down, unhandled)},
          {"explained", std::ranges::count_if(survey.down, &Sighting::cause)}};
}

}  // namespace

Answer GetOverview(Call& call) {
  const absl::StatusOr<Sieve> sieve = Sieve::Read(call, {"limit", "older", "after"});
  const absl::StatusOr<size_t> asked = sieve.ok() ? call.Limit(kUsualPage) : sieve.status();
  const absl::StatusOr<std::optional<int64_t>> older =
      asked.ok() ? call.After("older") : asked.status();
  if (!older.ok()) return older.status();
  const size_t limit = std::min(*asked, kLongestPage);

  const std::shared_ptr<const Survey> survey = call.backend.surveys.For(call);
  Sifted sifted;
  for (const Sighting& agent : survey->down) sifted.Take(agent, *sieve);
  for (const Sighting& agent : survey->others) sifted.Take(agent, *sieve);

  Json json = ServiceJson(call);
  Json& tenants = json["tenants"] = Json::array();
  for (const Tenant& tenant : call.config.tenants) {
    if (call.caller.Sees({tenant.name})) tenants.push_back(tenant.name);
  }
  json["refreshSeconds"] = Seconds(std::max(survey->Lifetime(), kQuickestRefresh));
  json["fleet"] = FleetJson(*survey);
  json["counts"] = sifted.shows.ToJson();
  json["counts"]["all"] = sifted.all;
  json["reasons"] = ReasonsJson(sifted.reasons);
  json["shown"] = sifted.down + std::ssize(sifted.others);
  json["incidents"] =
      PageJson(call, sifted, sifted.incidents,
               std::ranges::upper_bound(sifted.incidents, older->value_or(INT64_MAX),
                                        std::greater(), &Sighting::incident),
               limit);
  json["others"] =
      PageJson(call, sifted, sifted.others,
               std::ranges::upper_bound(sifted.others, call.request.Query("after").value_or(""), {},
                                        &Sighting::id),
               limit);
  return CompressedFor(call.request, JsonResponse(Dump(json)));
}

}  // namespace heartwatch
