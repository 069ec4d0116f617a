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
  return Occupy(tenant);
}

ReadSlots::Slot ReadSlots::Await(const std::string& tenant) {
  const MutexLock lock(mutex_);
  while (taken_[tenant] == kEach) mutex_.Wait(freed_, SteadyTime::max());
  return Occupy(tenant);
}

ReadSlots::Slot ReadSlots::Occupy(const std::string& tenant) {
  ++taken_[tenant];
  return Slot(this, [this, tenant](void*) {
    const MutexLock freeing(mutex_);
    --taken_[tenant];
    freed_.notify_all();
  });
}

}  // namespace heartwatch
