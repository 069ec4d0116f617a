#include "evaluator/config/resolver.h"

#include <fmt/core.h>

#include "evaluator/config/agent_keys.h"
#include "evaluator/config/declarations.h"
#include "evaluator/config/dependencies.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxShared = 10'000;

struct Applied {
  const Layer* layer;
  const Assignment* assignment;
};

Layer OneSetting(Source source, std::string origin, std::string_view key, std::any value) {
  return {source, std::move(origin), {{FindAgentKey(key), std::move(value), ""}}};
}

// Whether assigning `key` also decides `other`.
bool Decides(std::string_view key, std::string_view other) {
  constexpr std::array<std::string_view, 5> kTiming{"threshold", "interval", "cron", "on_calendar",
                                                    "grace"};
  if (key == other) return true;
  return Contains(kTiming, key) && Contains(kTiming, other) &&
         (key != "grace" || other == "threshold");
}

bool GivesSchedule(const Layer* layer) {
  return std::ranges::any_of(layer->assignments, [](const Assignment& assignment) {
    return assignment.key->name == "cron" || assignment.key->name == "on_calendar";
  });
}

Source DeclaredBy(std::span<const Layer* const> layers) {
  return layers.back()->source >= Source::kSelf ? layers.back()->source : Source::kBuiltIn;
}

// In the order that they apply.
std::vector<Applied> AssignmentsOf(std::span<const Layer* const> layers, bool job) {
  const Source declared_by = DeclaredBy(layers);
  // A threshold for the whole fleet is meant for heartbeats, and would page a nightly job.
  const bool unknown_job = job && declared_by < Source::kApi;
  std::vector<Applied> applied;
  std::optional<Applied> standing_grace;  // The latest that had no schedule beside it.
  for (const Layer* layer : layers) {
    bool scheduled = false;
    for (const Assignment& assignment : layer->assignments) {
      const std::string_view key = assignment.key->name;
      if (unknown_job && layer->source < Source::kMatch && key == "threshold") continue;
      // Anyone may choose an id that fits a glob, so only the file's own ids reach a command.
      if (assignment.key->needs == Source::kFile && declared_by != Source::kFile) continue;
      applied.push_back({layer, &assignment});
      if (key == "interval" || key == "cron" || key == "on_calendar") {
        scheduled = true;
        if (standing_grace) applied.push_back(*standing_grace);
      }
      if (key == "grace" && !scheduled) standing_grace = applied.back();
    }
  }
  return applied;
}

// A parent is often among the agents that `defaults` or a glob puts behind it.
std::vector<std::string> ParentsIn(std::span<const Layer* const> layers, const std::string& id) {
  static const AgentKey* const kDependsOn = FindAgentKey("depends_on");
  Settings settings;
  for (const Layer* layer : layers) layer->Apply(*kDependsOn, settings);
  std::erase(settings.depends_on, id);
  return std::move(settings.depends_on);
}

}  // namespace

const Layer* Resolver::OwnLayer(const std::string& id) const {
  if (const auto in_file = config_->declared.find(id); in_file != config_->declared.end()) {
    return &in_file->second;
  }
  const auto declared = declared_.find(id);
  return declared == declared_.end() ? nullptr : declared->second.get();
}

Resolver::Layers Resolver::LayersFor(const std::string& id, bool job) const {
  using enum Source;
  static const Layer kPresence =
      OneSetting(kBuiltIn, "built-in (human-*)", "kind", Kind::kPresence);
  static const Layer kKnownWorker =
      OneSetting(kBuiltIn, "built-in (scale-to-zero list)", "kind", Kind::kScaleToZero);
  static const Layer kListedWorker =
      OneSetting(kEnvironment, "environment (AGENT_SCALE_TO_ZERO_IDS)", "kind", Kind::kScaleToZero);
  static const Layer kDaily = OneSetting(kBuiltIn, "built-in (jobs)", "interval", Duration(24h));

  const Config& config = *config_;
  const Layer* own = OwnLayer(id);
  Layers layers;
  if (job) layers.push_back(&kDaily);
  if (Contains(config.built_in_scale_to_zero, id)) layers.push_back(&kKnownWorker);
  layers.push_back(&config.defaults);
  for (const Layer& layer : config.environment) layers.push_back(&layer);
  if (Contains(config.scale_to_zero, id)) layers.push_back(&kListedWorker);
  for (const int64_t index : config.match_globs.Match(id)) {
    layers.push_back(&config.matches[static_cast<size_t>(index)]);
  }
  if (own != nullptr) layers.push_back(own);

  // The prefix is only a guess, and must not excuse a job's missed runs.
  if (id.starts_with("human-") && !job && (own == nullptr || own->source == kSelf) &&
      std::ranges::none_of(layers, GivesSchedule)) {
    layers.insert(layers.begin(), &kPresence);
  }
  return layers;
}

std::vector<std::string> Resolver::ParentsOf(const std::string& id) const {
  return ParentsIn(LayersFor(id, false), id);
}

// Nearest first. It has `parent` itself if that is in a cycle.
const std::vector<std::string>& Resolver::Above(const std::string& parent) {
  const auto [entry, fresh] = above_.try_emplace(parent);
  std::vector<std::string>& all = entry->second;
  if (!fresh) return all;
  all = ParentsOf(parent);
  for (size_t next = 0; next < all.size() && all.size() <= kMaxAncestors; ++next) {
    AddMissing(ParentsOf(all[next]), all);
  }
  return all;
}

