#pragma once

#include "evaluator/base/json.h"
#include "exporter/api/call.h"

namespace heartwatch {

// With its quotes. It is keyed, since a declaration can have parts that the caller may not see.
std::string EtagOf(const Declaration* declaration, const Call& call);

// An agent's settings, and how it was declared: copied under the lock, and put into JSON outside.
class SettingsView {
 public:
  SettingsView(const Agent& agent, const Core& core);

  // Adds as much as the caller may see.
  void AddTo(Json& json, const Call& call) const;

  [[nodiscard]] std::string Etag(const Call& call) const {
    return EtagOf(declaration_.get(), call);
  }

 private:
  std::shared_ptr<const Settings> settings_;
  DeclarationPtr declaration_;  // None unless it is in force.
  std::vector<Resolver::Explanation> rows_;
};

}  // namespace heartwatch
