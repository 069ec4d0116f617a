#include "evaluator/fleet/shares.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"

namespace heartwatch {
namespace {

// In place of a tenant's name, which is never blank.
constexpr std::string_view kOperator;
constexpr std::string_view kSeveralTenants = " ";

constexpr int64_t kBytesOfAnyShare = 64 << 20;
constexpr int64_t kBytesPerAgent = 1 << 10;

std::string_view ShareOwner(const Shares::Tenants& tenants) {
  if (tenants.empty()) return kOperator;
  return tenants.size() == 1 ? tenants[0] : kSeveralTenants;
}

int64_t MostAgents(std::string_view owner, const Config& config) {
  return owner == kOperator ? config.max_agents : config.MaxAgentsOf(owner);
}

std::string LimitOf(std::string_view owner) {
  if (owner == kOperator) return "max_agents";
  return owner == kSeveralTenants ? "the share of max_agents for agents that several tenants list"
                                  : fmt::format("max_agents of the tenant {}", owner);
}

absl::Status CheckBytes(std::string_view owner, int64_t bytes, const Config& config) {
  if (bytes <= kBytesOfAnyShare) return absl::OkStatus();
  const int64_t agents = MostAgents(owner, config);
  if ((bytes - kBytesOfAnyShare) / kBytesPerAgent < agents) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("declarations, instances and messages take more than the {} MiB that {} allows",
                  (kBytesOfAnyShare + agents * kBytesPerAgent) >> 20, LimitOf(owner)));
}

}  // namespace

void Shares::Count(const Tenants& tenants, int64_t agents, int64_t bytes) {
  Share& share = by_owner_[std::string(ShareOwner(tenants))];
  share.agents += agents;
  share.bytes += bytes;
  agents_ += agents;
}

absl::Status Shares::CheckRoom(std::string_view owner, const Share& share,
                               const Config& config) const {
  const auto reached = [&](std::string_view whose) {
    return absl::ResourceExhaustedError(
        fmt::format("{} is {}", LimitOf(whose), MostAgents(whose, config)));
  };
  if (agents_ >= config.max_agents) return reached(kOperator);
  if (share.agents >= MostAgents(owner, config)) return reached(owner);
  return CheckBytes(owner, share.bytes, config);
}

absl::Status Shares::Admit(const Tenants& tenants, const Config& config) {
  auto& [owner, share] = *by_owner_.try_emplace(std::string(ShareOwner(tenants))).first;
  const absl::Status room = CheckRoom(owner, share, config);
  share.refused |= !room.ok();
  return room.ok() ? room : Explained("agent_id: no room for another agent", room);
}

absl::Status Shares::CheckMemory(const Tenants& tenants, const Config& config) const {
  const auto share = by_owner_.find(ShareOwner(tenants));
  return share == by_owner_.end() ? absl::OkStatus()
                                  : CheckBytes(share->first, share->second.bytes, config);
}

std::vector<std::string> Shares::Trouble(const Config& config) {
  std::vector<std::string> limits;
  for (auto& [owner, share] : by_owner_) {
    const absl::Status room =
        share.refused ? CheckRoom(owner, share, config) : CheckBytes(owner, share.bytes, config);
    share.refused &= !room.ok();
    if (!room.ok()) AddMissing({Cause(room)}, limits);
  }
  return limits;
}

void Shares::AssumeRefusals() {
  for (auto& [owner, share] : by_owner_) share.refused = true;
}

}  // namespace heartwatch
