#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "evaluator/base/sharded_map.h"
#include "evaluator/config/config.h"

namespace heartwatch {

// Layers the configuration and the declarations into each agent's settings. `job` is for an agent
// that was first seen through a run. Not thread-safe.
class Resolver {
 public:
  // Without `calendars`, each feed is empty.
  explicit Resolver(std::shared_ptr<const Config> config, const Calendars* calendars = nullptr)
      : config_(std::move(config)), calendars_(calendars) {}

  // Why the agent cannot be declared so. `room` is how many more ancestors those behind it can
  // take.
  absl::Status Check(const std::string& id, const Declaration& declaration, size_t room);

  // Replaces its declaration, or with none withdraws it. Returns whether its parents have changed:
  // whatever depends on it must then be resolved again.
  bool Declare(const std::string& id, const DeclarationPtr& declaration);

  // Puts a pushed group's agent behind that of its job, or behind none. Returns whether that is
  // new.
  bool SetJob(const std::string& id, const std::string& job);

  std::shared_ptr<const Settings> SettingsFor(const std::string& id, bool job);

  // Whether a calendar has changed since they were resolved.
  [[nodiscard]] bool AreOutdated(const Settings& settings) const {
    return settings.calendar_edition != 0 && calendars_ != nullptr &&
           settings.calendar_edition != calendars_->edition();
  }
  // Whom it depends on directly, which is never itself.
  [[nodiscard]] std::vector<std::string> ParentsOf(const std::string& id) const;

  // Those, and all that they depend on in turn, nearest first. Past the limit there is only one
  // more.
  std::vector<std::string> AncestorsOf(const std::string& id);

  struct Explanation {
    std::string_view key;
    std::string value;
    Source source = Source::kBuiltIn;
    std::string origin;
  };
  [[nodiscard]] std::vector<Explanation> Explain(const std::string& id, const Settings& settings,
                                                 bool job) const;
  std::vector<Explanation> Explain(const std::string& id, bool job = false) {
    return Explain(id, *SettingsFor(id, job), job);
  }

  [[nodiscard]] const Config& config() const { return *config_; }

 private:
  using Layers = std::vector<const Layer*>;
  using LayerPtr = std::shared_ptr<const Layer>;

  [[nodiscard]] Layers LayersFor(const std::string& id, bool job) const;
  [[nodiscard]] const Layer* OwnLayer(const std::string& id) const;
  [[nodiscard]] std::vector<std::string> JobOf(const std::string& id) const;  // One at most.
  [[nodiscard]] std::shared_ptr<const Settings> SelfSettings() const;
  void BindCalendars(Settings& settings) const;
  LayerPtr SharedLayer(const std::string& id, const Declaration& declaration);
  std::vector<std::string> AncestorsThrough(const std::vector<std::string>& parents);

  std::shared_ptr<const Config> config_;
  const Calendars* calendars_;
  ShardedMap<std::string, LayerPtr> declared_;
  ShardedMap<std::string, std::string> jobs_;
  std::map<std::vector<std::string>, std::vector<std::string>> recent_ancestors_;  // By parents.

  // Agents that are declared alike share a layer, and those that are treated alike their settings.
  // Neither is kept for longer than an agent has it.
  struct Shared {
    std::weak_ptr<const Settings> settings;
    std::weak_ptr<const Layer> declared;  // No other layer can take the address that is in the key.
  };
  // Layers, tenants, maintenance windows and the job of a pushed group.
  using Key =
      std::tuple<Layers, std::vector<std::string>, std::vector<int64_t>, std::vector<std::string>>;
  StringMap<std::weak_ptr<const Layer>> shared_layers_;  // By a digest of the declaration.
  std::map<Key, Shared> shared_;
};

}  // namespace heartwatch
