// Objects from an API server, one on each line. A line that starts with `-` is a deletion. Whatever
// they hold, heartwatch must be able to read each report that the watcher makes of them.

#include "exporter/ingest/packet.h"
#include "exporter/kubernetes/json.h"
#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/reporter.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

using kubernetes::Cluster;
using kubernetes::DeadNodes;
using kubernetes::Object;
using kubernetes::Reporter;
using kubernetes::Resource;

constexpr Time kStart{1799107200s};

void Take(std::string_view line, Cluster& cluster) {
  const bool deleted = line.starts_with('-');
  line.remove_prefix(deleted ? 1 : 0);
  simdjson::dom::parser parser;
  simdjson::dom::element json;
  if (line.empty() || parser.parse(line.data(), line.size()).get(json) != simdjson::SUCCESS) return;
  if (const std::optional<Resource> resource = ParseName<Resource>(TextOf(json, "/kind"))) {
    deleted ? cluster.Remove(*resource, json) : cluster.Put(*resource, json);
  }
}

void Check(Json packet) {
  packet["agent_id"] = "a";
  const absl::StatusOr<Heartbeat> beat = ReadPacket(Dump(packet));
  Require(beat.ok(), __FILE__, __LINE__, Dump(packet).c_str());
  CheckHeartbeat(*beat);
}

void Look(const Object& object, const Cluster& cluster, DeadNodes& nodes,
          std::unique_ptr<Reporter>& reporter, Time now) {
  kubernetes::AgentState state;
  state.declared_by = Source::kApi;
  const kubernetes::Plan plan = PlanFor(object, {});
  REQUIRE(plan.agent.size() <= kMaxAgentIdBytes);
  REQUIRE(DeclarationOf(object, plan, state, {}).is_object());
  if (!reporter) {
    reporter = plan.adopted                            ? NewAdoptedReporter(object, state)
               : object.resource == Resource::kCronJob ? NewCronJobReporter(state, {}, kStart)
                                                       : NewWorkloadReporter(state, nodes, false);
  }
  for (const Json& packet : reporter->Report(object, cluster, state, now).packets) Check(packet);
}

}  // namespace

void Fuzz(std::string_view input) {
  Cluster cluster;
  DeadNodes nodes;
  std::map<std::string, std::unique_ptr<Reporter>> reporters;
  Time now = kStart;
  for (const std::string_view line : Split(input, '\n')) {
    Take(line, cluster);
    now += 20min;
    for (const std::string& key : cluster.TakeChanged()) {
      if (const Object* object = cluster.Find(key))
        Look(*object, cluster, nodes, reporters[key], now);
      cluster.ForgetDeletedJobs(key);
    }
    for (const auto& [node, packet] : nodes.Report(cluster, now)) {
      if (!packet.is_null()) Check(packet);
    }
  }
}

}  // namespace heartwatch
