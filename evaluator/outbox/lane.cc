#include "evaluator/outbox/lane.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr Duration kStoreWait = 1s;
constexpr Duration kFirstBackoff = 1s;
constexpr Duration kLongestBackoff = 1min;
constexpr Duration kLongestWait = 24h;
constexpr size_t kTicketsBeforeMerging = 20;
constexpr size_t kMachineConnections = 8;

// Taking a chain out of its queue is much quicker than adding it to a message.
constexpr size_t kMostTakenOutAtOnce = 2 * Lane::kAgentsAtOnce;

// A new page waits no longer than this for a request that hangs. A page that has waited longer, and
// whose incident has ended, is old news.
constexpr Duration kPromptly = 800ms;

// Limits on queued incidents that ended before the receiver heard of them.
constexpr size_t kMostEndedWhileFailing = 5'000;
constexpr size_t kMostEnded = 200'000;

// New tickets merge with each other, and so do updates to one ticket.
bool SameTicket(const Notification& left, const Notification& right) {
  return IsPage(left.notice) == IsPage(right.notice) && left.handle == right.handle;
}

Time SendableAt(const Backlog::Entry& entry, int64_t stored) {
  return entry.id <= stored ? kAtOnce : entry.queued_at + kStoreWait;
}

bool IsOldNews(const Backlog::Chain& chain, const Backlog::Entry& entry, Time now) {
  return entry.over && IsPage(entry.notice) &&
         (chain.attempts > 0 || now - entry.queued_at >= kPromptly);
}

Duration Backoff(int64_t attempts) {
  return std::min(kFirstBackoff * (1 << std::min<int64_t>(attempts - 1, 10)), kLongestBackoff);
}

}  // namespace

void Lane::Configure(std::shared_ptr<const Receiver> receiver) {
  if (!receiver || !receiver_ || *receiver != *receiver_) {
    not_before_ = Time();
    retry_at_ = {};
    failing_ = failed_before_ = false;
    last_answer_.clear();
    trying_since_.reset();
  }
  receiver_ = std::move(receiver);
}

bool Lane::Is(Audience audience) const { return receiver_ && receiver_->audience() == audience; }

PackedNotification Lane::Push(const Notification& notification, Time now) {
  const bool quiet =
      (pending() == 0 || failing_) && receiver_ && now >= last_sent_ + receiver_->digest_every;
  if (quiet) {
    sent_in_burst_ = 0;
    tenants_in_burst_.clear();
  }
  const Chain& chain = backlog_.Push(notification, now, notification.event.EndsIncident());
  return chain.entries.back().notification;
}

void Lane::Restore(const Notification& notification, Time queued_at, bool over, Time now) {
  Chain& chain = backlog_.Push(notification, now - kPromptly, over);
  chain.maybe_taken |= receiver_ && receiver_->can.acknowledges;
  if (chain.failing_since == kNever) chain.failing_since = queued_at;
}

void Lane::Close(const std::string& agent, int64_t incident, Time now) {
  backlog_.Close(agent, incident);
  if (in_flight_ == 0) Bound(now);
}

void Lane::Bound(Time now) {
  backlog_.KeepEnded(failing_ ? kMostEndedWhileFailing : kMostEnded, now);
}

// Whether the burst is used up, so that messages wait for a digest. One tenant's storm does not
// make another's new page wait.
bool Lane::InStorm() const {
  if (!Is(Audience::kPeople) || sent_in_burst_ < receiver_->burst) return false;
  const Chain* next = backlog_.Front(Tier::kOpen);
  return next == nullptr || !next->IsFresh() ||
         std::ranges::none_of(tenants_in_burst_, [&](const auto& sent) {
           return sent.first != next->party && sent_in_burst_ - sent.second < receiver_->burst &&
                  sent.second >= receiver_->burst;
         });
}

Time Lane::QuotaAllows(int64_t messages) const {
  const Quota& quota = receiver_->can.quota;
  if (quota.at_once == 0) return kAtOnce;
  return quota_whole_at_ - (quota.at_once - messages) * quota.then_every;
}

Time Lane::PacedUntil(bool in_storm) const {
  if (!receiver_) return kAtOnce;
  const Duration pace =
      std::max(receiver_->can.pace, in_storm ? receiver_->digest_every : Duration{});
  return std::max(
      pace > 0s ? std::max(last_sent_, in_flight_ > 0 ? last_taken_ : kAtOnce) + pace : kAtOnce,
      QuotaAllows(1));
}

Time Lane::ConnectionAt(bool new_page) const {
  const size_t connections = Is(Audience::kMachine) ? kMachineConnections : 1;
  // Connections are used in parallel only once the receiver is seen to be taking messages.
  if (in_flight_ < (!failing_ && sent_in_burst_ > 0 ? connections : 1)) return kAtOnce;
  return new_page && in_flight_ < 2 * connections ? last_taken_ + kPromptly : kNever;
}

