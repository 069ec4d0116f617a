#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <deque>
#include <memory>
#include <vector>

#include "evaluator/base/name_index.h"
#include "evaluator/base/timer_queue.h"
#include "evaluator/incidents/incident.h"

namespace heartwatch {

// The open incidents, their timers, and which of them the store has yet to get.
//
// An incident is packed until it is asked for. A pointer to it then lasts until PackIdle, or until
// the end of the Visit that unpacked it.
class IncidentTable {
 public:
  // A scope that packs again, at its end, the incidents unpacked within it. Earlier pointers stay
  // valid. A loop that may cover the fleet needs one for each round.
  class Visit {
   public:
    explicit Visit(const IncidentTable& table) : table_(table), kept_(table.unpacked_.size()) {}
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { table_.PackAllBut(kept_); }

   private:
    const IncidentTable& table_;
    size_t kept_;
  };

  explicit IncidentTable(std::vector<IncidentRow> stored);

  Incident& Add(Incident incident);
  void Remove(Incident& incident);

  [[nodiscard]] const Incident* OfAgent(std::string_view agent) const;
  [[nodiscard]] const Incident* WithId(int64_t id) const;

  // The newest incident that is older than `id`.
  [[nodiscard]] const Incident* Before(int64_t id) const;

  // Like WithId and OfAgent, but marks the incident as changed.
  Incident* Edit(int64_t id);
  Incident* Edit(std::string_view agent);

  // Call only when nobody holds a pointer to an incident.
  void PackIdle();

  [[nodiscard]] std::vector<int64_t> Ids() const;
  [[nodiscard]] bool IsOpen(int64_t id) const { return by_id_.contains(id); }
  [[nodiscard]] const std::string& AgentOf(int64_t id) const { return by_id_.at(id)->agent; }

  // Sets the blame, and updates the index of who is behind whom.
  void SetBlame(Incident& incident, Blame blame);

  void SetTimer(const Incident& incident, Time at) { Wake(incident.id(), at); }
  void Wake(int64_t id, Time now) { timers_.Set(id, by_id_.at(id)->timer, now); }
  [[nodiscard]] Time TimerOf(const Incident& incident) const {
    return by_id_.at(incident.id())->timer;
  }

  // The incidents that blame `agent`, directly or through others: nearest first, up to `most`.
  [[nodiscard]] std::vector<int64_t> Behind(const std::string& agent, size_t most) const;

  // Makes the timers of the incidents behind `agent` due. If there are very many, WakeMore does it
  // in batches, and must return false before NextId is used.
  void WakeBehind(const std::string& agent, Time now);
  bool WakeMore();

  [[nodiscard]] Time NextTimer() const {
    return std::min(timers_.Next(), to_wake_.empty() ? kNever : to_wake_.front().at);
  }
  [[nodiscard]] int64_t NextId() const { return timers_.NextKey(); }

  [[nodiscard]] size_t changed() const { return changed_.size(); }
  void MarkAllChanged();
  std::vector<IncidentRow> TakeChanges(size_t most);

 private:
  struct Entry {
    std::string agent;
    int64_t id = 0;
    Time timer = kNever;
    Packed<Incident> packed;  // Empty after an edit, until it is packed again.
    std::unique_ptr<Incident> unpacked;

    const Packed<Incident>& Pack() { return packed ? packed : packed = *unpacked; }
  };
  struct Waking {
    Time at;
    std::string cause;
    int64_t after = 0;  // The last incident behind it that has been woken.
    size_t depth = 0;   // How many causes lie between `cause` and the agent first woken.
  };

  Entry& Insert(const Incident& incident);
  [[nodiscard]] Entry* Find(int64_t id) const;
  Incident* Unpack(Entry* entry) const;
  Incident* Edit(Entry* entry);
  void PackAllBut(size_t kept) const;

  NameIndex<Entry, &Entry::agent> by_agent_;
  absl::btree_map<int64_t, Entry*> by_id_;
  mutable std::vector<int64_t> unpacked_;  // In the order in which they were asked for.
  StringMap<absl::btree_map<int64_t, const Entry*>> behind_;
  TimerQueue timers_;
  std::deque<Waking> to_wake_;
  absl::btree_set<int64_t> changed_;
};

}  // namespace heartwatch
