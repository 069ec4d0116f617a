#include "exporter/api/settings_view.h"

#include "evaluator/base/crypto.h"
#include "evaluator/config/declarations.h"
#include "exporter/api/incident_view.h"
#include "exporter/api/schedule_view.h"

namespace heartwatch {

std::string EtagOf(const Declaration* declaration, const Call& call) {
  constexpr size_t kDigits = 16;
  std::string text = "etag ";
  if (declaration != nullptr) text.append(Name(declaration->source)).append(declaration->settings);
  return '"' + HmacSha256Hex(call.backend.signing_key, text).substr(0, kDigits) + '"';
}

SettingsView::SettingsView(const Agent& agent, const Core& core)
    : settings_(agent.settings),
      declaration_(settings_->IsInFile() ? nullptr : agent.declaration),
      rows_(core.fleet().Explain(agent)) {}

void SettingsView::AddTo(Json& json, const Call& call) const {
  const Caller& caller = call.caller;
  const bool has_key = declaration_ && !declaration_->key.empty() && !settings_->disowned;
  json["pingUrl"] =
      has_key && caller.MayManage(*settings_) ? Json(call.PingUrl(declaration_->key)) : Json();
  json["etag"] = Etag(call);
  json["cronLines"] = CronLinesJson(*settings_);
  json["declarationProblem"] = OrNull(settings_->declaration_problem);
  json["declaration"] = nullptr;
  if (declaration_) {
    json["declaration"] = Json::parse(settings_->disowned ? SettingsWithoutTenant(*declaration_)
                                                          : declaration_->settings);
  }

  // A command can hold a secret, and an origin the globs of other tenants.
  Json settings = NewObject(rows_.size());
  for (const auto& [key, value, source, origin] : rows_) {
    settings[std::string(key)] = {{"value", key.ends_with("_command") ? "[command]" : value},
                                  {"source", Name(source)},
                                  {"origin", caller.SeesAll() ? origin : Name(source)}};
  }
  const auto hide = [&](const char* key) {
    settings.erase(key);
    if (declaration_) json["declaration"].erase(key);
  };
  const auto seen = [&](const std::string& id) { return caller.Sees(call.config.TenantsOf(id)); };
  if (!std::ranges::all_of(settings_->depends_on, seen)) hide("depends_on");
  for (const Step& step : *settings_->escalation) {
    const auto known = [&](const std::string& name) {
      return MaySeeReceiver(caller, call.config, name);
    };
    if (!std::ranges::all_of(step.PossibleReceivers(), known)) hide("escalation");
  }
  json["settings"] = std::move(settings);
}

}  // namespace heartwatch