// When the tier's first chain may be sent. Any success makes the retries due at once, but a tier
// still fails at most once a second.
Time Lane::ReadyAt(Tier tier, int64_t stored) const {
  const Chain* chain = backlog_.Front(tier);
  if (chain == nullptr) return kNever;
  const bool new_page = tier == Tier::kOpen && chain->IsFresh();
  Time ready = std::max(not_before_, ConnectionAt(new_page));
  if (failing_) ready = std::max(ready, chain->retry_at);
  if (!new_page && (failing_ || !chain->IsFresh())) {
    ready = std::max(ready, retry_at_[static_cast<size_t>(tier)]);
  }
  if (tier != Tier::kControl) ready = std::max(ready, PacedUntil(InStorm()));
  if (chain->entries[0].notice == Notice::kTest) ready = std::max(ready, PacedUntil(false));
  return std::max(ready, SendableAt(chain->entries[0], stored));
}

Time Lane::NextSend(int64_t stored) const {
  if (draft_) return kAtOnce;
  Time next = kNever;
  for (const Tier tier : Backlog::kTiers) next = std::min(next, ReadyAt(tier, stored));
  return next;
}

size_t Lane::ChainsPerMessage(Tier tier, Time now) const {
  if (tier == Tier::kControl) return 1;
  if (!receiver_) return kAgentsAtOnce;
  if (Is(Audience::kMachine)) return receiver_->can.batch;
  const size_t waiting = backlog_.Waiting(Tier::kOpen) + backlog_.Waiting(Tier::kNews);
  if (Is(Audience::kTickets)) return waiting > kTicketsBeforeMerging ? SIZE_MAX : 1;
  const Chain& next = *backlog_.Front(tier);
  const bool merge = InStorm() || now < QuotaAllows(2) ||
                     (failing_ && std::cmp_greater(waiting, receiver_->burst)) ||
                     (tier == Tier::kNews && IsOldNews(next, next.entries[0], now));
  return merge ? SIZE_MAX : 1;
}

// Takes off the chain what should not be sent after all.
void Lane::DiscardUnwanted(Chain& chain, Postpone postpone, Time now) {
  backlog_.Discard(chain, Progress::kPostponed,
                   "its incident is silenced, acknowledged or handed over", now,
                   [&](const Backlog::Entry& entry) {
                     return !entry.over && IsPage(entry.notice) &&
                            postpone(*entry.notification, chain.maybe_taken);
                   });
  if (!Is(Audience::kMachine) || receiver_->can.hears_every_agent) return;
  backlog_.Discard(chain, Progress::kDropped, "its incident was over by then", now,
                   [&](const Backlog::Entry& entry) { return IsOldNews(chain, entry, now); });
}

Lane::Draft Lane::BeginDraft(int64_t stored, Time now) {
  const Tier first = *std::ranges::find_if(Backlog::kTiers,
                                           [&](Tier tier) { return ReadyAt(tier, stored) <= now; });
  const Chain& front = *backlog_.Front(first);
  const size_t most = ChainsPerMessage(first, now);
  // Keep retries out of a new page's message, which they could spoil. In a storm they must be let
  // in, or they would never get a turn.
  Draft draft{.delivery = {"", receiver_, {}},
              .first = first,
              .merges = most > 1,
              .only_fresh = first == Tier::kOpen && front.IsFresh() && !InStorm() &&
                            (!receiver_ || now >= QuotaAllows(2)),
              .room = std::min(most, most_merged_)};
  const Backlog::Entry& entry = front.entries[0];
  if (most == 1 && entry.grouped && !entry.over && !Is(Audience::kMachine)) {
    draft.chains = backlog_.TakeOutGroup(std::string(entry.notification->Group()), most_merged_);
    draft.room = 0;
  }
  return draft;
}

// Moves chains from the backlog to the draft. Returns false if it needs another call to finish.
bool Lane::TakeOutChains(Draft& draft) {
  const size_t pause_at = draft.chains.size() + kMostTakenOutAtOnce;
  for (const Tier tier : {draft.first, Tier::kNews}) {
    for (; draft.room > 0 && backlog_.Waiting(tier) > 0 &&
           (!draft.only_fresh || backlog_.Front(tier)->IsFresh());
         --draft.room) {
      if (draft.chains.size() == pause_at) return false;
      draft.chains.push_back(&backlog_.TakeOut(tier));
    }
  }
  draft.room = 0;
  return true;
}

