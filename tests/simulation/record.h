#pragma once

#include <deque>
#include <string>

#include "evaluator/outbox/notification.h"
#include "tests/simulation/scenario.h"
#include "tests/simulation/spans.h"

// What really happened in one run, in true time. It is all that the judge sees.

namespace heartwatch::simulation {

// Who must hear of a failure, when they already know that its agent is down.
enum class News : uint8_t { kIfUnknown, kToAnyone, kToAll };

// Something that really broke, as told by the actor that broke it.
struct Failure {
  std::string agent;
  const Profile* profile = nullptr;
  std::string_view symptom;  // The reason that a page about it would give.
  Span span;

  Duration patience{};  // How long it takes to show, going by the configuration.
  Duration cadence{};   // How long it may take to show again, after nothing could be heard.
  Duration linger{};    // How long its end takes to show.

  News news = News::kIfUnknown;
  bool blocks = false;  // No report from behind this agent gets through.

  bool intermittent = false;  // It comes and goes.
  bool ambiguous = false;     // Nothing broke, but no monitor could know that: a page is not false.

  // Whether it is a run that did not happen, or was never heard to end. Its `span` begins when the
  // run was due, and ends when the next one begins.
  [[nodiscard]] bool IsOfLostRun() const { return profile->IsJob() && Silent(); }

  // Whether it shows only as reports that do not come.
  [[nodiscard]] bool Silent() const {
    return symptom == "heartbeat-stale" || symptom == "too-few-instances" ||
           symptom == "run-overdue" || symptom == "cut-off";
  }
};

// A notification that a receiver took, or refused for good.
struct Message {
  ReceiverId receiver = kChat;
  std::shared_ptr<const Notification> says;
  Duration written{};
  Duration arrived{};
  Duration answered = kForever;  // When heartwatch heard how it went.
  bool refused = false;
  bool unconfirmed = false;  // The answer was lost, on its way or in a crash.
  bool forgotten = false;    // It was sent from memory, and a crash left no trace of it.
  int64_t request = 0;       // Those that came in one message have the same.
  std::string rings{};       // The tag of the emergency that it set off.

  [[nodiscard]] const std::string& agent() const { return says->event.agent; }
  [[nodiscard]] std::string_view reason() const { return Name(says->evidence.reason); }
  [[nodiscard]] bool IsPage() const { return heartwatch::IsPage(says->notice); }
  [[nodiscard]] bool IsRecovery() const { return says->notice == Notice::kRecovered; }
  [[nodiscard]] bool IsBriefing() const { return says->notice == Notice::kHeld; }
  [[nodiscard]] bool IsWorsening() const { return says->event.type == EventType::kWorsened; }
  [[nodiscard]] bool Names(const std::string& id) const {
    return agent() == id || Contains(says->evidence.missed_behind.latest, id);
  }
  [[nodiscard]] std::string Describe() const;
};

// Whether it is one of the agents whose messages a service may choke on.
inline bool IsPoisoned(std::string_view agent) { return agent.size() % 3 == 0; }

// An operator's wish for quiet.
struct Hush {
  enum class Kind : uint8_t { kSilence, kMaintenance, kAcknowledgement };
  Kind kind;
  std::string agent;  // Or "*".
  Span span;
  bool planned = false;

  [[nodiscard]] bool Names(std::string_view id) const { return agent == "*" || agent == id; }
};

struct Stop {
  std::string agent;
  Duration at;
};

// The jobs were archived by a mistake in the file, and came back.
struct Rename {
  Duration at;
  int64_t last_notification;  // It orders what was written in the same millisecond.
};

struct Record {
  std::deque<Failure> failures;
  std::deque<Message> messages;
  std::deque<Hush> hushes;
  std::vector<Stop> stops;

  Spans away;   // heartwatch could not hear, or forgot what it heard.
  Spans blips;  // Nothing got through, too briefly for anyone to be late.
  Spans wrong_clock;
  std::array<Spans, kReceivers> troubled;
  std::array<Spans, kReceivers> troubled_for_all;  // Not just for poisoned agents.
  std::array<Spans, kReceivers> removed;           // From the configuration.
  std::array<Spans, kReceivers> off_call;          // Of the rotation's members.
  std::vector<Rename> renames;
  std::vector<Duration> reloads;  // Starts too.
  Duration ended{};

  // So far: when an operator last did anything, and when each agent was last heard.
  Duration meddled_at{};
  StringMap<Duration> heard_at;

  // The last time up to `moment` that the agent was archived and came back, or else zero.
  [[nodiscard]] Duration LastReturn(const Profile& profile, Duration moment) const;
  [[nodiscard]] Duration LastReturnBefore(const Message& message) const;

  // When a step that names the receiver does not mean it, as far as anyone can tell.
  [[nodiscard]] Spans OffRoute(ReceiverId receiver) const {
    return Contains(kMembers, receiver) ? off_call[receiver] + wrong_clock : removed[receiver];
  }
  [[nodiscard]] bool WasOnCall(ReceiverId member, Span during) const {
    return off_call[member].AfterTotal(during.began, 1ms) <= during.ended + 1ms ||
           wrong_clock.Touch(during);
  }

  // The failures of what `profile`'s reports pass through.
  [[nodiscard]] std::vector<const Failure*> CausesAbove(const Profile& profile) const;

  // When nothing that `profile` reported could be heard.
  [[nodiscard]] Spans Unheard(const Profile& profile) const;

  // From its beginning until its end must have shown.
  [[nodiscard]] Span Apparent(const Failure& failure) const;
};

}  // namespace heartwatch::simulation
