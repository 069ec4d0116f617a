#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "exporter/api/slugs.h"
#include "exporter/healthchecks/check.h"
#include "exporter/healthchecks/fields.h"
#include "exporter/healthchecks/sent.h"
#include "exporter/ingest/packet.h"

namespace heartwatch::healthchecks {
namespace {

bool IsEqualIn(const std::string& field, const Agent& agent, const Json& sent, const Call& call) {
  const Settings& settings = *agent.settings;
  if (field == "slug") return sent[field] == SlugOf(agent, call.config);
  if (field == "name") return OneLine(sent.value(field, "")) == settings.name;
  if (field == "tags") return OneLine(sent.value(field, "")) == settings.tags;
  if (field == "grace") return sent[field] == settings.Grace() / 1s;
  return sent[field] == (settings.schedule ? kUsualTimeout : settings.interval / 1s);
}

// The check that `unique` says to update in place of making one.
const Agent* FindUnique(const Json& sent, const Call& call, const Core& core) {
  const auto fields = sent.value("unique", std::vector<std::string>());
  const auto is_sent = [&](const std::string& field) { return sent.contains(field); };
  if (fields.empty() || !std::ranges::all_of(fields, is_sent)) return nullptr;
  const Agent* found = nullptr;
  const auto consider = [&](const Agent& agent) {
    const auto is_equal = [&](auto& field) { return IsEqualIn(field, agent, sent, call); };
    // What merely registered itself was never given a tag or a timeout to be found by.
    const bool is_check = agent.settings->IsDeclared() || Contains(fields, "slug");
    if (found == nullptr && is_check && InProject(call, agent) &&
        call.caller.Controls(agent.settings->tenants) && std::ranges::all_of(fields, is_equal)) {
      found = &agent;
    }
    return found == nullptr;
  };
  const auto wanted = [&](const char* field) {
    return Contains(fields, field) ? OneLine(sent.value(field, "")) : "";
  };
  if (const std::string slug = wanted("slug"); !slug.empty()) {
    for (const Agent* agent : AgentsWithSlug(call, core, slug)) consider(*agent);
  } else if (const std::string name = wanted("name"); !name.empty()) {
    for (const auto id : core.fleet().directory().IdsNamed(name)) consider(core.fleet().Get(id));
  } else {
    core.fleet().Scan("", "", consider);
  }
  return found;
}

// Pages name the id, so it is made from the slug or the name. A job that has registered itself
// under that slug is the one that is meant.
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

absl::Status Write(const std::string& id, const Json& sent, const Json& before,
                   Declaration declaration, const Call& call, Core& core, Time now) {
  declaration.source = Source::kApi;
  declaration.tenant = call.caller.tenant;
  if (declaration.key.empty()) declaration.key = RandomUuid();
  const absl::Status applied = ApplyFields(sent, before, call.paging(), declaration);
  return applied.ok() ? core.Declare(id, std::move(declaration), call.caller.Who(), now) : applied;
}

absl::Status Create(const std::string& id, const Json& sent, const Call& call, Core& core,
                    Time now) {
  Json all{{"slug", ""}, {"timeout", kUsualTimeout}, {"grace", kUsualGrace}};
  all.update(sent);
  const Declaration blank{Source::kApi, R"({"kind":"always-on","wait_for_first":true})"};
  return Write(id, all, Json::object(), blank, call, core, now);
}

absl::Status Update(const Agent& agent, Json sent, const Call& call, Core& core, Time now) {
  Json before = FieldsOf(*agent.settings, agent.declaration.get(), call.paging());
  // Its own choice of channels is none, or one that no longer works, whichever are paged.
  if (!agent.settings->IsDeclared() || !agent.settings->declaration_problem.empty())
    before["channels"] = "";
  // Once it is declared, a threshold that is meant for heartbeats would apply to a job as well.
  if (!agent.settings->IsDeclared() && before.contains("timeout")) {
    for (const char* field : {"timeout", "grace"}) sent[field] = sent.value(field, before[field]);
  }
  absl::Status status =
      Write(agent.id, sent, before, agent.declaration ? *agent.declaration : Declaration(), call,
            core, now);
  if (status.ok() && agent.paused_at && sent.contains("manual_resume")) {
    status = core.Pause(agent.id, ResumesManually(agent), call.caller.Who(), now);
  }
  return status;
}

absl::StatusOr<Json> SentIn(const Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  return body.ok() ? ReadSent(*body) : body.status();
}

// Before v3, a name also sets the slug. `unique` does not count that as sent.
Json WithImpliedSlug(Json sent, const Call& call) {
  if (VersionOf(call) != "v3" && sent.contains("name") && !sent.contains("slug")) {
    sent["slug"] = Slugify(sent.value("name", "")).substr(0, 100);
  }
  return sent;
}

}  // namespace

Answer CreateCheck(Call& call) {
  const absl::StatusOr<Json> sent = SentIn(call);
  if (!sent.ok()) return sent.status();
  const Json meant = WithImpliedSlug(*sent, call);
  std::optional<Check> check;
  bool created = false;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const Agent* same = FindUnique(*sent, call, core);
    created = same == nullptr;
    const absl::StatusOr<std::string> id =
        created ? ParseAgentId(NewId(meant, call, core)) : same->id;
    if (!id.ok())
      return Explained("the check's id, which starts with its tenant's name", id.status());
    absl::Status written =
        created ? Create(*id, meant, call, core, now) : Update(*same, meant, call, core, now);
    if (written.ok()) check.emplace(core.fleet().Get(*id), core, now);
    return written;
  });
  return status.ok() && check ? Answer(check->ToResponse(call, created ? 201 : 200)) : status;
}

Answer UpdateCheck(Call& call) {
  const absl::StatusOr<Json> sent = SentIn(call);
  if (!sent.ok()) return sent.status();
  return AnswerWithCheck(call, [&](Core& core, const Agent& agent, Time now) {
    return Update(agent, WithImpliedSlug(*sent, call), call, core, now);
  });
}

}  // namespace heartwatch::healthchecks