void Lane::AddToDraft(Draft& draft, Chain& chain, int64_t stored, Time now) {
  Delivery& delivery = draft.delivery;
  std::vector<PackedNotification>& members = delivery.members;
  // A reload may have changed the lane's receiver since the draft was begun.
  const Audience audience = delivery.receiver ? delivery.receiver->audience() : Audience::kMachine;
  for (const Backlog::Entry& entry : chain.entries) {
    const bool digest =
        audience == Audience::kPeople && (draft.merges || IsOldNews(chain, chain.entries[0], now));
    const bool fits =
        now >= SendableAt(entry, stored) && (members.empty() || audience != Audience::kTickets ||
                                             SameTicket(*members[0], *entry.notification));
    if (!fits || (chain.sending > 0 && !digest)) break;
    members.push_back(entry.notification);
    ++chain.sending;
  }
  delivery.urgency = std::max(delivery.urgency, UrgencyOf(std::span(members).last(chain.sending)));
  if (chain.sending == 0) backlog_.PutBack(chain);
}

std::optional<Delivery> Lane::Take(int64_t stored, Postpone postpone, size_t& budget, Time now) {
  if (!draft_) {
    draft_ = BeginDraft(stored, now);
    ++in_flight_;
  }
  Draft& draft = *draft_;
  if (!TakeOutChains(draft)) {
    budget = 0;
    return std::nullopt;
  }
  for (; draft.next < draft.chains.size(); --budget) {
    if (budget == 0) return std::nullopt;
    Chain& chain = *draft.chains[draft.next++];
    DiscardUnwanted(chain, postpone, now);
    AddToDraft(draft, chain, stored, now);
  }
  Delivery delivery = std::move(draft.delivery);
  draft_.reset();
  if (pending() == 0) trying_since_.reset();
  if (delivery.members.empty()) {
    --in_flight_;
    return std::nullopt;
  }
  last_taken_ = now;
  if (!trying_since_ && !IsProbe(delivery.first().notice)) trying_since_ = now;
  return delivery;
}

void Lane::NoteLimits(const Outcome& outcome, Time now) {
  not_before_ = std::max(not_before_, now + std::min(outcome.wait, kLongestWait));
  if (!receiver_ || (outcome.result != Result::kDelivered && !outcome.maybe_taken)) return;
  quota_whole_at_ = std::max(quota_whole_at_, now) + receiver_->can.quota.then_every;
}

void Lane::NoteAnswer(const Delivery& delivery, const Outcome& outcome, Time now) {
  last_answer_ = outcome.answer;
  failing_ = outcome.result != Result::kDelivered;
  failed_before_ = false;
  // One member can spoil a merged message, so each failure halves the next.
  if (!failing_) most_merged_ = SIZE_MAX;
  if (failing_ && delivery.members.size() > 1) most_merged_ = delivery.members.size() / 2;
  if (outcome.result != Result::kRetry && !IsControl(delivery.first().notice)) {
    ++sent_in_burst_;
    if (const Party party = backlog_.ChainOf(delivery.first()).party; party != kOperatorsParty)
      ++tenants_in_burst_[party];
    last_sent_ = now;
  }
}

size_t Lane::Finish(const Delivery& delivery, const Outcome& outcome, size_t from, size_t most,
                    Time now) {
  const bool probe = IsProbe(delivery.first().notice);
  // Polls of receipts have their own rate limits, apart from messages.
  if (from == 0 && delivery.first().notice != Notice::kFollow) NoteLimits(outcome, now);
  if (!probe && from == 0) NoteAnswer(delivery, outcome, now);
  size_t next = from;
  while (next < delivery.members.size()) {
    if (next - from >= most) return next;
    Chain& chain = backlog_.ChainOf(*delivery.members[next]);
    next += chain.sending;
    ++chain.attempts;
    if (outcome.result != Result::kRetry || probe) {
      backlog_.Conclude(chain, outcome, now);
    } else {
      chain.retry_at = now + Backoff(chain.attempts);
      chain.failing_since = std::min(chain.failing_since, now);
      chain.maybe_taken |= outcome.maybe_taken;
      retry_at_[static_cast<size_t>(chain.tier)] = now + kFirstBackoff;
    }
    backlog_.PutBack(chain);
  }
  --in_flight_;
  Bound(now);
  if (!failing_ || pending() == 0) trying_since_.reset();
  return next;
}

bool Lane::HoldsPage(const std::string& agent) const {
  const Chain* chain = backlog_.Find(agent);
  return chain != nullptr && std::ranges::any_of(chain->entries, [](const Backlog::Entry& entry) {
           return IsPage(entry.notice);
         });
}

std::pair<int64_t, std::string> Lane::Attempts(const std::string& agent) const {
  const Chain* chain = backlog_.Find(agent);
  const int64_t attempts = chain == nullptr ? 0 : chain->attempts;
  return {attempts, attempts > 0 ? last_answer_ : ""};
}

std::optional<Time> Lane::TryingSince(const std::string& agent) const {
  const Chain* chain = backlog_.Find(agent);
  if (chain == nullptr || chain->failing_since == kNever) return trying_since_;
  return std::min(chain->failing_since, trying_since_.value_or(kNever));
}

}  // namespace heartwatch
