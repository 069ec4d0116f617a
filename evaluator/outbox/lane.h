#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/outbox/backlog.h"

namespace heartwatch {

// Called for each page of an open incident just before it is sent. It returns true if something
// holds the page. The incident is then responsible for sending it again.
using Postpone = absl::FunctionRef<bool(const Notification&, bool maybe_taken)>;

// Decides when one receiver's next message may go, and what is in it.
//
// A notification is held until the store has it (`stored` is the last id that it has), but only
// briefly: with a failing disk, pages go out from memory.
class Lane {
 public:
  // The most agents handled in one call, which takes a few milliseconds.
  static constexpr size_t kAgentsAtOnce = 2000;

  // Takes effect at once, so that a corrected URL is tried without waiting out the back-off.
  void Configure(std::shared_ptr<const Receiver> receiver);

  // Queues the notification, and returns its packed form.
  PackedNotification Push(const Notification& notification, Time now);

  // Queues a notification from before a restart, which may have been sent already. Its time in the
  // queue counts against the receiver, or restarts would keep a dead one from being passed over.
  void Restore(const Notification& notification, Time queued_at, bool over, Time now);
  void Close(const std::string& agent, int64_t incident, Time now);

  [[nodiscard]] Time NextSend(int64_t stored) const;

  // The next message, unless it turns out to have no members. Only call it once NextSend has come.
  // Each agent uses up one of `budget`. If that runs out, the next call goes on with the message.
  std::optional<Delivery> Take(int64_t stored, Postpone postpone, size_t& budget, Time now);

  // Applies the outcome to about `most` of the members, starting at `from`. Returns where to go on.
  size_t Finish(const Delivery& delivery, const Outcome& outcome, size_t from, size_t most,
                Time now);

  [[nodiscard]] bool Holds(const std::string& agent) const {
    return backlog_.Find(agent) != nullptr;
  }
  [[nodiscard]] bool HoldsControl(const std::string& handle) const {
    return Holds(Backlog::ControlKey(handle));
  }
  [[nodiscard]] bool HoldsPage(const std::string& agent) const;

  // How often what is queued about the agent has been tried, and the receiver's last answer if so.
  [[nodiscard]] std::pair<int64_t, std::string> Attempts(const std::string& agent) const;

  // Since when attempts have been failing, either for everything or for this agent.
  [[nodiscard]] std::optional<Time> TryingSince(const std::string& agent) const;

  [[nodiscard]] const std::shared_ptr<const Receiver>& receiver() const { return receiver_; }
  void ForEachQueued(auto visit) const { backlog_.ForEachQueued(visit); }
  [[nodiscard]] size_t pending() const { return backlog_.pending(); }
  [[nodiscard]] int64_t dropped() const { return backlog_.dropped(); }
  [[nodiscard]] const std::string& last_answer() const { return last_answer_; }

  // Whether the latest attempt failed, even if that was before a restart.
  [[nodiscard]] bool failing() const { return failing_ || failed_before_; }
  void RecallFailure(const std::string& answer) {
    last_answer_ = answer;
    failed_before_ = true;
  }

  std::vector<NotificationRow> TakeChanges() { return backlog_.TakeChanges(); }

 private:
  using Tier = Backlog::Tier;
  using Chain = Backlog::Chain;

  // A message that is being put together. It counts as in flight.
  struct Draft {
    Delivery delivery;
    Tier first = Tier::kOpen;
    bool merges = false;
    bool only_fresh = false;
    size_t room = 0;  // How many more chains fit.
    std::vector<Chain*> chains{};
    size_t next = 0;  // The first of `chains` that is not yet in the delivery.
  };

  [[nodiscard]] Time ReadyAt(Tier tier, int64_t stored) const;
  [[nodiscard]] Time ConnectionAt(bool new_page) const;
  [[nodiscard]] Time PacedUntil(bool in_storm) const;
  [[nodiscard]] Time QuotaAllows(int64_t messages) const;
  [[nodiscard]] bool InStorm() const;
  [[nodiscard]] size_t ChainsPerMessage(Tier tier, Time now) const;
  [[nodiscard]] bool Is(Audience audience) const;
  void Bound(Time now);
  Draft BeginDraft(int64_t stored, Time now);
  bool TakeOutChains(Draft& draft);
  void DiscardUnwanted(Chain& chain, Postpone postpone, Time now);
  void AddToDraft(Draft& draft, Chain& chain, int64_t stored, Time now);
  void NoteLimits(const Outcome& outcome, Time now);
  void NoteAnswer(const Delivery& delivery, const Outcome& outcome, Time now);

  std::shared_ptr<const Receiver> receiver_;
  Backlog backlog_;
  std::optional<Draft> draft_;
  size_t in_flight_ = 0;
  Time last_taken_;

  Time not_before_;  // The end of a wait that the service asked for.
  // Paces each tier's retries, however many chains are due.
  std::array<Time, Backlog::kTiers.size()> retry_at_{};
  size_t most_merged_ = SIZE_MAX;
  std::optional<Time> trying_since_;
  std::string last_answer_;
  bool failing_ = false;
  // It failed before a restart. For display only, not for the back-off.
  bool failed_before_ = false;

  int64_t sent_in_burst_ = 0;
  // The burst's messages, by the party of their first member.
  std::map<Party, int64_t> tenants_in_burst_;
  Time last_sent_;
  Time quota_whole_at_;  // When the quota is full again, if nothing more is sent.
};

}  // namespace heartwatch
