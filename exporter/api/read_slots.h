#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <memory>
#include <string>

#include "exporter/runtime/mutex.h"

namespace heartwatch {

// Bounds the scrapes and listings that are under way. Each takes memory and a core, which
// heartbeats need more. Every tenant has slots of its own, and so has the operator: a tenant reads
// only its own agents, so all tenants together take about as much memory as the operator can.
class ReadSlots {
 public:
  static constexpr int kEach = 16;

  // Free again once its last copy has gone, which must be before this is.
  using Slot = std::shared_ptr<void>;

  // `tenant` is empty for the operator.
  absl::StatusOr<Slot> Take(const std::string& tenant);

  // The same, but it waits while all are taken.
  Slot Await(const std::string& tenant);

 private:
  Slot Occupy(const std::string& tenant) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  std::condition_variable freed_;
  std::map<std::string, int> taken_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
