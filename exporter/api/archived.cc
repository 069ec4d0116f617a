#include "exporter/api/archived.h"

#include "evaluator/store/archived.h"

namespace heartwatch {

absl::Status FindArchived(const Call& call, const std::string& id) {
  if (call.caller.Sees(call.config.TenantsOf(id))) {
    call.AwaitHistory();
    const absl::StatusOr<bool> known = HasHistory(call.backend.store_address, id);
    if (!known.ok() || *known) return known.status();
  }
  return absl::NotFoundError("no such agent");
}

}  // namespace heartwatch
