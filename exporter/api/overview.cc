#include "evaluator/base/json.h"
#include "exporter/api/handlers.h"
#include "exporter/http/gzip.h"
#include "exporter/metrics/exposition.h"

namespace heartwatch {
namespace {

// For agents that register during a scrape.
constexpr size_t kRoomToGrow = 10'000;

// None for a tenant: they tell of the whole fleet.
std::vector<ReceiverStatus> Receivers(const Call& call) {
  std::vector<ReceiverStatus> receivers;
  if (!call.caller.tenant.empty()) return receivers;
  call.backend.engine.With([&](const Core& core, Time) {
    for (const auto& [name, lane] : core.outbox().lanes()) {
      if (!lane.receiver()) continue;
      receivers.push_back({name, std::string(Name(lane.receiver()->type)), lane.pending(),
                           lane.failing(), lane.last_answer()});
    }
  });
  return receivers;
}

template <class Enum>
class Tally {
 public:
  void Count(Enum value) { ++counts_[static_cast<size_t>(value)]; }
  [[nodiscard]] Json ToJson() const {
    Json json;
    for (size_t i = 0; i < counts_.size(); ++i) json[std::string(kNames<Enum>[i])] = counts_[i];
    return json;
  }

 private:
  std::array<int64_t, kNames<Enum>.size()> counts_{};
};

}  // namespace

Answer GetMetrics(Call& call) {
  const auto agents = std::make_shared<std::vector<AgentSample>>();
  agents->reserve(call.backend.engine.With([](const Core& core, Time) {
    return core.fleet().size();
  }) + kRoomToGrow);
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    agents->emplace_back(agent, core, now);
    return true;
  });
  std::vector<prometheus::MetricFamily> own;
  if (call.caller.tenant.empty()) {
    own = call.backend.telemetry.Collect(Receivers(call), call.backend.store.Healthy());
  }
  const bool gzip = AcceptsGzip(call.request.Header("Accept-Encoding"));
  Response response(200, kExpositionType);
  if (gzip) response.headers = "Content-Encoding: gzip\r\n";
  response.stream = [agents, own, gzip](const Sink& sink) {
    if (!gzip) {
      WriteExposition(own, *agents, sink);
      return;
    }
    Gzip compressor(sink);
    WriteExposition(own, *agents, [&](std::string_view text) { return compressor.Write(text); });
    compressor.Finish();
  };
  return response;
}

Answer GetSummary(Call& call) {
  Tally<State> states;
  Tally<Bucket> buckets;
  Tally<Reason> reasons;
  int64_t late = 0;
  call.ScanAgents([&](const Agent& agent, const Core&, Time now) {
    states.Count(StateOf(agent, now));
    buckets.Count(BucketOf(agent, now));
    if (StateOf(agent, now) == State::kUp && BucketOf(agent, now) != Bucket::kOk) ++late;
    if (agent.IsDown()) reasons.Count(*agent.holding.First());
    return true;
  });
  Json receivers = Json::array();
  for (const ReceiverStatus& receiver : Receivers(call)) {
    receivers.push_back({{"name", receiver.name},
                         {"type", receiver.type},
                         {"pending", receiver.pending},
                         {"failing", receiver.failing},
                         {"lastAnswer", OrNull(receiver.last_answer)}});
  }
  return JsonResponse(Dump({{"now", FormatTime(WallNow())},
                            {"version", HEARTWATCH_VERSION},
                            {"role", Name(call.caller.role)},
                            {"tenant", OrNull(call.caller.tenant)},
                            {"tokensRequired", call.config.has_tokens},
                            {"storeHealthy", call.backend.store.Healthy()},
                            {"states", states.ToJson()},
                            {"heartbeatStatuses", buckets.ToJson()},
                            {"late", late},
                            {"reasons", reasons.ToJson()},
                            {"receivers", receivers}}));
}

}  // namespace heartwatch
