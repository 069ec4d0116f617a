#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "evaluator/core/changes.h"
#include "evaluator/core/derived_keys.h"
#include "evaluator/core/handover.h"
#include "evaluator/fleet/journal.h"
#include "evaluator/incidents/incidents.h"
#include "evaluator/push/groups.h"

namespace heartwatch {

// Every decision that heartwatch makes. It owns no clock, thread, socket or file, so the same
// inputs always give the same outputs: `serve`, `simulate` and the fault simulation all drive it.
//
// A driver passes in reports, commands and the time; fires the timers when NextTimer comes; sends
// what TakeDeliveries gives it; and stores what TakeChanges gives it. Not thread-safe.
// A pointer to an incident lasts until the next Observe, FireTimers, FinishDelivery or TakeChanges.
class Core {
 public:
  // A driver that uses Observe must call it at least this often.
  static constexpr Duration kTick = 500ms;

  // Called as things happen. They must be quick, and must not call back into the core.
  struct Listeners {
    std::function<void(const Event&)> on_event;
    std::function<void(const Agent&, std::string_view remark)> on_remark;
    std::function<void(Duration lag)> on_detection;
  };

  // No timer fires in here, so that spools can be read first.
  Core(std::shared_ptr<const Config> config, Changes stored, Time wall, Listeners listeners = {});
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  void Reconfigure(std::shared_ptr<const Config> config, Time now);

  // Takes a reading of both clocks, and gives the `now` for the other methods. `uptime` is the
  // steady time since the core was made. A jump in it is a gap.
  Time Observe(Duration uptime, Time wall);
  void NotListening(Time began, Time ended);

  // A follower lost reports. That is a gap for all but the agents that only report here.
  void NotRelaying(Time began, Time ended) { fleet_.NoteRelayGap(began, ended); }

  // For a core made from a copy of the store, when a leader went on from memory until `led_until`.
  // No job owes a run that only that leader could have heard.
  void AllowForOldCopy(Time led_until, Time now) { fleet_.ExcuseRuns(stored_at_, led_until, now); }

  // The last calls to a core that cannot store: what the leader should be told, and all that a
  // store would load.
  std::vector<Handover> HandOver();
  Changes TakeSnapshot(Time now);

  // Whoever was paged by the other core is not paged again, and gets one recovery.
  void TakeOver(const Handover& handover, Time now);

  struct Receipt {
    bool created = false;
    Batch must_store = 0;      // The heartbeat may be acknowledged once this is stored.
    absl::Status complaint{};  // Why a part of it was refused. The rest was taken.
  };
  absl::StatusOr<Receipt> Report(const Heartbeat& beat, Time now);

  // A push that is refused is a report too, and its receipt has the refusal as its complaint.
  absl::StatusOr<Receipt> Push(const push::Push& push, Time now);

  // With `unwatch`, the group's job is taken to have ended.
  void DeleteGroup(const push::GroupName& name, bool unwatch, const std::string& by, Time now);

  // Takes a group with its times, unless one with a later push is here. Nothing is expected of it.
  absl::StatusOr<bool> ImportGroup(push::Group group);

  // For a ping that is answered, and only listed.
  void NoteIgnored(const Heartbeat& beat, Time now) { fleet_.NoteIgnored(beat, now); }

  // As any agent's report does.
  void EndCutOff(Time now) { incidents_.EndCutOff(now); }

  // For a finish with no id, which was taken but answered with a request to try again.
  void ExpectAgain(const std::string& id) { fleet_.ExpectAgain(id); }

  // `how` and `by` go into the event. Acknowledging twice changes nothing.
  absl::Status Acknowledge(const std::string& id, std::string how, std::string by, Time now);
  // Takes the acknowledgement back. With none, it changes nothing.
  absl::Status Unacknowledge(const std::string& id, std::string how, std::string by, Time now);
  absl::Status Pause(const std::string& id, bool manual_resume, std::string by, Time now);
  absl::Status Resume(const std::string& id, std::string by, Time now);
  absl::Status Archive(const std::string& id, Time now, std::string by = "");
  // Archives the agent if it is still watched, and destroys its runs and outputs.
  absl::Status Purge(const std::string& id, Time now, std::string by = "");

  // `length` counts from its start, or from now if it has none. Gives its id.
  absl::StatusOr<int64_t> AddSilence(Silence silence, Duration length, Time now);
  absl::Status RemoveSilence(int64_t id, Time now);

  absl::StatusOr<Cover> AddCover(Cover cover, Time now);
  absl::Status RemoveCover(const std::string& rotation, int64_t id, Time now);
  // What has come of reading a calendar's file or URL. Returns whether that is news.
  bool TakeFeed(const std::string& name, const absl::StatusOr<CalendarPtr>& read, Time now);

  // Replaces the agent's declaration. The same one again changes nothing.
  absl::Status Declare(const std::string& id, Declaration declaration, std::string by, Time now,
                       std::string_view how = "through the API");

  // Those that it has, or would have if it reported.
  [[nodiscard]] std::shared_ptr<const Settings> SettingsOf(const std::string& id);

  // A declaration's key outlasts an entry in the file, unless that has a key too. An agent that
  // has neither has a derived one.
  [[nodiscard]] const Agent* AgentWithKey(std::string_view key) const;
  [[nodiscard]] std::string KeyOf(const Agent& agent) const;
  [[nodiscard]] const DerivedKeys& derived_keys() const { return derived_keys_; }

  [[nodiscard]] bool IsAcknowledged(const Agent& agent, Time now) const;
  [[nodiscard]] bool IsSilenced(const Agent& agent, Time now) const {
    return silences_.Cover(agent, now).has_value();
  }

