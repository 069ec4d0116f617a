#pragma once

#include "evaluator/core/changes.h"
#include "evaluator/store/runs.h"

namespace heartwatch {

// Turns a batch into rows. Writing the last one again changes nothing.
class ChangesWriter {
 public:
  explicit ChangesWriter(Database& database);

  // All but its `times`.
  void Write(const Changes& changes, Pace& pace);
  void WriteTimes(std::vector<AgentTimes> times, Pace& pace);
  void Rewrite(const Changes& refused, const Changes& everything, Pace& pace);

  // The times that are written from now on supersede the log of times up to here.
  void set_logged_until(Time time) { logged_until_ = time; }

 private:
  // Of one table, by their keys.
  struct Rows {
    Rows(Database& database, const Table& table);

    Statement put;
    Statement erase;
  };

  bool HasLogbookOf(const Changes& changes);
  void PutTimes(Slot slot, const auto& times);
  void WriteAgents(const Changes& changes, Pace& pace);
  std::vector<Archiving> WriteEvents(const std::vector<Packed<Event>>& events, Pace& pace);
  void WriteNotifications(const std::vector<NotificationRow>& rows, Pace& pace);
  void Purge(const std::string& agent, int64_t before, const std::vector<Archiving>& archivings);

  Database& database_;
  std::optional<Batch> last_tried_;
  Time logged_until_;
  Rows agents_;
  Rows times_;
  Rows incidents_;
  Rows silences_;
  Rows outbox_;
  Rows spool_;
  RunWriter runs_;
  Statement put_meta_;
  Statement put_event_;
  Statement put_notification_;
};

}  // namespace heartwatch
