#pragma once

#include <map>
#include <optional>
#include <vector>

#include "evaluator/core/changes.h"
#include "tests/simulation/model_agent.h"
#include "tests/simulation/model_incident.h"

namespace heartwatch::simulation {

// What heartwatch ought to know and to have done, by the manual. It shares only data types with the
// core, and throws a Violation when the core departs from it.
//
// It is a value: a copy goes with each batch, and a restart goes back to the last that was stored.
class Model {
 public:
  using AgentSet = std::bitset<kAgents>;

  Model(const Scenario& scenario, Time wall) : scenario_(scenario), clock_(wall), checked_(wall) {}

  // What goes in. The revision is the one that must be stored before the answer is 200.
  void ReadClock(Time wall) { clock_.Read(wall); }
  void Restart(const Changes& stored, Time wall);
  void Configure(const Scenario& scenario);
  int64_t Hear(const Heartbeat& beat);
  bool Acknowledge(size_t agent);  // These two return whether it should succeed.
  bool Archive(size_t agent);
  void AddSilence(int64_t id, AgentSet agents, Duration length);
  void RemoveSilence(int64_t id);
  void TimesFlushed();

  // What comes out. Step takes all that the core did up to now, its due timers included.
  void Step(const std::vector<Event>& events, int64_t last_notification);
  void CheckRequest(const Delivery& delivery) const;
  void Answered(const Delivery& delivery, Result result);

  // For when faults have stopped, and nothing is queued or under way.
  void CheckSettled(bool after_reload) const;

  [[nodiscard]] bool Silenced(size_t agent) const;
  [[nodiscard]] bool Acknowledged(size_t agent) const;
  [[nodiscard]] int64_t revision() const { return revision_; }

 private:
  struct Tracked {
    std::optional<ModelAgent> agent;
    bool declared = false;
    bool down = false;     // As its events say.
    bool leaving = false;  // It is to be archived in this step.
    int64_t revision = 0;
    std::vector<Time> downs;
    std::optional<size_t> incident;
  };
  struct Hush {
    int64_t id;
    AgentSet agents;
    Time until;
  };

  // One emergency rings for all the incidents of its digest.
  using Ringing = std::map<std::string, std::vector<size_t>>;

  [[nodiscard]] ModelAgent::Context ContextOf(size_t agent) const;
  [[nodiscard]] bool Pageable(size_t agent) const;
  [[nodiscard]] size_t IncidentOf(const Notification& message) const;
  void OnDown(size_t agent, int64_t id);
  void OnRecovered(size_t agent);
  void OnArchived(size_t agent);
  void Follow(Tracked& tracked, Duration listened);
  void Close(Tracked& tracked, ModelIncident::Ending ending);

  Scenario scenario_;
  ModelClock clock_;
  Time checked_;
  int64_t revision_ = 0;
  std::array<Tracked, kAgents> agents_;
  std::vector<Hush> silences_;
  std::vector<ModelIncident> incidents_;

  std::vector<AgentSet> pageable_at_{{}};  // When each notification was queued, by its id.
  std::array<std::array<int64_t, kAgents>, kReceivers> last_answered_{};
  ReceiverSet failing_;
  Ringing ringing_;
};

}  // namespace heartwatch::simulation
