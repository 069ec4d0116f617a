#include "evaluator/outbox/backlog.h"

#include <algorithm>

#include "evaluator/base/invariant.h"

namespace heartwatch {
namespace {

using Entry = Backlog::Entry;

constexpr size_t kMostDroppedAtOnce = 5000;

std::string ChainKey(const Notification& notification) {
  return IsControl(notification.notice) ? Backlog::ControlKey(notification.handle)
                                        : notification.event.agent;
}

bool KeepsOpen(const Entry& entry) {
  return !entry.over && (IsPage(entry.notice) || entry.notice == Notice::kRefresh);
}

bool IsEndedUnheard(const Entry& entry) {
  return entry.over && IsPage(entry.notice) && !entry.introduced;
}

// Erases the entries for which `goes` is true, asking in order. Returns whether there were any.
bool EraseEntries(Backlog::Chain& chain, absl::FunctionRef<bool(const Entry&)> goes) {
  const size_t before = chain.entries.size();
  // Clang 14 cannot compile the subrange that the form for ranges returns.
  chain.entries.erase(std::remove_if(chain.entries.begin(), chain.entries.end(), goes),
                      chain.entries.end());
  return chain.entries.size() < before;
}

}  // namespace

Backlog::Entry::Entry(const Notification& queued, Time at, bool is_over)
    : notification(queued),
      id(queued.id),
      incident(queued.incident),
      queued_at(at),
      notice(queued.notice),
      introduced(queued.introduced),
      grouped(!queued.Group().empty()),
      over(is_over) {}

Backlog::Chain& Backlog::Push(const Notification& notification, Time queued_at, bool over) {
  Chain& chain = chains_[ChainKey(notification)];
  const bool first = chain.entries.empty();
  if (notification.settings) chain.party = turns_.PartyOf(notification.settings->tenants);
  const Entry& entry = chain.entries.emplace_back(notification, queued_at, over);
  ++pending_;
  if (IsEndedUnheard(entry)) ended_unheard_[entry.incident] = &chain;
  if (!first && (chain.IsOut() || !KeepsOpen(entry))) return chain;
  Unqueue(chain);
  if (IsPage(entry.notice)) chain.retry_at = kAtOnce;
  PutBack(chain);
  return chain;
}

void Backlog::Close(const std::string& agent, int64_t incident) {
  Chain* chain = chains_.Find(agent);
  if (chain == nullptr) return;
  for (Entry& entry : chain->entries) {
    if (entry.incident != incident) continue;
    entry.over = true;
    if (IsEndedUnheard(entry)) ended_unheard_[incident] = chain;
  }
  if (chain->IsOut()) return;
  Unqueue(*chain);
  PutBack(*chain);
}

const Backlog::Chain* Backlog::Front(Tier tier) const {
  const auto& queue = queues_[static_cast<size_t>(tier)];
  return queue.empty() ? nullptr : queue.begin()->second;
}

Backlog::Chain& Backlog::TakeOut(Tier tier) {
  Invariant(Waiting(tier) > 0, "a chain to be waiting");
  auto& queue = queues_[static_cast<size_t>(tier)];
  Chain& chain = *queue.begin()->second;
  queue.erase(queue.begin());
  chain.turn = 0;
  return chain;
}

std::vector<Backlog::Chain*> Backlog::TakeOutGroup(std::string_view group, size_t most) {
  std::vector<Chain*> chains;
  for (const Tier tier : {Tier::kOpen, Tier::kNews}) {
    for (const auto& [turn, chain] : queues_[static_cast<size_t>(tier)]) {
      if (chains.size() == most) break;
      const Entry& entry = chain->entries[0];
      if (entry.grouped && !entry.over && entry.notification->Group() == group)
        chains.push_back(chain);
    }
  }
  for (Chain* chain : chains) Unqueue(*chain);
  return chains;
}

void Backlog::Unqueue(Chain& chain) {
  queues_[static_cast<size_t>(chain.tier)].erase({chain.retry_at, std::exchange(chain.turn, 0)});
}

int64_t Backlog::NextTurn(const Chain& chain) {
  if (chain.tier != Tier::kOpen || !chain.IsFresh()) return ++last_turn_;
  const Chain* front = Front(Tier::kOpen);
  return turns_.Next(chain.party, front != nullptr && front->IsFresh() ? front->turn : 0);
}

void Backlog::PutBack(Chain& chain) {
  chain.sending = 0;
  if (chain.entries.empty()) {
    chains_.Erase(chain);
    return;
  }
  chain.tier = std::ranges::any_of(chain.entries, KeepsOpen) ? Tier::kOpen : Tier::kNews;
  if (IsControl(chain.entries[0].notice)) chain.tier = Tier::kControl;
  chain.turn = NextTurn(chain);
  queues_[static_cast<size_t>(chain.tier)][{chain.retry_at, chain.turn}] = &chain;
}

Backlog::Chain& Backlog::ChainOf(const Notification& notification) {
  return Existing(chains_.Find(ChainKey(notification)), "the chain of what was sent");
}

const Backlog::Chain* Backlog::Find(const std::string& agent) const { return chains_.Find(agent); }

void Backlog::ForEachQueued(absl::FunctionRef<void(const Entry&)> visit) const {
  chains_.ForEach([&](const Chain& chain) { std::ranges::for_each(chain.entries, visit); });
}

void Backlog::Finish(const Entry& entry, Progress progress, int64_t attempts, std::string answer,
                     Time now) {
  --pending_;
  if (IsPage(entry.notice)) ended_unheard_.erase(entry.incident);
  changes_.push_back({entry.id, entry.notification, progress, now, attempts, std::move(answer)});
}

void Backlog::Conclude(Chain& chain, const Outcome& outcome, Time now) {
  const bool delivered = outcome.result == Result::kDelivered;
  const int64_t incident = chain.entries[chain.sending - 1].incident;
  const auto sent = chain.entries.begin() + static_cast<ptrdiff_t>(chain.sending);
  for (auto entry = chain.entries.begin(); entry != sent; ++entry) {
    Finish(*entry, delivered ? Progress::kDelivered : Progress::kRefused, chain.attempts,
           outcome.answer, now);
  }
  chain.entries.erase(chain.entries.begin(), sent);
  for (Entry& entry : chain.entries) {
    if (!delivered || entry.incident != incident || entry.introduced) continue;
    Notification updated = *entry.notification;
    updated.introduced = true;
    updated.handle = outcome.handle;
    entry = Entry(updated, entry.queued_at, entry.over);
    changes_.push_back({entry.id, entry.notification});
  }
  chain.attempts = 0;
  chain.retry_at = kAtOnce;
  chain.failing_since = kNever;
  chain.maybe_taken &= !delivered;
  if (!delivered) DropOrphans(chain, now);
}

void Backlog::Discard(Chain& chain, Progress progress, std::string_view why, Time now,
                      absl::FunctionRef<bool(const Entry&)> fits) {
  const auto finish = [&](const Entry& entry) {
    const bool goes = fits(entry);
    if (goes) Finish(entry, progress, 0, std::string(why), now);
    return goes;
  };
  if (EraseEntries(chain, finish)) DropOrphans(chain, now);
}

void Backlog::DropOrphans(Chain& chain, Time now) {
  if (chain.maybe_taken) return;
  int64_t paged = 0;
  EraseEntries(chain, [&](const Entry& entry) {
    if (IsPage(entry.notice)) paged = entry.incident;
    if (entry.introduced || entry.incident == paged) return false;
    Finish(entry, Progress::kDropped, 0, "its page was not delivered", now);
    return true;
  });
}

void Backlog::KeepEnded(size_t most, Time now) {
  for (size_t left = kMostDroppedAtOnce; left > 0 && ended_unheard_.size() > most; --left) {
    const auto oldest = std::ranges::find_if(
        ended_unheard_, [](const auto& ended) { return !ended.second->IsOut(); });
    if (oldest == ended_unheard_.end()) return;
    const int64_t incident = oldest->first;
    Chain& chain = *oldest->second;
    const size_t before = pending_;
    Unqueue(chain);
    Discard(chain, Progress::kDropped, "the queue was full", now,
            [&](const Entry& entry) { return entry.incident == incident; });
    dropped_ += static_cast<int64_t>(before - pending_);
    PutBack(chain);
  }
}

}  // namespace heartwatch