std::vector<std::string> Resolver::AncestorsThrough(const std::vector<std::string>& parents) {
  std::vector<std::string> all = parents;
  for (const std::string& parent : parents) AddMissing(Above(parent), all);
  return all;
}

Resolver::LayerPtr Resolver::SharedLayer(const Declaration& declaration) {
  if (shared_layers_.size() == kMaxShared) shared_layers_.clear();
  LayerPtr& layer = shared_layers_[fmt::format("{} {}\n{}", Name(declaration.source),
                                               declaration.tenant, declaration.settings)];
  if (!layer) layer = std::make_shared<const Layer>(LayerOf(declaration, *config_));
  return layer;
}

absl::Status Resolver::Check(const std::string& id, const Declaration& declaration) {
  if (absl::Status read = CheckDeclaration(declaration, id, *config_); !read.ok()) return read;
  Settings own;
  SharedLayer(declaration)->Apply(*FindAgentKey("depends_on"), own);
  const std::vector<std::string> ancestors = AncestorsThrough(own.depends_on);
  if (Contains(ancestors, id)) {
    return absl::InvalidArgumentError(
        fmt::format("depends_on: a cycle: {} would depend on itself", id));
  }
  if (ancestors.size() <= kMaxAncestors) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("depends_on: {}", kTooManyAncestors));
}

std::vector<std::string> Resolver::Declare(const std::string& id,
                                           const DeclarationPtr& declaration) {
  const bool is_parent = above_.contains(id);
  const std::vector<std::string> before = is_parent ? ParentsOf(id) : std::vector<std::string>();
  if (declaration) {
    declared_[id] = SharedLayer(*declaration);
  } else {
    declared_.erase(id);
  }
  std::vector<std::string> changed;
  if (!is_parent || ParentsOf(id) == before) return changed;
  for (const auto& [parent, all] : above_) {
    if (parent == id || Contains(all, id)) changed.push_back(parent);
  }
  for (const std::string& parent : changed) above_.erase(parent);
  return changed;
}

std::shared_ptr<const Settings> Resolver::SelfSettings() const {
  auto settings = std::make_shared<Settings>();
  settings->declared_by = Source::kFile;
  settings->interval = config_->self.interval * 2;
  settings->grace = config_->self.interval * 3;
  settings->escalation = config_->self.escalation;
  settings->hint = settings->crashloop_hint = "Check heartwatch's own log and its data directory.";
  return settings;
}

std::shared_ptr<const Settings> Resolver::SettingsFor(const std::string& id, bool job) {
  if (id == kSelfId) return SelfSettings();
  Key key{LayersFor(id, job), config_->TenantsOf(id), config_->maintenance_globs.Match(id), {}};
  auto& [layers, tenants, windows, ancestors] = key;
  // A reload can close a cycle with a declaration. Two agents that each explained the other would
  // page nobody.
  ancestors = AncestorsThrough(ParentsIn(layers, id));
  std::erase_if(ancestors, [&](const std::string& other) { return Contains(Above(other), id); });
  if (const auto known = shared_.find(key); known != shared_.end()) return known->second.settings;

  auto settings = std::make_shared<Settings>();
  settings->declared_by = DeclaredBy(layers);
  settings->declaration_problem = layers.back()->problem;
  settings->escalation = config_->default_escalation;
  settings->tenants = tenants;
  settings->ancestors = ancestors;
  for (const int64_t index : windows) {
    settings->maintenance.push_back(config_->maintenance[static_cast<size_t>(index)]);
  }
  for (const auto& [layer, assignment] : AssignmentsOf(layers, job)) {
    assignment->key->apply(assignment->value, *settings);
  }
  if (layers.back()->lost_route && settings->escalation == NoEscalation()) {
    settings->escalation = config_->default_escalation;
  }
  if (auto& schedule = settings->schedule)
    schedule = schedule->RunBy(settings->scheduler, settings->zone);

  if (shared_.size() == kMaxShared) shared_.clear();
  const auto declared = declared_.find(id);
  shared_.emplace(std::move(key),
                  Shared{settings, declared == declared_.end() ? nullptr : declared->second});
  return settings;
}

std::vector<Resolver::Explanation> Resolver::Explain(const std::string& id,
                                                     const Settings& settings, bool job) const {
  const std::vector<Applied> applied =
      id == kSelfId ? std::vector<Applied>() : AssignmentsOf(LayersFor(id, job), job);
  std::vector<Explanation> rows;
  for (const AgentKey& key : AgentKeys()) {
    Explanation row{key.name, key.show(settings), Source::kBuiltIn, "built-in"};
    for (const auto& [layer, assignment] : applied) {
      if (!Decides(assignment->key->name, key.name)) continue;
      row.source = layer->source;
      row.origin = layer->origin;
      if (key.name.ends_with("_command")) row.value = OneLine(assignment->written);
    }
    if (!row.value.empty()) rows.push_back(std::move(row));
  }
  if (config_->agent_keys.contains(id)) {
    rows.push_back({"key", "[secret]", Source::kFile, config_->declared.at(id).origin});
  }
  return rows;
}

}  // namespace heartwatch
