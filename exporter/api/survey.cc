#include "exporter/api/survey.h"

#include "evaluator/incidents/outlook.h"
#include "exporter/api/call.h"

namespace heartwatch {
namespace {

constexpr size_t kAgentsPerMillisecond = 25;
constexpr Duration kOldestSurvey = 5s;

// More than any agent has. A survey spans several turns of the lock, so it could hold a ring.
constexpr int kLongestChain = 128;

void NoteIncident(Sighting& sighting, const Agent& agent, const Core& core, Time now) {
  const Incidents& incidents = core.incidents();
  const Incident& incident = Existing(incidents.OfAgent(agent.id), "an incident while down");
  const std::optional<Hold> hold = incidents.HoldOf(incident, now);
  const Incident* above = incidents.Above(incident);
  sighting.reason = *agent.holding.First();
  sighting.acknowledged = AcknowledgedOne(incident, incidents, now) != nullptr;
  sighting.silenced = hold && hold->Silences();
  sighting.incident = incident.id();
  sighting.incident_above = above != nullptr ? above->id() : 0;
}

void OrderAndLink(std::vector<Sighting>& down) {
  std::ranges::sort(down, std::greater(), &Sighting::incident);
  const auto above = [&](const Sighting& one) -> const Sighting* {
    if (one.incident_above == 0) return nullptr;
    const auto found =
        std::ranges::lower_bound(down, one.incident_above, std::greater(), &Sighting::incident);
    return found != down.end() && found->incident == one.incident_above ? &*found : nullptr;
  };
  for (Sighting& sighting : down) {
    const Sighting* next = above(sighting);
    for (int step = 0; next != nullptr && step < kLongestChain; ++step, next = above(*next)) {
      sighting.cause = next;
    }
    if (next != nullptr) sighting.cause = nullptr;
  }
}

std::shared_ptr<const Survey> TakeSurvey(const Call& call) {
  auto survey = std::make_shared<Survey>();
  // Growing a long list would hold the lock for long. Room that is never used costs no memory.
  const size_t most =
      call.backend.engine.With([](const Core& core, Time) { return core.fleet().size(); });
  survey->down.reserve(most);
  survey->others.reserve(most);
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    const Condition condition = ConditionOf(agent, now);
    const bool down = condition == Condition::kDown;
    Sighting& sighting = (down ? survey->down : survey->others).emplace_back();
    sighting.id = agent.id;
    sighting.settings = agent.settings;
    sighting.condition = condition;
    if (down) NoteIncident(sighting, agent, core, now);
    return true;
  });
  OrderAndLink(survey->down);
  return survey;
}

}  // namespace

Duration Survey::Lifetime() const {
  return std::min(Duration((down.size() + others.size()) / kAgentsPerMillisecond), kOldestSurvey);
}

std::shared_ptr<const Survey> Surveys::For(const Call& call) {
  const ConfigPtr config = call.backend.engine.config();
  const MutexLock lock(mutex_);
  const int64_t changes = changes_;
  const SteadyTime now = SteadyClock::now();
  std::erase_if(by_tenant_, [&](const auto& entry) {
    const Kept& kept = entry.second;
    return now >= kept.until || kept.changes != changes || kept.config != config;
  });
  Kept& kept = by_tenant_[call.caller.tenant];
  if (!kept.survey) {
    kept = {TakeSurvey(call), config, changes, now};
    kept.until += kept.survey->Lifetime();
  }
  return kept.survey;
}

}  // namespace heartwatch
