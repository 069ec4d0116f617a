#include "evaluator/config/resolver.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/config/audience.h"
#include "evaluator/config/declarations.h"
#include "evaluator/config/dependencies.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxShared = 10'000;
constexpr size_t kMaxRecentAncestors = 256;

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
  const LayerPtr* declared = declared_.Find(id);
  return declared == nullptr ? nullptr : declared->get();
}

Resolver::Layers Resolver::LayersFor(const std::string& id, bool job) const {
  using enum Source;
  static const Layer kPresence =
      OneSetting(kBuiltIn, "built-in (human-*)", "kind", Kind::kPresence);
  static const Layer kKnownWorker =
      OneSetting(kBuiltIn, "built-in (scale-to-zero list)", "kind", Kind::kScaleToZero);
  static const Layer kListedWorker =
      OneSetting(kEnvironment, "environment (AGENT_SCALE_TO_ZERO_IDS)", "kind", Kind::kScaleToZero);
  static const Layer kLearned =
      OneSetting(kBuiltIn, "built-in (jobs)", "interval", GivenInterval{Timing::kLearned});

  const Config& config = *config_;
  const Layer* own = OwnLayer(id);
  Layers layers;
  if (job) layers.push_back(&kLearned);
  if (Contains(config.built_in_scale_to_zero, id)) layers.push_back(&kKnownWorker);
  layers.push_back(&config.defaults);
  for (const Layer& layer : config.environment) layers.push_back(&layer);
  if (Contains(config.scale_to_zero, id)) layers.push_back(&kListedWorker);
  if (const std::vector<std::string> tenants = config.TenantsOf(id); tenants.size() == 1)
    layers.push_back(&config.tenants[config.tenant_indexes.at(tenants[0])].defaults);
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
  std::vector<std::string> parents = ParentsIn(LayersFor(id, false), id);
  AddMissing(JobOf(id), parents);
  return parents;
}

std::vector<std::string> Resolver::JobOf(const std::string& id) const {
  const std::string* job = jobs_.Find(id);
  return job == nullptr ? std::vector<std::string>() : std::vector{*job};
}

bool Resolver::SetJob(const std::string& id, const std::string& job) {
  const std::string* before = jobs_.Find(id);
  if (before == nullptr ? job.empty() : *before == job) return false;
  if (job.empty()) {
    jobs_.erase(id);
  } else {
    jobs_[id] = job;
  }
  recent_ancestors_.clear();
  return true;
}

std::vector<std::string> Resolver::AncestorsThrough(const std::vector<std::string>& parents) {
  if (parents.empty()) return {};
  if (const auto known = recent_ancestors_.find(parents); known != recent_ancestors_.end())
    return known->second;
  std::vector<std::string> all = parents;
  absl::flat_hash_set<std::string> seen(all.begin(), all.end());
  for (size_t next = 0; next < all.size() && all.size() <= kMaxAncestors; ++next) {
    for (std::string& parent : ParentsOf(all[next])) {
      if (all.size() <= kMaxAncestors && seen.insert(parent).second)
        all.push_back(std::move(parent));
    }
  }
  if (recent_ancestors_.size() == kMaxRecentAncestors) recent_ancestors_.clear();
  return recent_ancestors_[parents] = std::move(all);
}

std::vector<std::string> Resolver::AncestorsOf(const std::string& id) {
  std::vector<std::string> ancestors = AncestorsThrough(ParentsOf(id));
  if (!Contains(ancestors, id)) return ancestors;
  // A reload can close a cycle with a declaration. Two agents that each explained the other would
  // page nobody.
  std::erase_if(ancestors, [&](const std::string& other) {
    return Contains(AncestorsThrough(ParentsOf(other)), id);
  });
  return ancestors;
}

Resolver::LayerPtr Resolver::SharedLayer(const std::string& id, const Declaration& declaration) {
  if (shared_layers_.size() == kMaxShared) shared_layers_.clear();
  const bool disowned = IsDisowned(declaration, config_->TenantsOf(id));
  auto& shared =
      shared_layers_[Sha256(fmt::format("{} {} {}\n{}", Name(declaration.source), disowned,
                                        declaration.tenant, declaration.settings))];
  LayerPtr layer = shared.lock();
  if (!layer)
    shared = layer = std::make_shared<const Layer>(LayerOf(declaration, disowned, *config_));
  return layer;
}

