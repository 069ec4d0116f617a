#include "evaluator/incidents/recipient.h"

#include <algorithm>
#include <utility>

namespace heartwatch {
namespace {

constexpr Duration kFirstResend = 5s;
constexpr Duration kSlowestResend = 10min;

void NoteSent(Recipient& recipient, const PageUpdate& page, Time now) {
  const bool had_one = recipient.IsTold() || recipient.state == page.state;
  recipient.urgency = had_one ? std::max(recipient.urgency, page.urgency) : page.urgency;
  recipient.paged_at = now;
  if (recipient.owed && recipient.owed->urgency <= page.urgency) recipient.owed.reset();
}

// Two owed pages merge into one, with the higher urgency. It is a reminder only if both are.
void Owe(Recipient& recipient, const PageUpdate& page, Time at) {
  const OwedPage before = recipient.owed.value_or(OwedPage{at, page.urgency, page.reminder});
  recipient.owed = {at, std::max(before.urgency, page.urgency), before.reminder && page.reminder};
}

}  // namespace

void Transition(Recipient& recipient, const PageUpdate& update, Time now) {
  switch (update.state) {
    case PageState::kUnsent:
    case PageState::kAwaitingLogs:
      break;
    case PageState::kToldOfAnother:
    case PageState::kQueued:
      NoteSent(recipient, update, now);
      break;
    case PageState::kTaken:
      if (!std::exchange(recipient.knows, true)) recipient.handle = update.handle;
      recipient.backoff = 0s;
      break;
    case PageState::kRefused:
      if (update.more_queued) break;
      recipient.backoff = std::clamp(2 * recipient.backoff, kFirstResend, kSlowestResend);
      Owe(recipient, update, now + recipient.backoff);
      break;
    case PageState::kPostponed:
      recipient.knows |= update.maybe_taken;  // If it may have the page, it must get the recovery.
      Owe(recipient, update, now);
      break;
  }
  recipient.state = update.more_queued ? PageState::kQueued : update.state;
}

Time DeadByRefusalAt(const Recipient& recipient) {
  if (recipient.backoff > kFirstResend) return kAtOnce;
  const bool for_good = recipient.state == PageState::kRefused && !recipient.owed;
  return for_good ? recipient.paged_at + 2 * kFirstResend : kNever;
}

void OweReminder(Recipient& recipient, Time at) {
  if (!recipient.owed) recipient.owed = {at, Urgency::kNormal, true};
}

}  // namespace heartwatch
