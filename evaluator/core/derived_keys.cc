#include "evaluator/core/derived_keys.h"

#include <fmt/compile.h>

#include <charconv>

#include "evaluator/base/crypto.h"

namespace heartwatch {
namespace {

constexpr size_t kUuidBytes = 36;
constexpr size_t kSlotDigits = 8;
constexpr size_t kSignatureBytes = 12;

}  // namespace

// A digest that is cut short cannot be extended, so this is as good as an HMAC, and much quicker.
std::string Signer::Signature(std::string_view text) const {
  return Hex(Sha256(fmt::format(FMT_COMPILE("{}/{}"), seed, text)).substr(0, kSignatureBytes));
}

std::string DerivedKeys::KeyOf(const Agent& agent, Use use, std::string_view tenant) const {
  const std::string signature =
      signer_.Signature(fmt::format(FMT_COMPILE("key/{}/{}/{}/{}"), static_cast<int>(use), agent.id,
                                    UnixMillis(agent.known_since), tenant));
  return AsUuid(
      fmt::format(FMT_COMPILE("{}{:0{}x}"), signature, fleet_.SlotOfAgent(agent), kSlotDigits));
}

// A tenant that the agent has left is left with keys that no longer work. Every tenant that lists
// it sees its badge, but only a sole one its ping URL.
std::string DerivedKeys::KeyOf(const Agent& agent, Use use) const {
  if (signer_.seed.empty() || agent.id == kSelfId) return "";
  const std::vector<std::string>& tenants = agent.settings->tenants;
  return KeyOf(agent, use, use == Use::kPing ? SoleTenant(tenants) : Join(tenants, ","));
}

const Agent* DerivedKeys::AgentWith(std::string_view key, Use use) const {
  if (signer_.seed.empty() || key.size() != kUuidBytes) return nullptr;
  size_t slot = SIZE_MAX;
  std::from_chars(key.end() - kSlotDigits, key.end(), slot, 16);
  const Agent* agent = fleet_.InSlot(slot);
  if (agent == nullptr || agent->id == kSelfId) return nullptr;
  // The operator's ping URL goes on working when the agent is given to a tenant.
  const bool fits = EqualInConstantTime(key, KeyOf(*agent, use)) ||
                    (use == Use::kPing && EqualInConstantTime(key, KeyOf(*agent, use, "")));
  return fits ? agent : nullptr;
}

}  // namespace heartwatch
