#include "evaluator/config/declarations.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "evaluator/base/invariant.h"
#include "evaluator/base/json.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/config/audience.h"
#include "evaluator/config/dependencies.h"
#include "evaluator/config/schedules.h"

namespace heartwatch {
namespace {

constexpr size_t kDeepestJson = 8;
constexpr size_t kMaxKeyBytes = 200;
constexpr size_t kMostDeclaredScheduleBytes = 1000;

// What a declaration loses, besides its key, when its agent leaves its tenant.
constexpr auto kLostWithTenant = Names("escalation", "slug", "depends_on");

// A JSON object as a mapping of the configuration.
class JsonMapping {
 public:
  explicit JsonMapping(std::string_view json) {
    if (json.size() > kMaxDeclarationBytes) document_.Fail(0, "over the limit of 32 KiB");
    if (parser_.allocate(json.size(), kDeepestJson) != simdjson::SUCCESS ||
        parser_.parse(json.data(), json.size()).get(object_) != simdjson::SUCCESS) {
      document_.Fail(0, "expected a JSON object of settings, nested at most 7 deep");
    }
    root_ = &AddMembers(object_);
    for (const simdjson::dom::key_value_pair member : object_) {
      // A file may keep its anchors under such a key, so AsFields lets it pass.
      if (member.key.starts_with("x-"))
        document_.Fail(0, fmt::format("unknown key '{}'", Shorten(OneLine(member.key), 60)));
    }
  }

  [[nodiscard]] simdjson::dom::object object() const { return object_; }

  Fields AsFields() {
    static const std::vector<std::string> kKeys = AgentKeyNames({"id", "key", "key_file"});
    return Node(document_, *root_, "").AsFields(kKeys);
  }

 private:
  const YamlValue& AddMembers(simdjson::dom::object object) {
    YamlValue& mapping = document_.Add({YamlValue::Type::kMapping, 0, "", {}});
    for (const auto [key, value] : object) {
      if (key == "<<") document_.Fail(0, "unknown key '<<': only YAML can merge");
      mapping.children.insert(mapping.children.end(), {&document_.AddText(key, 0), &Add(value)});
    }
    return mapping;
  }

  const YamlValue& Add(simdjson::dom::element value) {
    if (value.is_object()) return AddMembers(value);
    if (value.is_null()) return document_.Add({});
    if (value.is_string()) return document_.AddText(value, 0);
    if (!value.is_array()) return document_.AddText(simdjson::minify(value), 0);
    YamlValue& list = document_.Add({YamlValue::Type::kList, 0, "", {}});
    for (const simdjson::dom::element item : value) list.children.push_back(&Add(item));
    return list;
  }

