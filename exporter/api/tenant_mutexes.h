#pragma once

#include <map>
#include <string>

#include "exporter/runtime/mutex.h"

namespace heartwatch {

// A mutex for each tenant and one for the operator, so that long work keeps only its own waiting.
class TenantMutexes {
 public:
  Mutex& Of(const std::string& tenant) {
    const MutexLock lock(mutex_);
    return by_tenant_[tenant];
  }

 private:
  Mutex mutex_;
  std::map<std::string, Mutex> by_tenant_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
