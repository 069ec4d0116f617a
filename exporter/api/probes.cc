#include "evaluator/base/json.h"
#include "exporter/api/handlers.h"
#include "exporter/api/service_operations.h"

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
  const absl::StatusOr<std::string> changes = operations::Reload(call);
  if (!changes.ok()) return changes.status();
  return JsonResponse(Dump({{"reloaded", true}, {"changes", *changes}}));
}

}  // namespace heartwatch
