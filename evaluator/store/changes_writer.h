#pragma once

#include "evaluator/core/changes.h"
#include "evaluator/store/agent_limits.h"
#include "evaluator/store/run_journal.h"
#include "evaluator/store/runs.h"
#include "evaluator/store/tenant_limits.h"

namespace heartwatch {

// Turns a batch into rows. Writing the last one again changes nothing.
class ChangesWriter {
 public:
  ChangesWriter(Database& database, TenantLimits& tenant_limits);

  // All but its `times`.
  void Write(const Changes& changes, Pace& pace);
  void WriteTimes(std::vector<AgentTimes> times, Pace& pace);
  void Rewrite(const Changes& refused, const Changes& everything, Pace& pace);

  // Before the times go to the log, which must not be newer than the journal.
  void FoldRecordsOf(const std::vector<AgentTimes>& times, Pace& pace);

  // Folds all that the journal has of these agents' history.
  void FoldHistoryOf(const std::set<std::string>& agents, Pace& pace);

  // Folds the next slice of a pass over the journal. Returns whether that has ended the pass.
  bool FoldSlice(Pace& pace);

  // It is read from the store when it is first needed.
  RunJournal& journal();

  // Last in each transaction, and after one that has failed.
  void Finish();
  void Forget();

  // Whether the journal is known to be empty, and whether it has reached `times` its limit.
  [[nodiscard]] bool IsFolded() const { return journal_ && journal_->empty(); }
  [[nodiscard]] bool IsJournalLong(int64_t times = 1) const {
    return journal_ && journal_->bytes() >= times * journal_limit_;
  }
  void set_journal_limit(int64_t bytes) { journal_limit_ = bytes; }
  static constexpr int64_t kUsualJournalLimit = 48 << 20;

  // What a batch that purges the agent would destroy of the rows that are there now.
  void PurgeAhead(const std::string& agent);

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
  void NoteRow(const std::string& agent, size_t text_bytes);
  void NoteHistories(const std::vector<NewHistory>& rows);
  void Fold(const RunJournal::Slice& slice, Pace& pace);
  void DropFromJournal(const std::string& agent);
  void PutTimes(const AgentTimes& times);
  void WriteLogbook(const std::vector<LogbookRow>& rows, Pace& pace);
  void WriteAgents(const Changes& changes, Pace& pace);
  std::vector<Archiving> WriteEvents(const std::vector<Packed<Event>>& events, Pace& pace);
  void WriteGroups(const std::vector<push::GroupRow>& rows, Pace& pace);
  void WriteNotifications(const std::vector<NotificationRow>& rows, Pace& pace);
  void Purge(const std::string& agent, int64_t before, const std::vector<Archiving>& archivings);

  Database& database_;
  TenantLimits& tenant_limits_;
  AgentLimits agent_limits_;
  std::optional<RunJournal> journal_;
  int64_t journal_limit_ = kUsualJournalLimit;
  std::optional<Batch> last_tried_;
  Time logged_until_;
  Rows agents_;
  Rows times_;
  Rows incidents_;
  Rows silences_;
  Rows outbox_;
  Rows spool_;
  Rows groups_;
  Outputs outputs_;
  RunWriter runs_;
  Statement put_meta_;
  Statement put_audit_entry_;
  Statement put_event_;
  Statement put_notification_;
};

}  // namespace heartwatch
