#include "evaluator/core/audit_log.h"

#include "evaluator/base/json.h"
#include "evaluator/config/config.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

std::string AuditEntry::Subject() const {
  if (!agent.empty()) return agent;
  return tenant.empty() ? std::string(kSelfId) : tenant + std::string(kAfterTenant);
}

std::string AuditEntry::ToJson() const {
  return Dump({{"id", id},
               {"at", FormatTime(at)},
               {"by", by},
               {"action", Name(action)},
               {"agentId", OrNull(agent)},
               {"tenant", OrNull(tenant)},
               {"detail", OrNull(detail)}});
}

void AuditLog::Add(AuditEntry entry) {
  // Only a disk that has been failing for long gets here.
  constexpr size_t kMostUnstored = 500'000;
  constexpr size_t kLongestDetail = 2000;
  if (who_.empty() || unstored_.size() == kMostUnstored) return;
  entry.id = ++last_id_;
  entry.at = clock_.ToWall(entry.at);
  entry.detail = Shorten(entry.detail, kLongestDetail);
  unstored_.push_back(std::move(entry));
}

}  // namespace heartwatch