absl::Status Resolver::Check(const std::string& id, const Declaration& declaration, size_t room) {
  if (absl::Status read = CheckDeclaration(declaration, id, *config_); !read.ok()) return read;
  Settings own;
  SharedLayer(id, declaration)->Apply(*FindAgentKey("depends_on"), own);
  const std::vector<std::string> ancestors = AncestorsThrough(own.depends_on);
  if (Contains(ancestors, id)) {
    return absl::InvalidArgumentError(
        fmt::format("depends_on: a cycle: {} would depend on itself", id));
  }
  if (ancestors.size() > kMaxAncestors)
    return absl::InvalidArgumentError(fmt::format("depends_on: {}", kTooManyAncestors));
  if (ancestors.size() <= room || ancestors.size() <= room + AncestorsOf(id).size())
    return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "depends_on: too many for an agent that is behind this one: {}", kTooManyAncestors));
}

bool Resolver::Declare(const std::string& id, const DeclarationPtr& declaration) {
  if (!declaration && declared_.Find(id) == nullptr) return false;
  const std::vector<std::string> before = ParentsOf(id);
  if (declaration) {
    declared_[id] = SharedLayer(id, *declaration);
  } else {
    declared_.erase(id);
  }
  if (ParentsOf(id) == before) return false;
  recent_ancestors_.clear();
  return true;
}

std::shared_ptr<const Settings> Resolver::SelfSettings() const {
  auto settings = std::make_shared<Settings>();
  settings->declared_by = Source::kFile;
  settings->interval = config_->self.interval * 2;
  settings->grace = config_->self.interval * 3;
  settings->max_degraded = 0s;
  settings->escalation = config_->self.escalation;
  settings->hint = settings->crashloop_hint = "Check heartwatch's own log and its data directory.";
  return settings;
}

void Resolver::BindCalendars(Settings& settings) const {
  std::optional<Calendars> only_dates;
  const auto spans_of = [&](const std::vector<std::string>& names, absl::TimeZone zone) {
    const Calendars& all =
        calendars_ != nullptr ? *calendars_ : only_dates.emplace(config_->calendars);
    settings.calendar_edition = all.edition();
    return all.SpansOf(names, zone);
  };
  if (!settings.except.empty())
    settings.days_off = spans_of(settings.except, settings.ScheduleZone());
  for (MaintenanceWindow& window : settings.maintenance) {
    if (!window.opens) window.events = spans_of({window.calendar}, window.zone);
  }
}

std::shared_ptr<const Settings> Resolver::SettingsFor(const std::string& id, bool job) {
  if (id == kSelfId) return SelfSettings();
  Key key{LayersFor(id, job), config_->TenantsOf(id), config_->maintenance_globs.Match(id),
          JobOf(id)};
  const auto& [layers, tenants, windows, jobs] = key;
  std::vector<std::string> ancestors = AncestorsOf(id);
  if (const auto known = shared_.find(key); known != shared_.end()) {
    std::shared_ptr<const Settings> settings = known->second.settings.lock();
    if (settings && settings->ancestors == ancestors && !AreOutdated(*settings)) return settings;
  }

  auto settings = std::make_shared<Settings>();
  settings->declared_by = DeclaredBy(layers);
  settings->declaration_problem = layers.back()->problem;
  settings->disowned = layers.back()->disowned;
  settings->tenants = tenants;
  settings->ancestors = std::move(ancestors);
  for (const int64_t index : windows) {
    settings->maintenance.push_back(config_->maintenance[static_cast<size_t>(index)]);
  }
  for (const auto& [layer, assignment] : AssignmentsOf(layers, job)) {
    assignment->key->apply(assignment->value, *settings);
  }
  AddMissing(jobs, settings->depends_on);
  if (!config_->counts_instances) settings->min_instances = 1;
  if (!settings->escalation ||
      (layers.back()->lost_route && settings->escalation == NoEscalation())) {
    settings->escalation = DefaultEscalation(*config_, tenants);
  }
  if (auto& schedule = settings->schedule)
    schedule = schedule->RunBy(settings->scheduler, settings->zone);

  BindCalendars(*settings);
  if (shared_.size() == kMaxShared) shared_.clear();
  const LayerPtr* declared = declared_.Find(id);
  shared_[std::move(key)] = {settings, declared == nullptr ? nullptr : *declared};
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
