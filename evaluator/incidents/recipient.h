#pragma once

#include <optional>
#include <string>

#include "evaluator/policy/settings.h"

namespace heartwatch {

// How the latest page of one incident to one receiver stands.
//
//   kUnsent ──▶ kAwaitingLogs ──▶ kQueued ──▶ kTaken, kRefused or kPostponed
//
// Only a ticket awaits the logs. A further page takes any state back to kQueued.
enum class PageState : uint8_t {
  kUnsent,
  kToldOfAnother,  // The receiver may not know of this agent, and was paged for a dependent.
  kAwaitingLogs,
  kQueued,
  kTaken,
  kRefused,
  kPostponed,  // A silence or an acknowledgement held the page when its turn came.
};
constexpr auto NamesOf(PageState) {
  return Names("unsent", "told-of-another", "awaiting-logs", "queued", "taken", "refused",
               "postponed");
}

// A receiver's part in an incident as shifts and routes change. relief.h has the rules.
//
//   kComing ──▶ kBriefed ──▶ kOnShift ──▶ kRelieved ──▶ kComing
enum class Turn : uint8_t {
  kFixed,     // Shifts do not affect it.
  kComing,    // It has come on call, and awaits the hand-over page.
  kBriefed,   // Like kComing, but a hold delays the page. It has been told quietly.
  kOnShift,   // It has been paged as the one on call.
  kStandby,   // It has been paged, and is next on call.
  kRelieved,  // It gets nothing more but the recovery.
  kVisiting,  // It was paged as the one on call for an agent behind this one.
};
constexpr auto NamesOf(Turn) {
  return Names("fixed", "coming", "briefed", "on-shift", "standby", "relieved", "visiting");
}

// Somebody who was paged this recently needs no hand-over.
inline constexpr Duration kStillFresh = 1h;

// A page that is not queued, and is to be sent once `at` has come and nothing holds it.
struct OwedPage {
  Time at;
  Urgency urgency = Urgency::kNormal;
  bool reminder = false;
};

// All that an incident knows of one receiver.
struct Recipient {
  std::string receiver;
  PageState state = PageState::kUnsent;
  Urgency urgency = Urgency::kNormal;  // The highest urgency of its pages.
  Time paged_at{};
  bool knows = false;    // It has taken a page, or may have.
  std::string handle{};  // What it returned for its first page, such as an issue number.
  std::optional<OwedPage> owed{};
  Duration backoff{};  // From its latest refusal to the next try.

  // The incident's steps set these two.
  bool awaited = false;  // The latest step named this receiver, and has reached nobody yet.
  bool ahead = false;    // It already has the page that the next step would send it.

  Turn turn = Turn::kFixed;
  std::optional<Time> briefed_at{};  // When it was last told quietly, unless it refused.
  bool took_briefing = false;

  // Whether the receiver has been paged, and so gets the incident's further news.
  [[nodiscard]] bool IsTold() const { return knows || state == PageState::kQueued; }
  // Whether the page of `paged_at` has come, or is on its way.
  [[nodiscard]] bool HasLatestPage() const {
    return state == PageState::kTaken || state == PageState::kQueued;
  }
  // A receiver that was briefed also gets the recovery.
  [[nodiscard]] bool IsBriefed() const { return took_briefing || briefed_at; }
  [[nodiscard]] bool WasToldAfter(Time time) const { return IsTold() && paged_at > time; }
};

// What has become of one page.
struct PageUpdate {
  PageState state = PageState::kQueued;
  Urgency urgency = Urgency::kNormal;
  bool reminder = false;
  bool maybe_taken = false;  // The answer to an attempt was lost.
  bool more_queued = false;  // A later page for the same receiver is behind it.
  std::string handle{};
};

// The one way in which a recipient's state changes.
void Transition(Recipient& recipient, const PageUpdate& update, Time now);

// When refusals make the receiver count as dead: at the second refusal, or shortly after the first
// if no retry is owed.
Time DeadByRefusalAt(const Recipient& recipient);

// Schedules a reminder for `at`, unless a page is owed already. Any page before then cancels it.
void OweReminder(Recipient& recipient, Time at);

}  // namespace heartwatch
