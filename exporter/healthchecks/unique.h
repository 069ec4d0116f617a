#pragma once

#include "evaluator/base/json.h"
#include "exporter/api/call.h"

namespace heartwatch::healthchecks {

// Finds the check that a request's `unique` says to update in place of making one.
class UniqueSearch {
 public:
  UniqueSearch(const Json& sent, const Call& call);

  // Whether there are too many to look at under the lock. The agents are then scanned for one that
  // Fits beforehand.
  [[nodiscard]] bool NeedsScan(const Core& core) const;
  [[nodiscard]] bool Fits(const Agent& agent) const;

  // `scanned` is the id that a scan has found, if any.
  [[nodiscard]] const Agent* Find(const Core& core, const std::string& scanned) const;

 private:
  [[nodiscard]] std::vector<std::string_view> Namesakes(const Core& core) const;
  [[nodiscard]] bool IsEqualIn(const std::string& field, const Agent& agent) const;

  const Json& sent_;
  const Call& call_;
  std::set<std::string> fields_;  // None unless all were sent.
  std::string slug_;              // Each of these is empty unless it is among them.
  std::string name_;
  std::string tags_;
};

}  // namespace heartwatch::healthchecks
