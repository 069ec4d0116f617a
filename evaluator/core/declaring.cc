// The part of Core that takes declarations.

#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/config/declarations.h"
#include "evaluator/core/core.h"

namespace heartwatch {
namespace {

constexpr size_t kMostRemarks = 20;

// Even one that it has lost with its tenant, or a key that was replaced would work again.
bool HasDeclaredKey(const Agent& agent) {
  return agent.declaration && !agent.declaration->key.empty();
}

std::string DescribeChange(const Declaration* before, const Declaration& after,
                           std::string_view how) {
  if (before == nullptr || before->source != after.source) return fmt::format("declared {}", how);
  if (before->key == after.key) return fmt::format("changed {}", how);
  return fmt::format("{}given a new key {}",
                     before->settings == after.settings ? "" : "changed and ", how);
}

std::string ChangedKeys(const Declaration* before, const Declaration& after) {
  if (before == nullptr) return "new";
  const Json old = Json::parse(before->settings);
  const Json fresh = Json::parse(after.settings);
  std::vector<std::string> keys;
  for (const Json* settings : {&old, &fresh}) {
    for (const auto& [key, value] : settings->items()) {
      if (old.value(key, Json()) != fresh.value(key, Json())) AddMissing({key}, keys);
    }
  }
  if (before->key != after.key) keys.emplace_back("key");
  return keys.empty() ? "" : "changed " + Join(keys, ", ");
}

}  // namespace

absl::Status Core::Declare(const std::string& id, Declaration declaration, std::string by, Time now,
                           std::string_view how) {
  if (id == kSelfId || config_->declared.contains(id)) {
    return absl::FailedPreconditionError(
        "the configuration file declares this agent, so it can only be changed there");
  }
  const Agent* agent = fleet_.Find(id);
  const DeclarationPtr before = agent != nullptr ? agent->declaration : nullptr;
  const std::vector<std::string> tenants = config_->TenantsOf(id);
  const bool by_operator = declaration.tenant.empty() && !declaration.key.empty();
  declaration.made_for = by_operator ? SoleTenant(tenants) : "";
  if (before && agent->settings->disowned && declaration.key == before->key)
    return absl::InvalidArgumentError("key: the tenant that this agent has left knows it");
  if (absl::Status room = fleet_.Admit(id, declaration); !room.ok()) return room;
  if (absl::Status fits = fleet_.Check(id, declaration); !fits.ok()) return fits;
  if (before && *before == declaration) return absl::OkStatus();
  const Agent* holder = fleet_.directory().WithKey(declaration.key);
  if (holder == nullptr) holder = AgentWithKey(declaration.key);
  if ((holder != nullptr && holder != agent) ||
      config_->FindCredential(declaration.key) != nullptr ||
      config_->IsSignInSecret(declaration.key)) {
    return absl::InvalidArgumentError("key: duplicate: another token or key has the same value");
  }

  audit_.OfAgent(AuditAction::kDeclare, id, ChangedKeys(before.get(), declaration), now);
  journal_.Record(EventType::kDeclared, id, now, DescribeChange(before.get(), declaration, how), "",
                  std::move(by));
  const std::optional<Duration> expired_after = SettingsOf(id)->expire_after;
  const Agent& declared =
      fleet_.Declare(id, std::make_shared<const Declaration>(std::move(declaration)), now);
  if (declared.settings->expire_after != expired_after) groups_.BeginReview();
  incidents_.Reconsider(declared, now);
  return absl::OkStatus();
}

absl::Status Core::DeclareItself(const Heartbeat& beat, Time now) {
  const std::string& id = beat.agent_id;
  const Agent* agent = fleet_.Find(id);
  const bool has_own = agent != nullptr && agent->settings->declared_by == Source::kSelf;
  if (has_own && agent->declaration->settings == beat.declare) return absl::OkStatus();
  const absl::StatusOr<Declaration> declaration = ReadDeclaration(beat.declare, Source::kSelf, id);
  if (!declaration.ok()) return declaration.status();
  if (agent != nullptr && agent->settings->IsDeclared()) return fleet_.Check(id, *declaration);
  return Declare(id, *declaration, beat.sender.empty() ? "a packet file" : beat.sender, now,
                 "by its report");
}

void Core::RemarkOnDeclarations() const {
  if (!listeners_.on_remark) return;
  size_t remarks = 0;
  fleet_.Scan("", "", [&](const Agent& agent) {
    const std::string& problem = agent.settings->declaration_problem;
    if (problem.empty()) return true;
    listeners_.on_remark(agent, "is watched without part of its declaration: " + problem);
    return ++remarks < kMostRemarks;
  });
}

const Agent* Core::AgentWithKey(std::string_view key) const {
  const Agent* agent = fleet_.directory().WithKey(key);
  if (agent == nullptr) {
    agent = derived_keys_.AgentWith(key, DerivedKeys::Use::kPing);
    if (agent != nullptr && HasDeclaredKey(*agent)) return nullptr;
  }
  return agent != nullptr && !config_->agent_keys.contains(agent->id) ? agent : nullptr;
}

std::string Core::KeyOf(const Agent& agent) const {
  const auto in_file = config_->agent_keys.find(agent.id);
  if (in_file != config_->agent_keys.end()) return in_file->second;
  return HasDeclaredKey(agent) ? std::string(agent.DeclaredKey())
                               : derived_keys_.KeyOf(agent, DerivedKeys::Use::kPing);
}

}  // namespace heartwatch
