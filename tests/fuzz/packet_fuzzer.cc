// A request body, and the same bytes as a line of a timeline.

#include "evaluator/policy/absorb.h"
#include "evaluator/store/records.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/timeline.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

void CheckPacket(const Heartbeat& beat) {
  CheckHeartbeat(beat);
  REQUIRE(IsCleanText(beat.agent_id, 200));
  REQUIRE(beat.agent_id.find_first_of("/\\\n\t") == std::string::npos);
  REQUIRE(ParseAgentId(beat.agent_id).value() == beat.agent_id);
}

// Whatever an agent has been told, a retry counts nothing twice and the store can read it back.
void CheckAbsorbing(Agent& agent, const Heartbeat& beat) {
  const Time now = agent.SilentSince() + 1s;
  std::vector<EndedRun> ended;
  Absorb(agent, beat, Clock(), Gaps(), now, ended);
  const Agent once = agent;
  Absorb(agent, beat, Clock(), Gaps(), now, ended);
  if (!beat.boot_id.empty() || beat.timestamp)
    REQUIRE(agent.replicas->restarts_total == once.replicas->restarts_total);
  if (!beat.run_id.empty()) REQUIRE(agent.work->FailedInARow() == once.work->FailedInARow());
  REQUIRE(agent.work->runs.size() <= kMaxRuns &&
          agent.replicas->processes.size() <= kMaxProcesses &&
          agent.replicas->instances.size() <= kMaxInstances);
  const std::string stored = Encode(agent);
  REQUIRE(Encode(Decode<Agent>(stored)) == stored);
}

}  // namespace

void Fuzz(std::string_view input) {
  Agent agent;
  agent.settings = std::make_shared<const Settings>();
  size_t items = 0;
  const absl::Status body = ReadPackets(input, [&](absl::StatusOr<Heartbeat>&& beat) {
    ++items;
    if (!beat.ok()) return CheckError(beat.status());
    CheckPacket(*beat);
    CheckAbsorbing(agent, *beat);
  });
  if (!body.ok()) {
    CheckError(body);
    REQUIRE(items == 0);
  }

  const absl::StatusOr<Heartbeat> alone = ReadPacket(input);
  if (alone.ok()) REQUIRE(body.ok() && items == 1);

  const absl::StatusOr<TimelineLine> line = ReadTimelineLine(input);
  if (!line.ok()) return CheckError(line.status());
  if (!line->action) REQUIRE(alone.ok() && alone->agent_id == line->beat.agent_id);
  if (line->action == Action::kSilence)
    REQUIRE(!line->match.empty() && line->silence.duration >= 0s);
}

}  // namespace heartwatch
