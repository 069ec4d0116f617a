#pragma once

#include "evaluator/fleet/fleet.h"

namespace heartwatch {

// Signs texts with a secret seed.
struct Signer {
  std::string seed;

  [[nodiscard]] std::string Signature(std::string_view text) const;
};

// UUIDs that nobody can guess, for every agent, with nothing stored for any. Each is a digest of
// the secret seed and of this watch of the agent, and ends in the agent's slot, which finds it.
class DerivedKeys {
 public:
  enum class Use : uint8_t { kPing, kBadge };

  // With no seed there are none.
  DerivedKeys(const Fleet& fleet, std::string seed) : fleet_(fleet), signer_{std::move(seed)} {}

  [[nodiscard]] std::string KeyOf(const Agent& agent, Use use) const;
  [[nodiscard]] const Agent* AgentWith(std::string_view key, Use use) const;

  [[nodiscard]] const Signer& signer() const { return signer_; }

 private:
  [[nodiscard]] std::string KeyOf(const Agent& agent, Use use, std::string_view tenant) const;

  const Fleet& fleet_;
  Signer signer_;
};

}  // namespace heartwatch
