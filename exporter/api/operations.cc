#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/handlers.h"

namespace heartwatch {

// Neither probe looks at the store. With a full disk heartwatch still hears and still pages, and
// restarting it or taking it out of service would stop both.
Answer ProbeHealthy(Call& call) {
  if (!call.backend.loops_turning()) return absl::UnavailableError("the timers or the sender hang");
  return Response(200, kTextType, "OK\n");
}

// The port opens only once the store is loaded and the spools are read.
Answer ProbeReady(Call& /*call*/) { return Response(200, kTextType, "OK\n"); }

Answer Reload(Call& call) {
  if (!call.caller.tenant.empty()) return absl::PermissionDeniedError("a tenant cannot reload");
  const absl::StatusOr<std::string> changes = call.backend.reload();
  if (!changes.ok()) return absl::InvalidArgumentError(Cause(changes.status()));
  return JsonResponse(Dump({{"reloaded", true}, {"changes", *changes}}));
}

}  // namespace heartwatch
