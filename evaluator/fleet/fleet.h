#pragma once

#include <absl/container/btree_set.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/base/invariant.h"
#include "evaluator/base/packed.h"
#include "evaluator/base/sharded_map.h"
#include "evaluator/base/timer_queue.h"
#include "evaluator/config/resolver.h"
#include "evaluator/fleet/archived_agents.h"
#include "evaluator/fleet/dependents.h"
#include "evaluator/fleet/directory.h"
#include "evaluator/fleet/logbook.h"
#include "evaluator/fleet/shares.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {

// Counts the store's transactions.
using Batch = int64_t;

struct AgentRow {
  Slot slot = 0;
  Packed<Agent> agent;  // None if the slot is free.
};

// What a routine heartbeat changes.
struct AgentTimes {
  Slot slot = 0;
  std::optional<Time> heard_at;
  std::optional<Time> last_success;
  Time progress_at;
};

enum class Among : uint8_t { kAll, kDownOrPaused };

// The agents' records and timers. A heartbeat costs the same whatever their number.
class Fleet {
 public:
  // The outcome of judging an agent.
  struct Judged {
    const Agent* agent;
    Reasons held_before;
    BadRuns bad_runs{};        // That it has ended or missed just now.
    bool by_settings = false;  // Nothing has happened to the agent but a change of its settings.

    [[nodiscard]] bool WentDown() const { return agent->IsDown() && !held_before.Any(); }
  };

  // The planned work in which the agent owes no run.
  using Plans = std::function<Spans(const Agent&)>;

  // No timer is set, and `plans` is not asked, until Configure.
  Fleet(const Clock& clock, const Gaps& gaps, const Calendars& calendars, Plans plans,
        const std::shared_ptr<const Config>& config, std::vector<AgentRow> rows);

  // It is only a part of the fleet: no declared agent is added, and it cannot seem cut off.
  void MarkPartial() { partial_ = true; }
  [[nodiscard]] bool partial() const { return partial_; }

  // Gives every agent its settings and adds the declared ones. What that changes is left to the
  // timers. Returns the ids that are declared no more.
  std::vector<std::string> Configure(const std::shared_ptr<const Config>& config, Time now);

  absl::Status Check(const std::string& id, const Declaration& declaration) {
    return resolver_.Check(id, declaration, dependents_.RoomBehind(id));
  }

  // Why its share has no room for the agent, or for this declaration of it.
  absl::Status Admit(const std::string& id, const Declaration& declaration);

  // The limits that have turned agents away, and still would.
  std::vector<std::string> LimitsReached() { return shares_.Trouble(resolver_.config()); }

  // Like Configure for one agent, which is added if need be.
  const Agent& Declare(const std::string& id, DeclarationPtr declaration, Time now);

  // After a change to a parent's parents, a calendar or the planned work, the agents are brought up
  // to date a few at a time, as there may be very many. Each step gives the agent whose
  // settings it has changed, if any.
  struct Refreshed {
    const Agent* agent = nullptr;
    bool has_new_ancestors = false;
  };
  void BeginRefresh() { slots_to_check_ = records_.size(); }
  [[nodiscard]] bool InRefresh() const { return slots_to_check_ > 0; }
  Refreshed RefreshNext(Time now);
  [[nodiscard]] std::vector<Resolver::Explanation> Explain(const Agent& agent) const {
    return resolver_.Explain(agent.id, *agent.settings, agent.job);
  }

  struct Reported : Judged {
    bool created;
    bool resumed;  // Nothing was expected of it before.
    bool was_late;
    bool degraded;         // It has just become so.
    bool drifted;          // Likewise.
    Batch must_store;      // The heartbeat is safe once this is stored.
    absl::Status slimmed;  // Why not all of it was kept.
  };

  // `batch` is the one that will take what changes now. Refuses a new agent if its share is full.
  absl::StatusOr<Reported> Report(const Heartbeat& beat, Batch batch, Time now);

  [[nodiscard]] Time NextTimer() const { return timers_.Next(); }
  [[nodiscard]] const Agent& NextToJudge() const;
  // Ends the pause of that agent if a run that began in it is overdue, and returns whether it did.
  bool ResumeNextIfItHangs(Time now);
  Judged FireTimer(Time now);

