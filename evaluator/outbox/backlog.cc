#include "evaluator/outbox/backlog.h"

#include <algorithm>

#include "evaluator/base/invariant.h"

namespace heartwatch {
namespace {

using Entry = Backlog::Entry;

std::string ChainKey(const Notification& notification) {
  return IsControl(notification.notice) ? Backlog::ControlKey(notification.handle)
                                        : notification.event.agent;
}

bool KeepsOpen(const Entry& entry) {
  const Notice notice = entry.notification->notice;
  return !entry.over && (IsPage(notice) || notice == Notice::kRefresh);
}

bool IsEndedUnheard(const Entry& entry) {
  return entry.over && IsPage(entry.notification->notice) && !entry.notification->introduced;
}

}  // namespace

Backlog::Chain& Backlog::Push(Entry entry) {
  const auto found = chains_.try_emplace(ChainKey(*entry.notification)).first;
  Chain& chain = found->second;
  chain.key = found->first;
  ++pending_;
  if (IsEndedUnheard(entry)) ended_unheard_[entry.notification->incident] = &chain;
  const bool new_page = IsPage(entry.notification->notice);
  chain.entries.push_back(std::move(entry));
  if (chain.sending > 0 || (chain.turn != 0 && !KeepsOpen(chain.entries.back()))) return chain;
  Unqueue(chain);
  if (new_page) chain.retry_at = kAtOnce;
  PutBack(chain);
  return chain;
}

void Backlog::Close(const std::string& agent, int64_t incident) {
  const auto found = chains_.find(agent);
  if (found == chains_.end()) return;
  Chain& chain = found->second;
  for (Entry& entry : chain.entries) {
    if (entry.notification->incident != incident) continue;
    entry.over = true;
    if (IsEndedUnheard(entry)) ended_unheard_[incident] = &chain;
  }
  if (chain.sending > 0) return;
  Unqueue(chain);
  PutBack(chain);
}

const Backlog::Chain* Backlog::Front(Tier tier) const {
  const auto& queue = queues_[static_cast<size_t>(tier)];
  return queue.empty() ? nullptr : queue.begin()->second;
}

Backlog::Chain& Backlog::TakeOut(Tier tier) {
  Invariant(Waiting(tier) > 0, "a chain to be waiting");
  Chain& chain = *queues_[static_cast<size_t>(tier)].begin()->second;
  Unqueue(chain);
  return chain;
}

std::vector<Backlog::Chain*> Backlog::TakeOutMissedBehind(std::string_view cause, size_t most) {
  std::vector<Chain*> chains;
  for (const auto& [turn, chain] : queues_[static_cast<size_t>(Tier::kOpen)]) {
    if (chain->entries[0].notification->MissedBehind() == cause) chains.push_back(chain);
    if (chains.size() == most) break;
  }
  for (Chain* chain : chains) Unqueue(*chain);
  return chains;
}

void Backlog::Unqueue(Chain& chain) {
  queues_[static_cast<size_t>(chain.tier)].erase({chain.retry_at, std::exchange(chain.turn, 0)});
}

void Backlog::PutBack(Chain& chain) {
  chain.sending = 0;
  if (chain.entries.empty()) {
    chains_.erase(chains_.find(chain.key));
    return;
  }
  chain.tier = std::ranges::any_of(chain.entries, KeepsOpen) ? Tier::kOpen : Tier::kNews;
  if (IsControl(chain.entries[0].notification->notice)) chain.tier = Tier::kControl;
  chain.turn = ++last_turn_;
  queues_[static_cast<size_t>(chain.tier)][{chain.retry_at, chain.turn}] = &chain;
}

Backlog::Chain& Backlog::ChainOf(const Notification& notification) {
  return chains_.at(ChainKey(notification));
}

const Backlog::Chain* Backlog::Find(const std::string& agent) const {
  const auto found = chains_.find(agent);
  return found == chains_.end() ? nullptr : &found->second;
}

std::vector<NotificationPtr> Backlog::Queued() const {
  std::vector<NotificationPtr> queued;
  for (const auto& [key, chain] : chains_) {
    for (const Entry& entry : chain.entries) queued.push_back(entry.notification);
  }
  return queued;
}

void Backlog::Finish(const Entry& entry, Progress progress, int64_t attempts, std::string answer,
                     Time now) {
  --pending_;
  if (IsPage(entry.notification->notice)) ended_unheard_.erase(entry.notification->incident);
  changes_.push_back({entry.notification, progress, now, attempts, std::move(answer)});
}

void Backlog::Conclude(Chain& chain, const Outcome& outcome, Time now) {
  const bool delivered = outcome.result == Result::kDelivered;
  const NotificationPtr last = chain.entries[chain.sending - 1].notification;
  const auto sent = chain.entries.begin() + static_cast<ptrdiff_t>(chain.sending);
  for (auto entry = chain.entries.begin(); entry != sent; ++entry) {
    Finish(*entry, delivered ? Progress::kDelivered : Progress::kRefused, chain.attempts,
           outcome.answer, now);
  }
  chain.entries.erase(chain.entries.begin(), sent);
  for (Entry& entry : chain.entries) {
    if (!delivered || entry.notification->incident != last->incident ||
        entry.notification->introduced)
      continue;
    auto updated = std::make_shared<Notification>(*entry.notification);
    updated->introduced = true;
    updated->handle = outcome.handle;
    entry.notification = updated;
    changes_.push_back({updated, Progress::kQueued, std::nullopt, 0, ""});
  }
  chain.attempts = 0;
  chain.retry_at = kAtOnce;
  chain.failing_since.reset();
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
  if (std::erase_if(chain.entries, finish) > 0) DropOrphans(chain, now);
}

void Backlog::DropOrphans(Chain& chain, Time now) {
  if (chain.maybe_taken) return;
  int64_t paged = 0;
  std::erase_if(chain.entries, [&](const Entry& entry) {
    const Notification& notification = *entry.notification;
    if (IsPage(notification.notice)) paged = notification.incident;
    if (notification.introduced || notification.incident == paged) return false;
    Finish(entry, Progress::kDropped, 0, "its page was not delivered", now);
    return true;
  });
}

void Backlog::KeepEnded(size_t most, Time now) {
  while (ended_unheard_.size() > most) {
    const auto oldest = std::ranges::find_if(
        ended_unheard_, [](const auto& ended) { return ended.second->sending == 0; });
    if (oldest == ended_unheard_.end()) return;
    const int64_t incident = oldest->first;
    Chain& chain = *oldest->second;
    const size_t before = pending_;
    Unqueue(chain);
    Discard(chain, Progress::kDropped, "the queue was full", now,
            [&](const Entry& entry) { return entry.notification->incident == incident; });
    dropped_ += static_cast<int64_t>(before - pending_);
    PutBack(chain);
  }
}

}  // namespace heartwatch
