#include "exporter/api/handlers.h"
#include "exporter/http/gzip.h"
#include "exporter/metrics/exposition.h"

namespace heartwatch {
namespace {

// For agents that register during a scrape.
constexpr size_t kRoomToGrow = 10'000;

}  // namespace

Answer GetMetrics(Call& call) {
  const auto agents = std::make_shared<std::vector<AgentSample>>();
  const auto versions = std::make_shared<AgentSample::Versions>();
  const size_t fleet =
      call.backend.engine.With([](const Core& core, Time) { return core.fleet().size(); });
  agents->reserve(fleet + kRoomToGrow);
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    agents->emplace_back(agent, core, now, *versions);
    return true;
  });
  std::vector<prometheus::MetricFamily> own;
  if (call.caller.tenant.empty()) {
    const Dropped dropped = call.backend.engine.With([](const Core& core, Time) {
      const Logbook& logbook = core.fleet().logbook();
      return Dropped{core.journal().dropped(), logbook.dropped_runs(), logbook.dropped_outputs()};
    });
    own = call.backend.telemetry.Collect(call.Receivers(), call.backend.store.Healthy(), dropped);
  }
  Response response(200, kExpositionType);
  response.stream = [agents, versions, own](const Sink& sink) {
    WriteExposition(own, *agents, sink);
  };
  return CompressedFor(call.request, std::move(response));
}

}  // namespace heartwatch
