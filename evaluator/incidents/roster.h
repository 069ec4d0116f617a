#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <memory>
#include <vector>

#include "evaluator/base/timer_queue.h"
#include "evaluator/incidents/incident.h"

namespace heartwatch {

// The open incidents, their timers, and which of them the store has yet to get.
class Roster {
 public:
  explicit Roster(std::vector<IncidentRow> stored);

  Incident& Add(Incident incident);
  void Remove(Incident& incident);

  [[nodiscard]] const Incident* OfAgent(std::string_view agent) const;
  [[nodiscard]] const Incident* WithId(int64_t id) const;

  // The same, for changing it.
  Incident* Edit(int64_t id);
  Incident* Edit(std::string_view agent);

  [[nodiscard]] std::vector<int64_t> Ids() const;

  // Keeps the blame, and with it who is behind whom.
  void SetBlame(Incident& incident, Blame blame);

  void SetTimer(Incident& incident, Time at) { timers_.Set(incident.id(), incident.timer, at); }
  void Wake(int64_t id, Time now) { SetTimer(*by_id_.at(id), now); }

  // The incidents that put their silence down to `agent`, directly or through others.
  [[nodiscard]] std::vector<int64_t> Behind(const std::string& agent) const;
  void WakeBehind(const std::string& agent, Time now) {
    for (const int64_t id : Behind(agent)) Wake(id, now);
  }

  [[nodiscard]] Time NextTimer() const { return timers_.Next(); }
  [[nodiscard]] int64_t NextId() const { return timers_.NextKey(); }

  [[nodiscard]] bool HasChanges() const { return !changed_.empty(); }
  std::vector<IncidentRow> TakeChanges();

 private:
  Incident& Insert(Incident incident);

  absl::btree_map<int64_t, std::unique_ptr<Incident>> by_id_;
  StringMap<Incident*> by_agent_;
  StringMap<absl::btree_set<int64_t>> behind_;
  TimerQueue timers_;
  absl::btree_set<int64_t> changed_;
};

}  // namespace heartwatch
