#include <fmt/core.h>

#include "evaluator/config/dependencies.h"
#include "evaluator/config/reading.h"
#include "evaluator/config/schedules.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

constexpr std::string_view kBuiltInScaleToZero =
    "review-e,dev-e-node,dev-e-node-codex,dev-e-dotnet,dev-e-python,dev-e-python-codex,"
    "rig-planner,rig-planner-codex";

void ReadDefaults(const Node& node, const Paging& paging, Config& config,
                  Dependencies& dependencies, CronChecks& crons) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kSettings));
  dependencies.Note(fields);
  crons.Note(fields);
  config.defaults =
      ReadLayer(fields, Source::kDefaults, fmt::format("defaults ({})", node.Place()), paging);
  if (const auto steps = fields.Find("escalation"))
    config.self.escalation = ReadEscalation(*steps, paging);
}

void ReadAgentVariables(Document& environment, Config& config) {
  for (const auto& [variable, key] : {std::pair{"AGENT_DOWN_THRESHOLD_SECONDS", "threshold"},
                                      {"AGENT_CRASHLOOP_WINDOW_SECONDS", "crashloop_window"},
                                      {"AGENT_CRASHLOOP_MIN_RESTARTS", "crashloop_min_restarts"}}) {
    if (const auto node = FindVariable(environment, variable)) {
      config.environment.push_back({Source::kEnvironment,
                                    fmt::format("environment ({})", variable),
                                    {ReadAssignment(*FindAgentKey(key), *node, {})}});
    }
  }
  const auto ids = FindVariable(environment, "AGENT_SCALE_TO_ZERO_IDS");
  const std::string list = ids ? ids->Text() : std::string(kBuiltInScaleToZero);
  if (SameWord(Trim(list), "none")) return;
  for (const std::string_view id : Split(list, ',')) {
    (ids ? config.scale_to_zero : config.built_in_scale_to_zero).push_back(Composed(Trim(id)));
  }
}

void ReadAgent(const Node& node, Reading& reading, Dependencies& dependencies, CronChecks& crons) {
  Config& config = reading.config;
  const Fields fields = node.AsFields(KeyNames(KeyTable::kAgent));
  const std::optional<Node> match = fields.Find("match");
  const std::optional<Node> key = fields.FindSecret("key");
  if (match.has_value() == fields.Find("id").has_value()) node.Fail("give either 'id' or 'match'");
  if (match) {
    if (key) key->Fail("a key belongs to one agent: declare it with 'id'");
    dependencies.Note(fields);
    crons.Note(fields);
    const std::string globs =
        Join(AddGlobs(*match, config.match_globs, config.matches.size()), ", ");
    config.match_names.push_back(globs);
    reading.Part("match entries", globs, [&] {
      config.matches.push_back(ReadLayer(fields, Source::kMatch,
                                         fmt::format("match {} ({})", globs, node.Place()),
                                         reading.paging));
    });
    return;
  }
  const Node name = fields.Require("id");
  const std::string id = name.Check(ParseAgentId(name.Text()));
  if (id == kSelfId) name.Fail("this id is heartwatch's own: configure it under 'self'");
  if (id.find('*') != std::string::npos) name.Fail("an id is not a glob: use 'match'");
  dependencies.Note(fields, id);
  crons.Note(fields, id);
  name.Claim(fmt::format("agent '{}'", id));
  reading.Part("agents", id, [&] {
    config.declared.emplace(
        id, ReadLayer(fields, Source::kFile, fmt::format("id {} ({})", id, node.Place()),
                      reading.paging));
  });
  if (key) config.agent_keys[id] = AddCredential(config, *key, {Role::kIngest, "", id});
}

void ReadMaintenance(const Node& node, Reading& reading) {
  Config& config = reading.config;
  const Fields fields = node.AsFields(KeyNames(KeyTable::kMaintenance));
  config.maintenance_names.push_back(
      Join(AddGlobs(fields.Require("match"), config.maintenance_globs, config.maintenance.size()),
           ", "));
  const absl::TimeZone zone = ReadZone(fields, reading.zone);
  if (const auto calendar = fields.Find("calendar")) {
    if (fields.Find("cron") || fields.Find("duration"))
      calendar->Fail("its events are the windows: leave out 'cron' and 'duration'");
    config.maintenance.push_back(
        {{}, {}, calendar->OneOf(reading.paging.calendars, "calendar"), zone});
    return;
  }
  const Node cron = fields.Require("cron");
  const Schedule opens = ReadCron(cron);
  if (const absl::Status status = opens.CheckFor(Scheduler::kDebian); !status.ok()) {
    cron.Fail(Cause(status));
  }
  config.maintenance.push_back(
      {opens.RunBy(Scheduler::kDebian, zone), fields.Require("duration").AsDuration()});
}

}  // namespace

std::vector<std::string> AddGlobs(const Node& node, GlobSet& globs, size_t tag) {
  std::vector<std::string> added;
  for (const Node& item : node.Items()) {
    globs.Add(added.emplace_back(Composed(item.NonEmptyText())), static_cast<int64_t>(tag));
  }
  return added;
}

absl::TimeZone ReadDefaultZone(const Fields& top) {
  const std::optional<Node> defaults = top.Find("defaults");
  const absl::TimeZone utc = absl::UTCTimeZone();
  return defaults ? ReadZone(defaults->AsFields(KeyNames(KeyTable::kSettings)), utc) : utc;
}

void ReadAgents(Reading& reading) {
  Config& config = reading.config;
  Dependencies dependencies;
  CronChecks crons;
  reading.Part("defaults", "", [&] {
    if (const auto node = reading.top.Find("defaults"))
      ReadDefaults(*node, reading.paging, config, dependencies, crons);
  });
  ReadAgentVariables(reading.environment, config);
  for (const Node& node : reading.top.ItemsOf("agents")) {
    ReadAgent(node, reading, dependencies, crons);
  }
  dependencies.Trace(config);
  crons.Run(config);
  reading.Part("maintenance", "", [&] {
    for (const Node& node : reading.top.ItemsOf("maintenance")) ReadMaintenance(node, reading);
  });
}

}  // namespace heartwatch