  // Marks heartwatch's own agent, which is added if need be, as cut off from so many, or as not.
  Judged SetCutOff(std::optional<int64_t> from_agents, Time now);

  // heartwatch has heard nobody for a while, though too briefly to be cut off.
  void NoteBriefCutOff(Time now);

  void Pause(const std::string& id, bool manual_resume, Time now);
  void Resume(const std::string& id, bool by_report, Time now);

  // Only lists the ping, if there is such an agent.
  void NoteIgnored(Heartbeat beat, Time now);

  // A slot is an agent's for as long as it is watched.
  [[nodiscard]] Slot SlotOfAgent(const Agent& agent) const { return by_id_.at(agent.id); }
  [[nodiscard]] const Agent* InSlot(size_t slot) const {
    return slot < records_.size() ? records_[slot].agent.get() : nullptr;
  }

  // The agent has been told to send its last finish again, and that has no id.
  void ExpectAgain(const std::string& id);

  // The agent, which is added if need be and is a job unless it has been heard. A report must
  // follow.
  absl::StatusOr<const Agent*> AddPusher(const std::string& id, Time now);

  // A `routine` change is stored only with the next that is not.
  Pushes& EditPushes(const Agent& agent, bool routine = false);
  void SetJob(const Agent& host, const std::string& job);

  // In place of Report, for a push that adds nothing to the last. It moves the agent's times alone.
  void NoteSignOfLife(const Heartbeat& beat, Batch batch, Time now);

  // Sets its timer again, after an edit. The second also gives it a whole period from now.
  void Retime(const Agent& agent, Time now) { Review(by_id_.at(agent.id), now); }
  void TimeAfresh(const Agent& agent, Time now) { TimeAfresh(by_id_.at(agent.id), now); }

  // Counts toward flapping.
  void NoteDown(const std::string& id, Time now);

  // Stops watching it.
  void Remove(const Agent& agent, Time now);

  // Destroys what is kept of an agent that is not watched.
  void Purge(const std::string& id);

  // See Core::NotRelaying and Core::AllowForOldCopy.
  void NoteRelayGap(Time began, Time ended) { relay_gaps_.Add(began, ended); }
  void ExcuseRuns(Time copied_at, Time led_until, Time now);

  // Takes what another core has heard of the agent, unless this one has heard it later. The agent
  // is added if need be.
  Judged TakeOver(const Agent& theirs, bool paged, Time now);

  // Works out jobs' slots and windows again, after a step.
  void FollowWallClock(Time now);

  [[nodiscard]] const Agent* Find(std::string_view id) const;
  [[nodiscard]] const Agent& Get(std::string_view id) const {
    return Existing(Find(id), "the agent to exist");
  }

  // The agent that a `match` means alone, because it is that agent's id, plain or escaped. To a
  // tenant, only its own agents exist.
  [[nodiscard]] const Agent* Named(const std::string& match, Reader reader) const;

  // Of those that `reader` may see.
  [[nodiscard]] int64_t DependentsOf(const std::string& id, Reader reader = {}) const;

  // What could keep the agent from being heard: its ancestors, nearest first, then heartwatch.
  [[nodiscard]] std::vector<const Agent*> PossibleCauses(const Agent& agent) const;
  [[nodiscard]] bool cut_off() const { return cut_off_from_.has_value(); }

  // The latest sign of life of any agent but heartwatch.
  [[nodiscard]] Time last_heard() const { return last_heard_; }

  [[nodiscard]] std::shared_ptr<const Settings> SettingsFor(const std::string& id);
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const Gaps& gaps() const { return gaps_; }
  [[nodiscard]] const Gaps& GapsOf(const Agent& agent) const;  // With those of followers.
  [[nodiscard]] const Logbook& logbook() const { return logbook_; }
  [[nodiscard]] Logbook& logbook() { return logbook_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] size_t size() const { return by_id_.size(); }

