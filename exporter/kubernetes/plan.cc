#include "exporter/kubernetes/plan.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/config/declarations.h"
#include "evaluator/config/json_values.h"

namespace heartwatch::kubernetes {
namespace {

constexpr size_t kDigestDigits = 12;
constexpr size_t kMostProblems = 5;
constexpr size_t kMostNodes = 50;  // Within the limit on an agent's ancestors.

// A Job that starts at its deadline still has to be seen.
constexpr Duration kDeadlineMargin = 1min;
constexpr Duration kLongestDeadline = 24h;

std::vector<std::string> AnnotationsFor(Resource resource) {
  const Annotates own =
      resource == Resource::kCronJob ? Annotates::kCronJobs : Annotates::kWorkloads;
  std::vector<std::string> keys{"ignore", "agent"};
  for (const AgentKey& key : AgentKeys()) {
    if (key.annotates == own || key.annotates == Annotates::kAll) keys.emplace_back(key.name);
  }
  return keys;
}

// Adds the setting if it is valid together with those before it.
absl::Status AddSetting(const std::string& key, const std::string& value, Json& settings) {
  static const Config kBare;
  Json more = settings;
  more[key] = SettingValue(value);
  Json whole = more;
  if (key == "cron") whole["scheduler"] = "kubernetes";
  const absl::StatusOr<Declaration> read = ReadDeclaration(Dump(whole), Source::kApi, "");
  absl::Status fits = read.ok() ? CheckDeclaration(*read, "", kBare) : read.status();
  if (fits.ok()) settings = std::move(more);
  return fits;
}

absl::Status Annotate(Resource resource, const std::string& name, const std::string& value,
                      Plan& plan, bool& ignored) {
  const std::vector<std::string> keys = AnnotationsFor(resource);
  const auto key = std::ranges::find_if(keys, [&](auto& known) { return SameWord(name, known); });
  if (key == keys.end()) {
    return absl::InvalidArgumentError(
        fmt::format("not for a {}; the nearest is '{}'", Name(resource), NearestWord(name, keys)));
  }
  if (*key == "ignore") {
    const std::optional<bool> yes = ParseBool(value);
    ignored = yes.value_or(false);
    return yes ? absl::OkStatus() : absl::InvalidArgumentError("expected true or false");
  }
  if (*key != "agent") return AddSetting(*key, value, plan.settings);
  const absl::StatusOr<std::string> id = ParseAgentId(value);
  if (!id.ok()) return id.status();
  if (*id == kSelfId) return absl::InvalidArgumentError("that id is heartwatch's own");
  plan.adopted = *id != plan.agent;
  plan.agent = *id;
  return absl::OkStatus();
}

void AddSchedule(const Object& object, const AgentState& state, const Options& options,
                 Json& settings) {
  if (settings.contains("threshold") || settings.contains("interval")) return;
  settings.emplace("cron", object.schedule);
  // Always set a zone, since a `timezone` in the file's defaults says nothing of the cluster.
  settings.emplace("timezone", object.zone.empty() ? options.timezone : object.zone);
  settings["scheduler"] = "kubernetes";
  // A start within the deadline is not late.
  const Duration allowed = std::min(object.starting_deadline, kLongestDeadline) + kDeadlineMargin;
  const bool longer = state.grace_is_declared ? allowed == state.grace  //
                                              : allowed > state.grace;
  if (object.starting_deadline > 0s && state.declared_by == Source::kApi && longer) {
    settings.emplace("grace", FormatDuration(allowed));
  }
}

}  // namespace

std::string Abridged(const std::string& text, size_t bytes) {
  if (text.size() <= bytes) return text;
  return fmt::format("{}-{}", Head(text, bytes - kDigestDigits - 1),
                     Hex(Sha256(text)).substr(0, kDigestDigits));
}

Plan PlanFor(const Object& object, const Options& options) {
  Plan plan;
  plan.agent = Abridged(options.prefix + object.Key(), kMaxAgentIdBytes);
  bool ignored = false;
  const auto note = [&](const std::string& name, const std::string& cause) {
    if (plan.problems.size() == kMostProblems) return;
    plan.problems.push_back(
        fmt::format("The annotation {}{} is passed over: {}.", kAnnotationPrefix, name, cause));
  };
  for (const auto& [name, value] : object.annotations) {
    const absl::Status taken = Annotate(object.resource, name, value, plan, ignored);
    if (!taken.ok()) note(name, Shorten(Cause(taken), 200));
  }
  if (plan.adopted && !plan.settings.empty()) {
    note(plan.settings.begin().key(), "an agent that reports by itself keeps its own settings");
  }
  return ignored ? Plan() : plan;
}

Json DeclarationOf(const Object& object, const Plan& plan, const AgentState& state,
                   const Options& options, const std::vector<std::string>& nodes) {
  Json settings = plan.settings;
  const bool job = object.resource == Resource::kCronJob;
  if (job) AddSchedule(object, state, options, settings);
  settings["kind"] = Name(job ? Kind::kAlwaysOn : Kind::kScaleToZero);
  settings["depends_on"] = Json::array({options.id});
  for (const std::string& node : std::span(nodes).first(std::min(nodes.size(), kMostNodes))) {
    settings["depends_on"].push_back(node);
  }
  std::vector<std::string> description = plan.problems;
  description.insert(description.begin(),
                     fmt::format("Kubernetes {} {}/{}{}.", Name(object.resource), object.space,
                                 object.name, object.suspended ? ", which is suspended" : ""));
  if (object.suspended) settings["labels"][std::string(kSuspendedLabel)] = "true";
  settings["description"] = Paragraph(description);
  settings.emplace("hint", fmt::format("Check: `{}`", object.Kubectl("describe")));
  return settings;
}

std::string StartOfIds(Resource resource, const Options& options) {
  return fmt::format("{}{}.", options.prefix, Name(resource));
}

std::string AgentOfNode(const std::string& node, const Options& options) {
  const std::string watcher = options.id.substr(options.prefix.size());
  return Abridged(options.prefix + KeyOf(Resource::kNode, watcher, node), kMaxAgentIdBytes);
}

// A node is reported only when it changes, so its kind is one whose silence does not count.
Json DeclarationOfNode(const std::string& node, const Options& options) {
  return {{"kind", Name(Kind::kScaleToZero)},
          {"depends_on", Json::array({options.id})},
          {"description", fmt::format("Kubernetes node {}.", node)},
          {"hint", fmt::format("Check: `kubectl describe node {}`", node)}};
}

}  // namespace heartwatch::kubernetes
