#include <set>

#include "tests/simulation/judge.h"

namespace heartwatch::simulation {
namespace {

void Expect(bool holds, std::string_view check, const Message& message) {
  if (!holds) Require(false, check, "{}", message.Describe());
}

// Whether the agent has been well for so long at the end that all must have heard of it.
bool LongWell(const Record& record, const std::string& agent) {
  const Profile& profile = ProfileOf(agent);
  const Duration since = record.ended - std::clamp<Duration>(18 * profile.interval, 1h, 9h);
  return std::ranges::none_of(record.failures, [&](const Failure& failure) {
    return (failure.agent == agent || profile.Behind(*failure.profile)) &&
           failure.span.ended > since;
  });
}

// Only a message whose answer was lost may come again.
void CheckOrder(const Record& record) {
  std::map<std::pair<ReceiverId, std::string_view>, int64_t> last;
  for (const Message& message : record.messages) {
    if (message.says->notice == Notice::kCancel) continue;
    int64_t& id = last[{message.receiver, message.agent()}];
    Expect(message.says->id > id, "in-order", message);
    if (!message.unconfirmed) id = message.says->id;
  }
}

void CheckRecoveries(const Record& record) {
  using Thread = std::tuple<ReceiverId, std::string_view, int64_t>;
  std::set<Thread> paged;
  std::set<Thread> closed;
  std::map<Thread, const Message*> open;
  for (const Message& message : record.messages) {
    const Thread thread{message.receiver, message.agent(), message.says->incident};
    if (message.IsPage() && !message.refused) {
      Expect(!closed.contains(thread), "recovery-is-last", message);
      paged.insert(thread);
      if (!message.unconfirmed) open[thread] = &message;
    } else if (message.IsBriefing() && !message.refused) {
      paged.insert(thread);
    } else if (message.IsRecovery()) {
      // After a restart, nobody knows whether a queued page got through. Resolving it costs
      // nothing.
      const bool in_case = message.receiver == kDuty && record.away.Touch({0s, message.arrived});
      Expect(message.refused || in_case || paged.contains(thread), "page-before-recovery", message);
      open.erase(thread);
      if (!message.unconfirmed) closed.insert(thread);
    }
  }
  for (const auto& [thread, page] : open) {
    // Only machines are told of an archiving.
    const Profile& profile = ProfileOf(page->agent());
    const bool untold = (profile.role == Role::kPods ||
                         record.LastReturn(profile, record.ended) >= page->written) &&
                        !Contains(kMachines, page->receiver);
    Expect(untold || record.removed[page->receiver].Touch({page->written}) ||
               !LongWell(record, page->agent()),
           "recovery-delivered", *page);
  }
}

// An emergency stops ringing when all that it is about is over, or its one agent is acknowledged.
void CheckRinging(const Record& record) {
  const Spans hindered = record.away + record.troubled[kPhone];
  for (const Message& page : record.messages) {
    if (page.rings.empty() || page.unconfirmed || !page.IsPage()) continue;
    bool alone = true;
    bool over = true;
    Duration cancelled = kForever;
    for (const Message& other : record.messages) {
      if (other.rings == page.rings) alone &= other.agent() == page.agent();
      if (other.rings == page.rings) over &= LongWell(record, other.agent());
      if (other.says->notice == Notice::kCancel && other.says->handle == page.rings &&
          other.arrived >= page.arrived) {
        cancelled = std::min(cancelled, other.arrived);
      }
    }
    Expect(cancelled < kForever || !over, "ringing-stops", page);
    for (const Hush& hush : record.hushes) {
      if (!alone || hush.kind != Hush::Kind::kAcknowledgement || hush.agent != page.agent() ||
          hush.span.began <= page.answered)
        continue;
      Expect(cancelled <= hindered.AfterUnbroken(hush.span.began, kSlack), "ringing-stops", page);
    }
  }
}

// An acknowledgement covers what had been said by then, and is no concern of a tenant.
bool Acknowledges(const Record& record, const Hush& hush, const Message& page) {
  const Message* known = nullptr;
  for (const Message& old : record.messages) {
    if (!old.IsPage() || old.says->incident != page.says->incident) continue;
    if (old.written < hush.span.began && !old.unconfirmed) known = &old;
    if (old.written >= hush.span.began && old.written <= page.written && old.IsWorsening())
      return false;
  }
  return page.receiver != kAcme && known != nullptr && known->reason() == page.reason() &&
         known->says->flapping == page.says->flapping && known->says->cause == page.says->cause;
}

void CheckQuiet(const Record& record) {
  for (const Hush& hush : record.hushes) {
    for (const Message& page : record.messages) {
      if (!page.IsPage() || !hush.Names(page.agent()) || !hush.span.Covers(page.written) ||
          page.written == hush.span.began)
        continue;
      const bool asked =
          hush.kind == Hush::Kind::kAcknowledgement
              ? Acknowledges(record, hush, page)
              : hush.kind == Hush::Kind::kSilence || !record.wrong_clock.Touch(hush.span);
      Expect(!asked, "quiet-when-asked", page);
    }
  }
}

}  // namespace

void CheckPromises(const Record& record) {
  CheckOrder(record);
  CheckRecoveries(record);
  CheckRinging(record);
  CheckQuiet(record);
}

}  // namespace heartwatch::simulation