  // Visits the agents whose ids start with `prefix` and come after `after`, in order, while `visit`
  // returns true.
  template <class Visit>
  void Scan(std::string_view prefix, std::string_view after, Visit visit,
            Among among = Among::kAll) const {
    const auto& agents = among == Among::kAll ? in_order_ : down_or_paused_;
    auto entry = after < prefix ? agents.lower_bound(prefix) : agents.upper_bound(after);
    while (entry != agents.end() && entry->agent->id.starts_with(prefix) && visit(*entry->agent))
      ++entry;
  }

  // Visits all, in no order. It is quicker than Scan.
  void ForEach(absl::FunctionRef<void(const Agent&)> visit) const;

  [[nodiscard]] bool HasChanges() const { return !changed_.empty() || logbook_.HasChanges(); }
  void MarkAllChanged();
  [[nodiscard]] size_t changed() const { return changed_.size(); }
  std::vector<AgentRow> TakeChanges(Batch batch, size_t most);
  std::vector<AgentTimes> TakeTimes();

 private:
  // Whether any of an agent's reports to this core has come through a follower.
  enum class Route : uint8_t { kUnknown, kDirect, kRelayed };

  struct Record {
    std::unique_ptr<Agent> agent;
    Time timer = kNever;
    Batch must_store = 0;
    Batch taken_in = 0;
    int32_t footprint = 0;  // As its share has it.
    Route route = Route::kUnknown;
    bool changed = false;
    bool times_moved = false;
    bool refitted = false;  // Its timer is set for nothing but new settings.
  };

  // An agent as a key, in half the room that a view of its id would take.
  struct ById {
    const Agent* agent;

    operator std::string_view() const { return agent->id; }
  };

  Slot SlotFor(const std::string& id, Time now);  // Adds the agent if need be.
  Slot FreeSlot();
  void Forget(Slot slot);
  void ForgetExpired(Time now);
  void Index(Slot slot);
  void UseConfig(const std::shared_ptr<const Config>& config);
  void Redeclare(const std::string& id, const DeclarationPtr& declaration);
  void Resolve(Slot slot);
  void Refit(Slot slot, Time now);
  void RefitOrTimeAfresh(Slot slot, Time now);
  bool Replan(Slot slot, Time now);
  void TimeAfresh(Slot slot, Time now);

  // Into and out of the indexes that go by an agent's settings, which must not change in between.
  void Enlist(Slot slot);
  void Delist(Slot slot);

  void Weigh(Slot slot);
  void NoteState(const Agent& agent);
  void NoteSidePing(Slot slot, const Heartbeat& beat, Time now);
  void NoteHeard(const Agent& agent);
  void NoteOutage(Agent& cause, const Outage& outage);
  BadRuns NoteEnded(Slot slot, std::vector<EndedRun> runs);
  void Review(Slot slot, Time now);
  void NoteRoute(Slot slot, const Heartbeat& beat);
  void MakeJob(Slot slot);
  absl::Status AdmitNew(const std::string& id);
  [[nodiscard]] const Gaps& GapsOf(Slot slot) const;

  // Judges the agent, after `change` has been made to its record.
  Judged JudgeAfter(Slot slot, bool by_report, Time now,
                    absl::FunctionRef<void(std::vector<EndedRun>&)> change);
  void MarkChanged(Slot slot);
  void MarkTimesMoved(Slot slot, Batch batch);

  const Clock& clock_;
  const Gaps& gaps_;
  const Calendars& calendars_;
  Plans plans_;
  Gaps relay_gaps_ = gaps_;  // And those of followers, which are not stored.
  Resolver resolver_;

  std::vector<Record> records_;
  std::vector<Slot> free_;
  ShardedMap<ById, Slot> by_id_;
  absl::btree_set<ById, StringLess> in_order_;
  absl::btree_set<ById, StringLess> down_or_paused_;
  Directory directory_;
  ArchivedAgents archive_;
  TimerQueue timers_;
  Dependents dependents_;
  Shares shares_;
  size_t slots_to_check_ = 0;  // In a refresh, from `next_to_check_` down and round again.
  size_t next_to_check_ = 0;
  bool partial_ = false;
  Time last_heard_;
  std::optional<int64_t> cut_off_from_;  // So many agents.

  Logbook logbook_;
  std::vector<Slot> changed_;
  std::vector<Slot> times_moved_;
};

}  // namespace heartwatch
