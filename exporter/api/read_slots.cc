#include "exporter/api/read_slots.h"

#include <fmt/core.h>

#include "exporter/http/errors.h"

namespace heartwatch {

absl::StatusOr<ReadSlots::Slot> ReadSlots::Take(const std::string& tenant) {
  const MutexLock lock(mutex_);
  if (taken_[tenant] == kEach) {
    return WithCode(ErrorCode::kTooManyReads,
                    absl::UnavailableError(fmt::format(
                        "too many scrapes and listings at once: the limit is {} for {}", kEach,
                        tenant.empty() ? "tokens with no tenant" : "each tenant")));
  }
  ++taken_[tenant];
  return Slot(nullptr, [this, tenant](void*) {
    const MutexLock freeing(mutex_);
    --taken_[tenant];
  });
}

}  // namespace heartwatch
