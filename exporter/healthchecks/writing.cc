#include "exporter/healthchecks/writing.h"

#include "evaluator/base/crypto.h"
#include "evaluator/config/declarations.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/slugs.h"
#include "exporter/healthchecks/fields.h"

namespace heartwatch::healthchecks {
namespace {

absl::Status Write(const std::string& id, const Json& sent, const Json& before,
                   Declaration declaration, const Call& call, Core& core, Time now) {
  declaration.source = Source::kApi;
  declaration.tenant = call.caller.tenant;
  if (declaration.key.empty())
    declaration.key = heartwatch::operations::LastingKey(core, core.fleet().Find(id));
  const absl::Status applied = ApplyFields(sent, before, call.paging(), declaration);
  return applied.ok() ? core.Declare(id, std::move(declaration), call.caller.Who(), now) : applied;
}

// The agent's declaration, without what a tenant that it has left put there.
Declaration InForce(const Agent& agent) {
  if (!agent.declaration || !agent.settings->disowned)
    return agent.declaration ? *agent.declaration : Declaration();
  return {Source::kApi, SettingsWithoutTenant(*agent.declaration)};
}

}  // namespace

std::string NewId(const Json& sent, const Call& call, const Core& core) {
  const std::string slug = sent.value("slug", "");
  for (const Agent* agent : AgentsWithSlug(call, core, slug)) {
    if (agent->job && !agent->settings->IsDeclared() &&
        call.caller.Controls(agent->settings->tenants)) {
      return agent->id;
    }
  }
  std::string words = Slugify(slug.empty() ? sent.value("name", "") : slug).substr(0, 100);
  const std::string stem = call.IdPrefix() + (words.empty() ? "check" : words);
  std::string id = stem;
  while (id == kSelfId || core.fleet().Find(id) != nullptr) id = stem + "-" + RandomHex(3);
  return id;
}

absl::Status WriteNew(const std::string& id, const Json& sent, const Call& call, Core& core,
                      Time now) {
  Json all{{"slug", ""}, {"timeout", kUsualTimeout}, {"grace", kUsualGrace}};
  all.update(sent);
  const Declaration blank{Source::kApi, R"({"kind":"always-on","wait_for_first":true})"};
  return Write(id, all, Json::object(), blank, call, core, now);
}

absl::Status Rewrite(const Agent& agent, Json sent, const Call& call, Core& core, Time now) {
  Json before = FieldsOf(*agent.settings, agent.declaration.get(), call.paging());
  // Its own choice of channels is none, or one that no longer works, whichever are paged.
  if (!agent.settings->IsDeclared() || !agent.settings->declaration_problem.empty())
    before["channels"] = "";
  // Once it is declared, a threshold that is meant for heartbeats would apply to a job as well.
  Declaration declaration = InForce(agent);
  if (!agent.settings->IsDeclared() && agent.settings->timing != Timing::kGiven) {
    Json settings = Json::parse(declaration.settings);
    settings["interval"] = Name(agent.settings->timing);
    declaration.settings = Dump(settings);
  } else if (!agent.settings->IsDeclared() && before.contains("timeout")) {
    for (const char* field : {"timeout", "grace"}) sent[field] = sent.value(field, before[field]);
  }
  absl::Status status = Write(agent.id, sent, before, std::move(declaration), call, core, now);
  if (status.ok() && agent.IsPaused() && sent.contains("manual_resume")) {
    status = core.Pause(agent.id, heartwatch::operations::ResumesManually(agent), call.caller.Who(),
                        now);
  }
  return status;
}

}  // namespace heartwatch::healthchecks
