#pragma once

#include "evaluator/base/json.h"
#include "exporter/api/call.h"

namespace heartwatch {

// An agent's settings, and how it was declared: copied under the lock, and put into JSON outside.
class SettingsView {
 public:
  SettingsView(const Agent& agent, const Core& core);

  // Adds as much as the caller may see.
  void AddTo(Json& json, const Call& call) const;

 private:
  std::shared_ptr<const Settings> settings_;
  DeclarationPtr declaration_;  // None unless it is in force.
  std::vector<Resolver::Explanation> rows_;
};

}  // namespace heartwatch