  Document document_;
  simdjson::dom::parser parser_;
  simdjson::dom::object object_;
  const YamlValue* root_ = nullptr;
};

template <class Read>
absl::Status Attempt(Read read) {
  try {
    read();
    return absl::OkStatus();
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

void RefuseKey(const Fields& fields, std::string_view key, Source needed, Source source) {
  if (needed <= source) return;
  if (const std::optional<Node> node = fields.Find(key)) {
    node->Fail(needed == Source::kFile
                   ? "only the configuration file can set this"
                   : "an agent can declare only its schedule and the rules for its runs");
  }
}

std::string SortedSettings(simdjson::dom::object object) {
  std::vector<std::string> members;
  for (const simdjson::dom::key_value_pair member : object) {
    const AgentKey* known = FindAgentKey(member.key);
    if (known == nullptr || member.value.is_null()) continue;
    members.push_back(fmt::format(R"("{}":{})", known->name, simdjson::minify(member.value)));
  }
  std::ranges::sort(members);
  return "{" + Join(members, ",") + "}";
}

// A report searches each expression many times over. One that is stored already stays in force.
void CheckScheduleSize(const Node& node) {
  const std::vector<Node> expressions = node.Items();
  size_t bytes = 0;
  for (const Node& expression : expressions) bytes += expression.Text().size();
  if (expressions.size() > kMostDeclaredExpressions || bytes > kMostDeclaredScheduleBytes) {
    node.Fail(fmt::format("a declaration has at most {} expressions, of {} bytes in all",
                          kMostDeclaredExpressions, kMostDeclaredScheduleBytes));
  }
}

// A tenant must not learn from a page how another's agents are.
void CheckParents(const Node& node, const std::string& tenant, const Config& config) {
  for (const std::string& parent : ReadParents(node)) {
    if (!MaySee(ReaderOf(tenant), config.TenantsOf(parent))) {
      node.Fail(fmt::format("'{}' is not one of this tenant's agents", parent));
    }
  }
}

}  // namespace

absl::StatusOr<Declaration> ReadDeclaration(std::string_view json, Source source,
                                            const std::string& id) {
  Declaration declaration{source};
  const absl::Status status = Attempt([&] {
    JsonMapping mapping(json);
    const Fields fields = mapping.AsFields();
    for (const AgentKey& key : AgentKeys()) RefuseKey(fields, key.name, key.needs, source);
    RefuseKey(fields, "key", Source::kApi, source);
    RefuseKey(fields, "key_file", Source::kFile, source);
    if (const auto named = fields.Find("id"); named && Composed(named->NonEmptyText()) != id) {
      named->Fail("not the id of the agent that is being declared");
    }
    if (const auto key = fields.Find("key")) {
      declaration.key = key->NonEmptyText();
      if (declaration.key.size() > kMaxKeyBytes) key->Fail("must be at most 200 bytes");
    }
    declaration.settings = SortedSettings(mapping.object());
  });
  if (!status.ok()) return status;
  return declaration;
}

absl::Status CheckDeclaration(const Declaration& declaration, const std::string& id,
                              const Config& config) {
  return Attempt([&] {
    JsonMapping mapping(declaration.settings);
    const Fields fields = mapping.AsFields();
    for (const char* key : {"cron", "on_calendar"}) {
      if (const auto schedule = fields.Find(key)) CheckScheduleSize(*schedule);
    }
    ReadLayer(fields, declaration.source, "", config.PagingOf(declaration.tenant));
    CronChecks crons;
    crons.Note(fields, id);
    crons.Run(config);
    if (const auto parents = fields.Find("depends_on")) {
      CheckParents(*parents, declaration.tenant, config);
    }
  });
}

absl::Status CheckWatchersDeclaration(const Declaration& declaration) {
  constexpr auto kOwn = Names("kind", "scheduler", "depends_on", "description", "labels");
  const auto refusal = [](std::string_view key) {
    return absl::PermissionDeniedError(fmt::format("{}: only an admin can set this", key));
  };
  if (!declaration.key.empty()) return refusal("key");
  const JsonMapping mapping(declaration.settings);
  for (const simdjson::dom::key_value_pair member : mapping.object()) {
    const AgentKey& key = Existing(FindAgentKey(member.key), "a setting that has been read");
    if (key.annotates == Annotates::kNothing && !Contains(kOwn, key.name)) return refusal(key.name);
  }
  return absl::OkStatus();
}

std::string SettingsWithoutTenant(const Declaration& declaration) {
  Json settings = Json::parse(declaration.settings);
  for (const std::string_view key : kLostWithTenant) settings.erase(std::string(key));
  return Dump(settings);
}

bool IsDisowned(const Declaration& declaration, const std::vector<std::string>& tenants) {
  return !MaySee(ReaderOf(declaration.tenant), tenants) ||
         !MaySee(ReaderOf(declaration.made_for), tenants);
}

Layer LayerOf(const Declaration& declaration, bool disowned, const Config& config) {
  Layer layer{declaration.source, declaration.source == Source::kApi ? "API" : "its own report"};
  const Paging& paging = config.PagingOf(declaration.tenant);
  layer.disowned = disowned;
  absl::Status problem;
  if (disowned) {
    problem = absl::FailedPreconditionError(
        "it was declared for a tenant that it has left, so it has lost its key, escalation, slug "
        "and depends_on: declare it again");
  }
  problem.Update(Attempt([&] {
    JsonMapping mapping(declaration.settings);
    const Fields fields = mapping.AsFields();
    for (const AgentKey& key : AgentKeys()) {
      const std::optional<Node> node = fields.Find(key.name);
      if (!node) continue;
      if (disowned && Contains(kLostWithTenant, key.name)) {
        layer.lost_route |= key.name == "escalation";
        continue;
      }
      const auto read = [&](const Paging& within) {
        return Attempt([&] { layer.assignments.push_back(ReadAssignment(key, *node, within)); });
      };
      const absl::Status whole = read(paging);
      if (whole.ok()) continue;
      problem.Update(whole);
      Paging lenient = paging;
      lenient.forgiving = true;
      layer.lost_route |= !read(lenient).ok() && key.name == "escalation";
    }
  }));
  layer.problem = Cause(problem);
  return layer;
}

}  // namespace heartwatch
