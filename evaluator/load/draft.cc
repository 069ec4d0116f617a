#include "evaluator/load/draft.h"

#include "evaluator/base/files.h"
#include "evaluator/config/json_values.h"
#include "evaluator/load/includes.h"
#include "evaluator/load/read_receivers.h"

namespace heartwatch {
namespace {

// Whatever is not named here stays at home, and so does a setting that is added later.
constexpr auto kPagingKeys = Names(
    "threshold", "interval", "cron", "on_calendar", "scheduler", "grace", "timezone", "except",
    "early", "max_runtime", "max_failed_runs", "retry_window", "ok_exit_codes", "min_runtime",
    "expect_values", "max_failure_rate", "max_runs", "max_success_age", "max_idle", "kind",
    "wait_for_first", "crashloop_window", "crashloop_min_restarts", "min_instances", "depends_on",
    "max_failures", "max_degraded", "archive_after", "escalation");
constexpr auto kWholeValues = Names("startup_grace", "ack_timeout", "burst", "digest_every");
constexpr auto kWholeMappings = Names("hours", "escalations", "rotations", "tenants");

Json Picked(const Node& mapping, absl::FunctionRef<bool(const std::string&)> wanted) {
  Json json = Json::object();
  for (const auto& [key, value] : mapping.Entries()) {
    if (wanted(key)) json[key] = JsonOf(value);
  }
  return json;
}

Json DraftOfSettings(const Node& entry) {
  return Picked(entry, [](const std::string& name) {
    const AgentKey* key = FindAgentKey(name);
    return key != nullptr ? IsInDrafts(*key) : SameWord(name, "id") || SameWord(name, "match");
  });
}

// The server has its own copy of a feed, by the calendar's name.
Json DraftOfCalendar(const Node& calendar) {
  const auto is_dates = [](const std::string& key) { return SameWord(key, "dates"); };
  Json json =
      Picked(calendar, [&](auto& key) { return is_dates(key) || SameWord(key, "timezone"); });
  if (std::ranges::none_of(KeysOf(calendar.Entries()), is_dates))
    json["url"] = "https://feed.invalid/";
  return json;
}

Json DraftOfTop(const Fields& top) {
  Json draft = Json::object();
  for (const std::string_view key : kWholeValues) {
    if (const auto value = top.Find(key)) draft[std::string(key)] = JsonOf(*value);
  }
  const auto add_mapping = [&](std::string_view section, Json (*convert)(const Node&)) {
    for (const auto& [name, value] : top.EntriesOf(section))
      draft[std::string(section)][name] = convert(value);
  };
  for (const std::string_view section : kWholeMappings) add_mapping(section, JsonOf);
  add_mapping("calendars", DraftOfCalendar);
  add_mapping("receivers", DraftOfReceiver);
  if (const auto defaults = top.Find("defaults")) draft["defaults"] = DraftOfSettings(*defaults);
  for (const Node& entry : top.ItemsOf("agents")) draft["agents"].push_back(DraftOfSettings(entry));
  for (const Node& window : top.ItemsOf("maintenance"))
    draft["maintenance"].push_back(JsonOf(window));
  return draft;
}

}  // namespace

bool IsInDrafts(const AgentKey& key) { return Contains(kPagingKeys, key.name); }

std::vector<std::string> DraftSections() {
  std::vector<std::string> sections{"calendars", "receivers", "defaults", "agents", "maintenance"};
  sections.insert(sections.end(), kWholeValues.begin(), kWholeValues.end());
  sections.insert(sections.end(), kWholeMappings.begin(), kWholeMappings.end());
  return sections;
}

absl::StatusOr<std::string> DraftOf(const std::string& yaml, const ConfigSource& source) {
  try {
    Document file(source.file, yaml, source.environment);
    return Replace(Dump(DraftOfTop(ConfigFiles(file).top())), "${", "$${");
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace heartwatch
