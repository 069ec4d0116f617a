#include "exporter/api/handlers.h"
#include "exporter/api/service_operations.h"
#include "exporter/http/gzip.h"
#include "exporter/metrics/exposition.h"

namespace heartwatch {
namespace {

// For agents that register during a scrape.
constexpr size_t kRoomToGrow = 10'000;

}  // namespace

Answer GetMetrics(Call& call) {
  if (call.caller.SeesAll()) call.backend.scraped_at = call.Wall();
  const auto agents = std::make_shared<std::vector<AgentSample>>();
  const auto shared = std::make_shared<AgentSample::Shared>();
  agents->reserve(operations::MostAgents(call) + kRoomToGrow);
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    agents->emplace_back(agent, core, now, *shared);
    return true;
  });
  Response response(200, kExpositionType);
  response.stream = [agents, shared, own = operations::OwnMetrics(call),
                     pushed = PushedSeries(call)](const Sink& sink) {
    WriteExposition(own, *agents, sink);
    pushed(sink);
  };
  return CompressedFor(call.request, std::move(response));
}

}  // namespace heartwatch
