#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluator/base/packed.h"
#include "evaluator/config/receiver.h"
#include "evaluator/fleet/event.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

enum class Notice : uint8_t {
  kDown,
  kEscalation,
  kReminder,
  kRecovered,     // Or archived, or paused: the event says which.
  kAcknowledged,  // Someone is dealing with it.
  kHeld,          // Tells whoever comes on call, quietly, of an acknowledged or silenced incident.
  kCancel,        // Stops an emergency from ringing.
  kRefresh,       // Repeats an alert to a receiver that would forget it. Never stored.
  kFollow,        // Polls the receipt of an emergency. Never stored.
  kTest,          // Never stored.
};
constexpr auto NamesOf(Notice) {
  return Names("down", "escalation", "reminder", "recovered", "acknowledged", "hand-over", "cancel",
               "refresh", "follow", "test");
}

constexpr bool IsPage(Notice notice) { return notice <= Notice::kReminder; }
// A probe is tried once, and its outcome does not count toward the receiver's health.
constexpr bool IsProbe(Notice notice) {
  return notice == Notice::kFollow || notice == Notice::kTest;
}
constexpr bool IsStored(Notice notice) { return notice != Notice::kRefresh && !IsProbe(notice); }
constexpr bool IsControl(Notice notice) { return notice == Notice::kCancel || IsProbe(notice); }

// The detail of an AGENT_RECOVERED that only a reload or a declaration brought about.
inline constexpr std::string_view kRecoveredBySettings = "by its new settings";

// Stands for a cause that a tenant may not know of. It cannot clash, as no id has a slash.
inline constexpr std::string_view kUnnamedCause = "n/a";

// The jobs that have missed a run behind a cause.
struct MissedJobs {
  static constexpr size_t kMostNamed = 20;

  std::vector<std::string> latest{};
  int64_t count = 0;

  bool operator==(const MissedJobs&) const = default;
};

// What a message says about its agent, as of when it was queued.
struct Evidence {
  Reason reason = Reason::kHeartbeatStale;
  std::optional<Time> last_heartbeat;
  std::optional<Time> last_success;
  std::optional<Time> expected_at;  // The slot that a cron job missed.
  Duration lasted{};                // How long the reason's condition has held.
  Duration away{};                  // How much of that heartwatch was not listening.
  int64_t restarts = 0;
  int64_t failures = 0;
  int64_t failed_runs = 0;  // Set if failed runs are the reason.
  std::optional<int64_t> exit_code;
  std::string message;
  std::string output;
  bool pod = false;  // The agent may be a Kubernetes pod.

  std::string instance;   // The instance that the reason is about.
  int64_t instances = 0;  // How many are left, if that is the reason.
  int64_t behind = 0;     // The agents whose silence this one would explain.
  std::string for_agent;  // The dependent whose step sent this page.
  std::string outlasted;  // A cause that has recovered, while this agent has not.
  Duration steady_for{};  // How long a flapping agent must be up.

  std::optional<Duration> off_slot;  // How late its runs steadily come. Early is negative.
  std::string broken_rule;           // The rule that its runs broke, in words.

  bool missed_run = false;  // Its silence is a missed or unfinished run.
  BadRuns bad_runs{};       // In the whole incident.
  MissedJobs missed_behind{};

  std::string expectation{};  // What its history says of its runs, in sentences.

  bool job = false;
  bool opened_by_missed_run = false;  // Whatever the incident has become since.

  [[nodiscard]] bool IsMissedRun() const { return job && reason == Reason::kHeartbeatStale; }
};

// A receiver whose latest attempt was not taken.
struct ReceiverFailure {
  std::string receiver;
  std::string answer;
  int64_t definition = 0;  // A hash of its settings, too short to give away a secret.
};

// Something to tell one receiver about one agent. It is put into words only when it is sent.
// Its times, like those of its evidence, are wall times.
struct Notification {
  int64_t id = 0;
  std::string receiver;
  Notice notice = Notice::kDown;
  Urgency urgency = Urgency::kNormal;
  Time queued_at;

  int64_t incident = 0;
  Time since;
  Labels labels;
  bool flapping = false;
  bool handed_over = false;  // Its receiver has come on call since the incident began.
  bool silenced = false;     // For kHeld.
  bool quiet = false;        // For kTest: it must wake nobody.
  std::string cause;         // The agent whose incident explains this one.

  Event event;
  Evidence evidence;
  std::string logs;

  bool introduced = false;  // The receiver has taken a page of this incident.
  std::string handle;       // What it gave back then, such as an issue number.

  std::shared_ptr<const Settings> settings;  // Not stored.

  // For a page about a run missed during an outage: the cause, which has since recovered.
  [[nodiscard]] std::string_view MissedBehind() const {
    return IsPage(notice) && evidence.missed_run ? std::string_view(evidence.outlasted) : "";
  }
  // Notifications with the same non-empty group make one message. "/" clashes with no agent id.
  [[nodiscard]] std::string_view Group() const { return handed_over ? "/" : MissedBehind(); }
};

Notification TestNotification(Time wall);

// What the API and webhooks call its notice. A pause or an archiving ends an incident, but is no
// recovery.
inline std::string_view NoticeName(const Notification& notification) {
  if (notification.notice != Notice::kRecovered) return Name(notification.notice);
  if (notification.event.type == EventType::kPaused) return "paused";
  return notification.event.type == EventType::kArchived ? "archived" : "recovered";
}

using PackedNotification = Packed<Notification>;

// One message: a notification, or several as a digest or a batch. Each agent's are in order.
struct Delivery {
  std::string lane;
  std::shared_ptr<const Receiver> receiver;  // None if it has left the configuration.
  std::vector<PackedNotification> members;
  Urgency urgency = Urgency::kNormal;

  [[nodiscard]] Notification first() const { return *members.front(); }

  // The one notification to show, or none for a digest. If all are about one agent and the last is
  // a page, that page stands for them.
  [[nodiscard]] std::optional<Notification> Sole() const;
};

// The highest urgency, leaving out the pages whose recovery is in the same message.
Urgency UrgencyOf(std::span<const PackedNotification> members);

// The tag by which an emergency can later be cancelled. Empty for any other delivery.
std::string EmergencyTag(const Delivery& delivery);

// From best to worst.
enum class Result : uint8_t { kDelivered, kRetry, kRefused };
constexpr auto NamesOf(Result) { return Names("delivered", "retry", "refused"); }

struct Outcome {
  Result result = Result::kDelivered;
  std::string answer;  // For people, with no secret in it.
  Duration wait{};     // What the service asks for before the next request.
  std::string handle;
  bool partial = false;      // Delivered, but not to every one of the receiver's URLs.
  bool maybe_taken = false;  // The request went out, and its answer was lost.

  std::string receipt{};  // For polling an emergency. The next two are the answer to a poll.
  std::optional<std::string> acknowledged_by{};
  bool expired = false;
};

enum class Progress : uint8_t { kQueued, kDelivered, kRefused, kDropped, kPostponed };
constexpr auto NamesOf(Progress) {
  return Names("queued", "delivered", "refused", "dropped", "postponed");
}

// A notification as the store keeps it.
struct NotificationRow {
  int64_t id = 0;
  PackedNotification notification;
  Progress progress = Progress::kQueued;
  std::optional<Time> finished_at{};
  int64_t attempts = 0;
  std::string answer{};
};

}  // namespace heartwatch
