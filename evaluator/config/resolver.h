#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "evaluator/config/config.h"

namespace heartwatch {

// Layers the configuration and the declarations into each agent's settings. `job` is for an agent
// that was first seen through a run. Not thread-safe.
class Resolver {
 public:
  explicit Resolver(std::shared_ptr<const Config> config) : config_(std::move(config)) {}

  // Why the agent cannot be declared so.
  absl::Status Check(const std::string& id, const Declaration& declaration);

  // Replaces its declaration, or with none withdraws it. Returns, sorted, the parents whose
  // ancestors that changes: whatever depends on one of them must be resolved again.
  std::vector<std::string> Declare(const std::string& id, const DeclarationPtr& declaration);

  std::shared_ptr<const Settings> SettingsFor(const std::string& id, bool job);

  // Whom it depends on directly, which is never itself.
  [[nodiscard]] std::vector<std::string> ParentsOf(const std::string& id) const;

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
  [[nodiscard]] std::shared_ptr<const Settings> SelfSettings() const;
  LayerPtr SharedLayer(const Declaration& declaration);
  const std::vector<std::string>& Above(const std::string& parent);
  std::vector<std::string> AncestorsThrough(const std::vector<std::string>& parents);

  std::shared_ptr<const Config> config_;
  StringMap<LayerPtr> declared_;
  std::map<std::string, std::vector<std::string>> above_;  // All that each parent depends on.

  // Agents that are declared alike share a layer, and those that are treated alike their settings.
  struct Shared {
    std::shared_ptr<const Settings> settings;
    LayerPtr declared;  // So that no other layer takes the address that is in the key.
  };
  // Layers, tenants, maintenance windows and ancestors.
  using Key =
      std::tuple<Layers, std::vector<std::string>, std::vector<int64_t>, std::vector<std::string>>;
  StringMap<LayerPtr> shared_layers_;
  std::map<Key, Shared> shared_;
};

}  // namespace heartwatch
