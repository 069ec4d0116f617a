#include "evaluator/base/json.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/config/key_tables.h"
#include "evaluator/incidents/outlook.h"
#include "evaluator/inquiry/review.h"
#include "evaluator/inquiry/weakness.h"
#include "evaluator/receivers/type.h"
#include "exporter/api/agent_filter.h"
#include "exporter/api/routes.h"
#include "exporter/cli/reference.h"
#include "exporter/healthchecks/routes.h"
#include "exporter/metrics/exposition.h"
#include "exporter/metrics/families.h"

namespace heartwatch {
namespace {

Json KeyRows(std::span<const ConfigKey> keys) {
  Json rows = Json::array();
  for (const ConfigKey& key : keys) {
    rows.push_back({{"name", key.name},
                    {"form", key.type.form},
                    {"words", key.type.words},
                    {"least", OrNull(key.type.least)},
                    {"most", OrNull(key.type.most)},
                    {"plural", key.type.plural},
                    {"help", key.help},
                    {"default", key.fallback},
                    {"required", key.required},
                    {"hasFileForm", key.has_file_form}});
  }
  return rows;
}

void AddKeyTables(Json& tables) {
  for (size_t i = 0; i < kNames<KeyTable>.size(); ++i)
    tables["keys"][std::string(kNames<KeyTable>[i])] = KeyRows(KeysIn(static_cast<KeyTable>(i)));
  for (const ReceiverType& type : ReceiverTypes())
    tables["receivers"][type.name] = KeyRows(type.AllKeys());
  for (const AgentKey& key : AgentKeys()) {
    tables["setBy"][std::string(key.name)] = {{"needs", Name(key.needs)},
                                              {"flag", !key.flag_help.empty()},
                                              {"annotates", Name(key.annotates)}};
  }
}

Json CommandRows(const std::vector<CommandHelp>& commands) {
  Json rows = Json::array();
  for (const CommandHelp& command : commands) {
    Json arguments = Json::array();
    for (const ArgumentHelp& argument : command.arguments) {
      arguments.push_back({{"name", argument.name},
                           {"help", argument.text},
                           {"takesValue", argument.takes_value},
                           {"required", argument.required},
                           {"choices", argument.choices}});
    }
    rows.push_back({{"name", command.name},
                    {"summary", command.summary},
                    {"footer", command.footer},
                    {"arguments", arguments}});
  }
  return rows;
}

std::vector<std::string> RolesAdmittedTo(const Route& route) {
  std::vector<std::string> roles;
  for (size_t i = 0; i < kNames<Role>.size(); ++i) {
    const auto role = static_cast<Role>(i);
    if (Includes(role, route.role()) || (role == Role::kWatcher && IsForWatchers(route)))
      roles.emplace_back(Name(role));
  }
  return roles;
}

Json RouteRows(const Api& api) {
  Json rows = Json::array();
  for (const Route& route : api.routes) {
    rows.push_back({{"method", route.method},
                    {"path", route.path},
                    {"role", route.access == Access::kOpen ? Json() : Json(Name(route.role()))},
                    {"admits", RolesAdmittedTo(route)}});
  }
  return rows;
}

Json AgentMetricRows() {
  Json rows = Json::array();
  for (const AgentFamily& family : AgentFamilies()) {
    rows.push_back({{"name", family.FullName()},
                    {"type", family.IsCounter() ? "counter" : "gauge"},
                    {"labels", SplitWords(family.labels)},
                    {"help", family.help}});
  }
  return rows;
}

// heartwatch's metrics about itself have no table, so this scrapes an idle instance.
std::string IdleScrape(bool shares_database) {
  Telemetry telemetry;
  telemetry.SetDiskUsage({.disk = DiskUsage::Disk()});
  if (shares_database) telemetry.SetStanding({});
  std::string text;
  WriteExposition(telemetry.Collect({ReceiverStatus()}, true, {}), {}, [&](std::string_view part) {
    text += part;
    return true;
  });
  return text;
}

// The fixed words that the API's answers and filters use.
Json FixedWords() {
  return {{"Action", AllNames<AuditAction>()},
          {"ChangeKind", AllNames<SettingsChange::Kind>()},
          {"Condition", AllNames<Condition>()},
          {"ErrorCode", AllNames<ErrorCode>()},
          {"EventType", AllNames<EventType>()},
          {"FindingKind", AllNames<Weakness>()},
          {"Health", AllNames<Health>()},
          {"HeartbeatStatus", AllNames<Bucket>()},
          {"HeldBy", AllNames<Hold::By>()},
          {"Kind", AllNames<Kind>()},
          {"NotificationState", AllNames<Progress>()},
          {"PageState", AllNames<Reach>()},
          {"Reason", AllNames<Reason>()},
          {"RefusalCause", AllNames<RefusalCause>()},
          {"ReportType", AllNames<BeatType>()},
          {"Role", AllNames<Role>()},
          {"Scheduler", AllNames<Scheduler>()},
          {"Show", AllNames<Show>()},
          {"Source", AllNames<Source>()},
          {"State", AllNames<State>()},
          {"Urgency", AllNames<Urgency>()}};
}

}  // namespace

std::string ReferenceTables(const std::vector<CommandHelp>& commands) {
  Json tables{{"version", HEARTWATCH_VERSION},
              {"commands", CommandRows(commands)},
              {"routes", RouteRows(OwnApi())},
              {"healthchecksRoutes", RouteRows(healthchecks::ManagementApi())},
              {"agentMetrics", AgentMetricRows()},
              {"scrape", IdleScrape(false)},
              {"scrapeWithDatabase", IdleScrape(true)},
              {"words", FixedWords()}};
  AddKeyTables(tables);
  return Dump(tables) + "\n";
}

}  // namespace heartwatch
