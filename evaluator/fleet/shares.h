#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/config/config.h"

namespace heartwatch {

// Keeps each tenant to its share of the agents, and of the memory for what they say of themselves.
// The operator's agents make one more share, and so do those that several tenants list. Each
// method takes the tenants that list an agent.
class Shares {
 public:
  using Tenants = std::vector<std::string>;

  void Count(const Tenants& tenants, int64_t agents, int64_t bytes);

  // Why one more agent cannot be added. A refusal is remembered for Trouble.
  absl::Status Admit(const Tenants& tenants, const Config& config);

  // Why their agents may not grow.
  [[nodiscard]] absl::Status CheckMemory(const Tenants& tenants, const Config& config) const;

  // The limits that have turned an agent away, and still would.
  std::vector<std::string> Trouble(const Config& config);

  // After a restart, which forgets the refusals that heartwatch has paged about.
  void AssumeRefusals();

 private:
  struct Share {
    int64_t agents = 0;
    int64_t bytes = 0;
    bool refused = false;
  };

  [[nodiscard]] absl::Status CheckRoom(std::string_view owner, const Share& share,
                                       const Config& config) const;

  std::map<std::string, Share, std::less<>> by_owner_;
  int64_t agents_ = 0;
};

}  // namespace heartwatch
