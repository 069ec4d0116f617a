#include "tests/simulation/model.h"

#include "tests/simulation/world.h"

namespace heartwatch::simulation {

ModelAgent::Context Model::ContextOf(size_t agent) const {
  return {clock_, scenario_.RulesOf(agent), scenario_.startup_grace};
}

void Model::Restart(const Changes& stored, Time wall) {
  for (const AgentRow& row : stored.agents) {
    std::optional<ModelAgent>& agent = agents_[IndexOf(kAgentIds, row.agent->id)].agent;
    Require(agent.has_value(), "nothing-lost", "{} is back from the archive", row.agent->id);
    std::optional<Time> heard = row.agent->heard_at;
    if (heard) heard = clock_.FromWall(*heard);
    Require(agent->heard_for_good <= heard && heard <= agent->heard, "nothing-lost",
            "the store has the wrong last heartbeat of {}", row.agent->id);
    if (std::exchange(agent->heard, heard) == heard) continue;
    agent->last_success = row.agent->last_success;
    agent->progressed = clock_.FromWall(row.agent->progress_at);
  }
  if (stored.bookmark.listening_at) clock_.Restart(wall);
}

void Model::Configure(const Scenario& scenario) {
  scenario_ = scenario;
  for (size_t agent = 0; agent < kAgents; ++agent) {
    Tracked& tracked = agents_[agent];
    const bool declared = scenario.RulesOf(agent).declared;
    if (declared && !tracked.agent) tracked.agent.emplace(clock_.now());
    tracked.leaving = std::exchange(tracked.declared, declared) && !declared;
  }
  for (ModelIncident& incident : incidents_) {
    incident.excused |= scenario.Absent();
    incident.unheard_for = 0s;
  }
}

int64_t Model::Hear(const Heartbeat& beat) {
  const size_t agent = IndexOf(kAgentIds, beat.agent_id);
  Tracked& tracked = agents_[agent];
  if (!tracked.agent) tracked.agent.emplace(clock_.now());
  if (tracked.agent->Hear(beat, ContextOf(agent))) tracked.revision = ++revision_;
  return tracked.revision;
}

bool Model::Acknowledge(size_t agent) {
  if (!agents_[agent].incident) return false;
  if (Acknowledged(agent)) return true;
  ModelIncident& incident = incidents_[*agents_[agent].incident];
  incident.acknowledged_until = clock_.now() + kAckTimeout;
  ++incident.prompts;
  ++revision_;
  return true;
}

bool Model::Archive(size_t agent) {
  Tracked& tracked = agents_[agent];
  tracked.leaving = tracked.agent && !tracked.declared;
  if (tracked.leaving) ++revision_;
  return tracked.leaving;
}

void Model::AddSilence(int64_t id, AgentSet agents, Duration length) {
  silences_.push_back({id, agents, clock_.now() + length});
  ++revision_;
}

void Model::RemoveSilence(int64_t id) {
  std::erase_if(silences_, [&](const Hush& silence) { return silence.id == id; });
  ++revision_;
}

void Model::TimesFlushed() {
  for (Tracked& tracked : agents_) {
    if (tracked.agent) tracked.agent->heard_for_good = tracked.agent->heard;
  }
}

bool Model::Silenced(size_t agent) const {
  const Duration into_window = (clock_.ToWall(clock_.now()) - Time() - kMaintenanceOpens) % 1h;
  return (agent == kPod && into_window < kMaintenanceLasts) ||
         std::ranges::any_of(silences_, [&](const Hush& silence) {
           return silence.agents[agent] && clock_.now() < silence.until;
         });
}

bool Model::Acknowledged(size_t agent) const {
  const std::optional<size_t> incident = agents_[agent].incident;
  return incident && clock_.now() < incidents_[*incident].acknowledged_until;
}

bool Model::Pageable(size_t agent) const { return agents_[agent].down && !Silenced(agent); }

void Model::Step(const std::vector<Event>& events, int64_t last_notification) {
  AgentSet pageable;
  for (size_t agent = 0; agent < kAgents; ++agent) {
    if (agents_[agent].agent) agents_[agent].agent->Judge(ContextOf(agent));
  }
  for (const Event& event : events) {
    const size_t agent = IndexOf(kAgentIds, event.agent);
    Require(agents_[agent].agent.has_value(), "events-alternate", "{} is unknown", event.agent);
    if (event.type == EventType::kDown) OnDown(agent, event.id);
    if (event.type == EventType::kRecovered) OnRecovered(agent);
    if (event.type != EventType::kArchived) continue;
    pageable[agent] = Pageable(agent);  // Its last step may have fired just before.
    OnArchived(agent);
  }
  const Duration listened = clock_.ListenedSince(std::exchange(checked_, clock_.now()));
  for (size_t agent = 0; agent < kAgents; ++agent) {
    Tracked& tracked = agents_[agent];
    if (!tracked.agent) continue;
    const std::string_view id = kAgentIds[agent];
    Require(!tracked.leaving, "archived-when-due", "{} was not archived", id);
    Require(tracked.down || !tracked.agent->MustBeDown(), "failure-noticed", "{} is down", id);
    Require(!tracked.down || tracked.agent->MayBeDown(), "recovery-noticed", "{} is up", id);
    if (!tracked.incident) continue;
    Follow(tracked, listened);
    pageable[agent] = Pageable(agent) && !Acknowledged(agent);
  }
  pageable_at_.resize(static_cast<size_t>(last_notification) + 1, pageable);
}

void Model::OnDown(size_t agent, int64_t id) {
  Tracked& tracked = agents_[agent];
  const Time now = clock_.now();
  Require(!tracked.down, "events-alternate", "{} went down twice", kAgentIds[agent]);
  Require(tracked.agent->MayBeDown(), "no-false-alarm", "{} is healthy", kAgentIds[agent]);
  tracked.down = true;
  tracked.downs.push_back(now);
  if (!tracked.incident) {
    tracked.incident = incidents_.size();
    ModelIncident& incident = incidents_.emplace_back();
    incident.id = id;
    incident.agent = agent;
    incident.ladder = scenario_.ladder;
    incident.opened_at = now;
    incident.flapping = tracked.downs.size() >= 3 && now - tracked.downs.end()[-3] < 1h;
    incident.prompts = incident.flapping ? 1 : 0;
    incident.excused = scenario_.Absent();
    incident.troubled = failing_.any();
  }
  incidents_[*tracked.incident].changed_at = now;
}

void Model::OnRecovered(size_t agent) {
  Tracked& tracked = agents_[agent];
  Require(tracked.down, "events-alternate", "{} recovered while up", kAgentIds[agent]);
  Require(!tracked.agent->MustBeDown(), "no-false-recovery", "{} is down", kAgentIds[agent]);
  tracked.down = false;
  incidents_[*tracked.incident].changed_at = clock_.now();
}

void Model::OnArchived(size_t agent) {
  Tracked& tracked = agents_[agent];
  if (!tracked.leaving) {
    Require(scenario_.RulesOf(agent).archives && tracked.down &&
                clock_.now() - tracked.agent->SilentSince() >= kArchiveAfter,
            "archived-when-due", "{} was archived too soon", kAgentIds[agent]);
    incidents_[*tracked.incident].owed |= incidents_[*tracked.incident].Named();
  }
  if (tracked.incident) Close(tracked, ModelIncident::Ending::kArchived);
  tracked = {};
}

void Model::Follow(Tracked& tracked, Duration listened) {
  ModelIncident& incident = incidents_[*tracked.incident];
  if (clock_.now() - incident.changed_at >= 15min) incident.flapping = false;
  if (!tracked.down && !incident.flapping) {
    Close(tracked, ModelIncident::Ending::kRecovered);
    return;
  }
  const bool pageable = Pageable(incident.agent) && !Acknowledged(incident.agent);
  const bool throughout = std::exchange(incident.pageable, pageable);
  if (pageable) incident.Escalate(throughout ? listened : 0s);
}

void Model::Close(Tracked& tracked, ModelIncident::Ending ending) {
  ModelIncident& incident = incidents_[*std::exchange(tracked.incident, std::nullopt)];
  incident.ending = ending;
  incident.pageable = false;
}

}  // namespace heartwatch::simulation
