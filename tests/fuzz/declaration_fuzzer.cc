// A body for the API, read both as agent settings and as a Healthchecks check. Whatever is taken
// must name no command, and still page after a reload has taken its receivers away.

#include "evaluator/config/declarations.h"
#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "exporter/healthchecks/fields.h"
#include "exporter/healthchecks/sent.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

constexpr Time kStart{1799107200s};

ConfigPtr WithReceiver(const std::string& name) {
  return ParseConfig("defaults: {stop_command: [stop]}\nreceivers: {" + name +
                     ": {type: webhook, url: 'http://127.0.0.1/'}}")
      .value();
}

// Gives the settings that the agent had before the reload.
std::shared_ptr<const Settings> TryDeclaring(const Declaration& declaration,
                                             const ConfigPtr& config) {
  static const ConfigPtr kLater = WithReceiver("other");
  Core core(config, {}, kStart);
  if (const absl::Status declared = core.Declare("a", declaration, "", kStart); !declared.ok()) {
    CheckError(declared);
    return nullptr;
  }
  std::shared_ptr<const Settings> settings = core.fleet().Get("a").settings;
  REQUIRE(settings->declaration_problem.empty() && settings->stop_command.empty());
  core.Reconfigure(kLater, kStart);
  const Escalation steps = core.fleet().Get("a").settings->escalation;
  const auto pages = [](const Escalation& of) { return !of->front().notify.empty(); };
  REQUIRE(!pages(settings->escalation) || (pages(steps) && steps->front().notify[0] == "other"));
  return settings;
}

void AsCheck(std::string_view body, const ConfigPtr& config) {
  const absl::StatusOr<Json> sent = healthchecks::ReadSent(body);
  if (!sent.ok()) return CheckError(sent.status());
  Json all{{"timeout", 60}, {"grace", 60}};
  all.update(*sent);
  Declaration declaration;
  if (!healthchecks::ApplyFields(all, Json::object(), config->paging, declaration).ok()) return;
  const std::shared_ptr<const Settings> settings = TryDeclaring(declaration, config);
  if (!settings) return;
  const Json fields = healthchecks::FieldsOf(*settings, &declaration, config->paging);
  for (const auto& [name, value] : sent->items()) {
    if (name == "channels" || name.starts_with("subject") || !fields.contains(name)) continue;
    REQUIRE(fields[name] == value);
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  static const ConfigPtr kConfig = WithReceiver("hook");
  AsCheck(input, kConfig);
  const absl::StatusOr<Declaration> read = ReadDeclaration(input, Source::kApi, "a");
  if (!read.ok()) return CheckError(read.status());
  REQUIRE(ReadDeclaration(read->settings, Source::kApi, "a").value().settings == read->settings);
  TryDeclaring(*read, kConfig);
}

}  // namespace heartwatch
