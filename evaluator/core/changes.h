#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluator/calendar/rotas.h"
#include "evaluator/core/audit_log.h"
#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/incident.h"
#include "evaluator/incidents/silences.h"
#include "evaluator/outbox/receiver_tests.h"
#include "evaluator/push/group.h"

namespace heartwatch {

// How far the last run got.
struct Bookmark {
  std::optional<Time> listening_at;  // None in a new store.
  bool running = false;              // Still true after an unclean exit.
  int64_t last_event = 0;
  int64_t last_notification = 0;
  int64_t last_silence = 0;
  std::vector<Clock::Offset> clock_offsets;
  int64_t last_audit = 0;
  std::vector<ReceiverFailure> failures{};
  std::vector<ReceiverTest> tests{};
  std::string key_seed{};  // For DerivedKeys. It is here so that a backup has it.
};

// The version of a packet file that was last read, so that it is never read as new again.
struct SpoolRow {
  std::string path;
  std::string stamp;  // Empty once the file is gone.
};

// What one transaction writes. Loading a store gives the same shape, with all that is still open.
struct Changes {
  Batch batch = 0;
  Bookmark bookmark;
  std::optional<Spans> gaps;
  std::vector<AgentRow> agents;
  std::vector<AgentTimes> times;
  std::vector<LogbookRow> logbook;  // Never loaded.
  std::vector<Packed<Event>> events;
  std::vector<IncidentRow> incidents;
  std::vector<NotificationRow> notifications;
  std::vector<SilenceRow> silences;
  std::vector<SpoolRow> spool;
  std::vector<push::GroupRow> groups;
  std::optional<std::vector<FeedCopy>> feeds;
  std::optional<Covers> covers;
  std::vector<AuditEntry> audit;  // Never loaded.
  bool partial = false;           // It has only some of the fleet, and is for a dry run.

  // Whether it has no more than a bookmark and `times`.
  [[nodiscard]] bool IsRoutine() const {
    return !gaps && agents.empty() && logbook.empty() && events.empty() && incidents.empty() &&
           notifications.empty() && silences.empty() && spool.empty() && groups.empty() && !feeds &&
           !covers && audit.empty();
  }
};

// The batch that is made of those from Core::TakePart and, last, the one from Core::TakeChanges.
Changes JoinParts(std::vector<Changes> parts);

}  // namespace heartwatch
