#pragma once

#include "evaluator/inquiry/viewer.h"
#include "evaluator/store/past.h"
#include "tests/unit/support/story.h"

namespace heartwatch {

// The operator, or else one of that tenant.
inline Viewer ViewerOf(Rig& rig, const std::string& tenant = "") {
  return {*rig.core().config(), ReaderOf(tenant), absl::UTCTimeZone(), rig.wall()};
}

inline StoreReader StoreOf(Rig& rig) {
  rig.Save();
  return [&rig](absl::FunctionRef<void(Database&)> read) { return rig.store().Read(read); };
}

}  // namespace heartwatch
