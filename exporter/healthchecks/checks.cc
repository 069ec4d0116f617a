#include "exporter/api/slugs.h"
#include "exporter/healthchecks/check_operations.h"
#include "exporter/healthchecks/sent.h"
#include "exporter/ingest/packet.h"

namespace heartwatch::healthchecks {
namespace {

// Each value of a parameter that may be repeated.
std::set<std::string> ValuesOf(const Request& request, std::string_view wanted) {
  std::set<std::string> values;
  for (const auto& [name, value] : request.query()) {
    if (name == wanted) values.insert(value);
  }
  return values;
}

// Sends those that the query asks for.
void StreamChecks(const Call& call, const Sink& sink) {
  const std::set<std::string> tags = ValuesOf(call.request, "tag");
  std::set<std::string> slugs = ValuesOf(call.request, "slug");
  slugs.erase("");
  const auto collect = [&](const Agent& agent, const Core& core, Time now,
                           std::vector<Check>& checks) {
    const auto is_slug = [&](const std::string& slug) {
      return slug == SlugOf(agent, call.config);
    };
    const auto has_tag = [&](const std::string& tag) { return HasTag(agent, tag); };
    if (agent.id != kSelfId && std::ranges::all_of(slugs, is_slug) &&
        std::ranges::all_of(tags, has_tag))
      checks.emplace_back(agent, core, now);
    return true;
  };
  Check::Writer writer(call);
  std::string json = R"({"checks":[)";
  bool first = true;
  bool connected = true;
  call.ScanViews<Check>(collect, [&](const std::vector<Check>& checks) {
    for (const Check& check : checks)
      writer.Append(std::exchange(first, false) ? json : json += ',', check);
    connected = sink(json);
    json.clear();
    return connected;
  });
  if (connected) sink(json + "]}\n");
}

const std::string& NameInPath(const Call& call) { return call.request.path()[3]; }

Answer AnswerWith(const absl::StatusOr<Check>& check, const Call& call) {
  return check.ok() ? Answer(check->ToResponse(call)) : check.status();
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

// It has no pages, so the checks are read a few at a time, as they are sent.
Answer ListChecks(Call& call) {
  Response response(200, kJsonType);
  response.stream = [call](const Sink& sink) { StreamChecks(call, sink); };
  return response;
}

Answer GetCheck(Call& call) { return AnswerWith(operations::Find(call, NameInPath(call)), call); }

Answer DeleteCheck(Call& call) {
  return AnswerWith(operations::Delete(call, NameInPath(call)), call);
}

Answer PauseCheck(Call& call) {
  return AnswerWith(operations::Pause(call, NameInPath(call)), call);
}

Answer ResumeCheck(Call& call) {
  return AnswerWith(operations::Resume(call, NameInPath(call)), call);
}

Answer CreateCheck(Call& call) {
  const absl::StatusOr<Json> sent = SentIn(call);
  if (!sent.ok()) return sent.status();
  const auto saved = operations::Save(call, *sent, WithImpliedSlug(*sent, call));
  if (!saved.ok()) return saved.status();
  return saved->check.ToResponse(call, saved->created ? 201 : 200);
}

Answer UpdateCheck(Call& call) {
  const absl::StatusOr<Json> sent = SentIn(call);
  if (!sent.ok()) return sent.status();
  return AnswerWith(operations::Update(call, NameInPath(call), WithImpliedSlug(*sent, call)), call);
}

}  // namespace heartwatch::healthchecks