  // What holds the pages of an agent that is down, and until when.
  [[nodiscard]] std::optional<Hold> HoldOf(const Agent& agent, Time now) const {
    if (!agent.IsDown()) return std::nullopt;
    return incidents_.HoldOf(Existing(incidents_.OfAgent(agent.id), "an incident while down"), now);
  }

  [[nodiscard]] Time NextTimer() const;

  // Fires up to `most` of the timers that are due, earliest first.
  void FireTimers(Time now, size_t most = SIZE_MAX);

  [[nodiscard]] Time NextDelivery() const { return outbox_.NextSend(); }
  std::vector<Delivery> TakeDeliveries(Time now);

  // Settles about `most` of its members, starting at `from`, and returns where to go on. Nothing
  // may be taken until all are settled.
  size_t FinishDelivery(const Delivery& delivery, const Outcome& outcome, Time now, size_t from = 0,
                        size_t most = SIZE_MAX);

  // What is wrong, if there is a page that nobody will take. That is heartwatch's own failure.
  [[nodiscard]] std::optional<std::string> PagingTrouble() const;

  // What else the operator must mend: a dead receiver, a limit that turns agents away, or a feed.
  std::optional<std::string> LesserTrouble(Time now);

  [[nodiscard]] bool HasCommand() const { return incidents_.HasCommand(); }
  std::optional<Command> TakeCommand(Time now) { return incidents_.TakeCommand(now); }
  void FinishCommand(const Command& command, const CommandResult& result, Time now) {
    incidents_.FinishCommand(command, result, now);
  }

  // Notes which version of a packet file has been read. It is stored with that file's heartbeat.
  void MarkSpoolFile(const std::string& path, std::string stamp);

  // Whether anything should be stored now, rather than within the second.
  [[nodiscard]] bool HasUrgentChanges() const;

  // One consistent batch. The driver keeps writing it until that succeeds, then calls Stored.
  Changes TakeChanges(Time now, bool with_times = true);
  void Stored(const Changes& changes);

  // If TakeChanges would have more than `most` rows of some kind, takes so many ahead of it. A part
  // is not consistent by itself, so it is stored only through JoinParts.
  std::optional<Changes> TakePart(size_t most);

  // The next batch has all that a store would load, for one that has lost some of it.
  void MarkAllChanged();

  // The batch after which everything so far is stored, apart from routine heartbeats.
  [[nodiscard]] Batch LatestBatch() const { return HasUrgentChanges() ? batch_ : batch_ - 1; }

  [[nodiscard]] const std::shared_ptr<const Config>& config() const { return config_; }
  [[nodiscard]] const Fleet& fleet() const { return fleet_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  [[nodiscard]] const Incidents& incidents() const { return incidents_; }
  [[nodiscard]] const Silences& silences() const { return silences_; }
  [[nodiscard]] const Rotas& rotas() const { return rotas_; }
  [[nodiscard]] AuditLog& audit() { return audit_; }
  [[nodiscard]] const Outbox& outbox() const { return outbox_; }
  [[nodiscard]] const push::Groups& groups() const { return groups_; }

 private:
  // The agents that a push reports to. There is at least one.
  struct Pushers {
    const Agent* own = nullptr;
    const Agent* job = nullptr;
  };

  struct Pushed {
    const push::Push& push;
    const push::Group& group;  // As the push has left it.
    const absl::Status& refusal;
    Duration silence;  // Since the group's last push.
  };

  Time ExpiryOf(const push::Group& group);
  [[nodiscard]] std::string JobAgentOf(const push::GroupName& name) const;
  bool DeservesAgent(const push::Group& group, const Agent& job, Time now);
  absl::StatusOr<Pushers> PushersOf(const push::Group& group, Time now);
  // Returns whether the agent has gone down, recovered or met a slot.
  bool ReportPush(const Pushed& pushed, const Pushers& pushers, Time now);
  bool DescribeRun(const Pushed& pushed, const Agent& agent, Heartbeat& beat, Time now);
  bool TakePush(const Pushed& pushed, const Agent& agent, const Heartbeat& beat, Time now);
  void HandToJob(const Agent& job, Time now);
  void RetireReplaced(const Agent& job, const Agent& newcomer, Time now);
  bool ExcuseHost(const Agent& host, Time now);
  void UnwatchGroup(const push::GroupName& name, std::optional<Time> heard_at,
                    const std::string& by, Time now);
  void Unwatch(const Agent& agent, const std::string& by, Time now);

  absl::StatusOr<Receipt> Take(const Heartbeat& beat, Time now);
  absl::Status DeclareItself(const Heartbeat& beat, Time now);
  void RemarkOnDeclarations() const;
  void DoChore(Time now);
  void ArchiveIfDue(const Agent* agent, Time now);
  void Dismiss(const Agent& agent, bool unknown, Time now);
  void Retire(const Agent& agent, std::string why, Time now, std::string by = "");

  std::shared_ptr<const Config> config_;
  Listeners listeners_;
  Clock clock_;
  Batch batch_ = 1;
  Gaps gaps_;
  bool gaps_changed_ = false;
  std::map<std::string, std::string> spool_changes_;

  // As of the last batch to be stored, and the recoveries since, with their events.
  Time stored_at_;
  int64_t stored_notification_;
  absl::flat_hash_map<std::string, int64_t> unstored_recoveries_;

  Journal journal_;
  AuditLog audit_;
  Calendars calendars_;
  Rotas rotas_;
  Fleet fleet_;
  DerivedKeys derived_keys_;
  Silences silences_;
  Outbox outbox_;
  ReceiverTests tests_;
  Incidents incidents_;
  push::Groups groups_;
};

}  // namespace heartwatch
