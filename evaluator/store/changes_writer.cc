#include "evaluator/store/changes_writer.h"

#include <fmt/core.h>

#include "evaluator/store/push_groups.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

constexpr size_t kBytesOfLargeRow = 64 << 10;

// A journal of so many times its limit keeps nothing more.
constexpr int64_t kFull = 2;

// `parts` gives a row's id and its record, which is missing once it is gone. Like rows go together,
// so that an engine can take them in bulk.
void WriteRecords(auto& table, const auto& rows, Pace& pace, auto parts) {
  pace.Each(rows, [&](const auto& row) {
    if (const auto [id, record] = parts(row); record) table.put.Run(id, Encode(*record));
  });
  pace.Each(rows, [&](const auto& row) {
    if (const auto [id, record] = parts(row); !record) table.erase.Run(id);
  });
}

// Each process numbers its batches afresh.
std::string NameOfBatch(const Changes& changes) {
  return fmt::format("[{},{}]", UnixMillis(changes.bookmark.listening_at.value_or(Time())),
                     changes.batch);
}

}  // namespace

ChangesWriter::Rows::Rows(Database& database, const Table& table)
    : put(database.PreparePut(table)),
      erase(
          database.Prepare(fmt::format("DELETE FROM {} WHERE {} = ?1", table.name, table.key()))) {}

ChangesWriter::ChangesWriter(Database& database, TenantLimits& tenant_limits)
    : database_(database),
      tenant_limits_(tenant_limits),
      agents_(database, kAgents),
      times_(database, kAgentTimes),
      incidents_(database, kIncidents),
      silences_(database, kSilenceTable),
      outbox_(database, kOutbox),
      spool_(database, kSpool),
      groups_(database, kPushGroups),
      outputs_(database),
      runs_(database, outputs_),
      put_meta_(database.PreparePut(kMeta)),
      put_audit_entry_(database.PreparePut(kAuditLog)),
      put_event_(database.PreparePut(kEvents)),
      put_notification_(database.PreparePut(kNotifications)) {}

void ChangesWriter::Write(const Changes& changes, Pace& pace) {
  const bool again = std::exchange(last_tried_, changes.batch) == changes.batch;
  put_meta_.Run(std::string_view("bookmark"), Encode(changes.bookmark));
  if (changes.gaps) put_meta_.Run(std::string_view("gaps"), Encode(*changes.gaps));
  if (changes.feeds) put_meta_.Run(std::string_view("feeds"), Encode(*changes.feeds));
  if (changes.covers) put_meta_.Run(std::string_view("covers"), Encode(*changes.covers));
  WriteAgents(changes, pace);
  // Runs and logs add up, so they alone must not be written twice.
  if (!changes.logbook.empty() && !(again && HasLogbookOf(changes))) {
    put_meta_.Run(std::string_view("logbook"), NameOfBatch(changes));
    WriteLogbook(changes.logbook, pace);
  }
  const std::vector<Archiving> archivings = WriteEvents(changes.events, pace);
  RunJournal::Slice archived;
  for (const Archiving& archiving : archivings) journal().Take(archiving.agent, archived);
  Fold(archived, pace);
  runs_.NoteArchivings(archivings, pace);
  WriteRecords(incidents_, changes.incidents, pace,
               [](const IncidentRow& row) { return std::tie(row.id, row.incident); });
  WriteRecords(silences_, changes.silences, pace,
               [](const SilenceRow& row) { return std::tie(row.id, row.silence); });
  WriteNotifications(changes.notifications, pace);
  const int64_t before = changes.events.empty() ? INT64_MAX : changes.events.front()->id - 1;
  for (const LogbookRow& row : changes.logbook) {
    if (row.erased) Purge(row.agent, before, archivings);
  }
  pace.Each(changes.spool, [&](const SpoolRow& row) {
    row.stamp.empty() ? spool_.erase.Run(row.path) : spool_.put.Run(row.path, row.stamp);
  });
  WriteGroups(changes.groups, pace);
  pace.Each(changes.audit, [&](const AuditEntry& entry) {
    const std::string subject = entry.Subject();
    const std::string json = entry.ToJson();
    NoteRow(subject, json.size());
    put_audit_entry_.Run(entry.id, entry.at, subject, json);
  });
}

void ChangesWriter::Finish() {
  if (journal_) journal_->Write();
  agent_limits_.Enforce(database_);
}

void ChangesWriter::Forget() {
  journal_.reset();
  outputs_.Forget();
}

RunJournal& ChangesWriter::journal() { return journal_ ? *journal_ : journal_.emplace(database_); }

// A purge must not wait, and a late log must find its run before another with that id ends.
void ChangesWriter::WriteLogbook(const std::vector<LogbookRow>& rows, Pace& pace) {
  for (const LogbookRow& row : rows) {
    if (row.erased) DropFromJournal(row.agent);
  }
  RunJournal::Slice at_once;
  std::vector<StoredOutput> outputs;
  pace.Each(rows, [&](const LogbookRow& row) {
    outputs.clear();
    for (const RunRow& run : row.runs) outputs.push_back(outputs_.Add(*run.output));
    journal().Add(row, outputs);
    if (row.erased || std::ranges::any_of(row.logs, &RunLog::late) || IsJournalLong(kFull))
      journal().Take(row.agent, at_once);
  });
  Fold(at_once, pace);
}

void ChangesWriter::Fold(const RunJournal::Slice& slice, Pace& pace) {
  pace.Each(slice.records, [&](const AgentRecord& it) { agents_.put.Run(it.times.slot, it.json); });
  pace.Each(slice.records, [&](const AgentRecord& it) { PutTimes(it.times); });
  if (slice.histories.empty()) return;
  runs_.Write(slice.histories, pace);
  NoteHistories(slice.histories);
}

void ChangesWriter::FoldRecordsOf(const std::vector<AgentTimes>& times, Pace& pace) {
  RunJournal::Slice slice;
  for (const AgentTimes& row : times) journal().Take(row.slot, slice);
  Fold(slice, pace);
}

void ChangesWriter::FoldHistoryOf(const std::set<std::string>& agents, Pace& pace) {
  RunJournal::Slice slice;
  for (const std::string& agent : agents) journal().Take(agent, slice);
  Fold(slice, pace);
}

bool ChangesWriter::FoldSlice(Pace& pace) {
  RunJournal::Slice slice;
  const bool last = journal().TakeNext(slice);
  Fold(slice, pace);
  return last;
}

void ChangesWriter::WriteGroups(const std::vector<push::GroupRow>& rows, Pace& pace) {
  pace.Each(rows, [&](const push::GroupRow& row) {
    if (!row.group.name) return;
    const std::string& metrics = row.group.metrics->text();
    groups_.put.Run(static_cast<int64_t>(row.slot), EncodeGroup(row.group), metrics);
    if (metrics.size() > kBytesOfLargeRow) pace.Show();
  });
  pace.Each(rows, [&](const push::GroupRow& row) {
    if (!row.group.name) groups_.erase.Run(static_cast<int64_t>(row.slot));
  });
}

void ChangesWriter::NoteRow(const std::string& agent, size_t text_bytes) {
  agent_limits_.NoteRow(agent);
  tenant_limits_.NoteRow(agent, text_bytes);
}

void ChangesWriter::NoteHistories(const std::vector<NewHistory>& rows) {
  for (const NewHistory& row : rows) {
    for (size_t i = 0; i < row.runs.size(); ++i)
      NoteRow(row.agent,
              static_cast<size_t>(row.outputs[i].bytes) + row.runs[i].run.message.size());
    for (const RunLog& log : row.logs) NoteRow(row.agent, log.text.size());
    for (const SidePing& ping : row.side_pings) NoteRow(row.agent, ping.body.size());
    if (row.last_output) NoteRow(row.agent, row.last_output->size());
  }
}

// Either batch may be there in part. What became of a message that is no longer queued is not
// known.
void ChangesWriter::Rewrite(const Changes& refused, const Changes& everything, Pace& pace) {
  last_tried_ = refused.batch;
  if (!HasLogbookOf(everything)) Write(refused, pace);
  while (!journal().empty()) FoldSlice(pace);
  database_.Prepare("DELETE FROM notifications WHERE id IN (SELECT id FROM outbox)").Run();
  for (const Table* table :
       {&kAgents, &kAgentTimes, &kIncidents, &kSilenceTable, &kOutbox, &kPushGroups})
    database_.Prepare(fmt::format("DELETE FROM {}", table->name)).Run();
  last_tried_ = everything.batch;
  Write(everything, pace);
}

// Whether the last runs and outputs to be stored were those of `changes`.
bool ChangesWriter::HasLogbookOf(const Changes& changes) {
  Statement row = database_.Prepare("SELECT record FROM meta WHERE key = 'logbook'");
  return row.Step() && row.Text(0) == NameOfBatch(changes);
}

void ChangesWriter::PutTimes(const AgentTimes& times) {
  times_.put.Run(times.slot, times.heard_at, times.last_success, times.progress_at, logged_until_);
}

// In the order of the table, each page is visited once.
void ChangesWriter::WriteTimes(std::vector<AgentTimes> times, Pace& pace) {
  std::ranges::sort(times, {}, &AgentTimes::slot);
  RunJournal::Slice older;
  for (const AgentTimes& row : times) journal().Take(row.slot, older);
  for (const AgentRecord& record : older.records) agents_.put.Run(record.times.slot, record.json);
  pace.Each(times, [&](const AgentTimes& row) { PutTimes(row); });
}

// The record of an agent with no runs seldom changes, so the journal would only write it twice.
void ChangesWriter::WriteAgents(const Changes& changes, Pace& pace) {
  RunJournal::Slice superseded;
  std::vector<AgentTimes> times;
  pace.Each(changes.agents, [&](const AgentRow& row) {
    if (!row.agent) return;
    const Agent agent = *row.agent;
    AgentRecord record{{row.slot, agent.heard_at, agent.last_success, agent.progress_at},
                       Encode(agent)};
    if (agent.work && !IsJournalLong(kFull)) return journal().Add(std::move(record));
    journal().Take(row.slot, superseded);
    agents_.put.Run(row.slot, record.json);
    times.push_back(record.times);
  });
  pace.Each(times, [&](const AgentTimes& row) { PutTimes(row); });
  for (Rows* table : {&agents_, &times_}) {
    pace.Each(changes.agents, [&](const AgentRow& row) {
      if (row.agent) return;
      journal().Take(row.slot, superseded);
      table->erase.Run(row.slot);
    });
  }
}

std::vector<Archiving> ChangesWriter::WriteEvents(const std::vector<Packed<Event>>& events,
                                                  Pace& pace) {
  std::vector<Archiving> archivings;
  pace.Each(events, [&](const Packed<Event>& packed) {
    const Event event = *packed;
    const bool archived = event.type == EventType::kArchived;
    if (archived) archivings.push_back({event.id, event.agent, event.at});
    const std::string json = EventJson(event);
    NoteRow(event.agent, json.size());
    put_event_.Run(event.id, event.at, event.agent, json, Name(event.type), event.known_since,
                   archived ? std::string_view(event.result) : "");
  });
  return archivings;
}

void ChangesWriter::WriteNotifications(const std::vector<NotificationRow>& rows, Pace& pace) {
  WriteRecords(outbox_, rows, pace, [](const NotificationRow& row) {
    return std::pair(row.id,
                     row.progress == Progress::kQueued ? row.notification : PackedNotification());
  });
  pace.Each(rows, [&](const NotificationRow& row) {
    const Notification sent = *row.notification;
    NoteRow(sent.event.agent, row.answer.size());
    put_notification_.Run(sent.id, sent.queued_at, sent.event.agent, sent.receiver,
                          NoticeName(sent), Name(sent.urgency), sent.event.id, Name(row.progress),
                          row.finished_at, row.attempts, row.answer);
  });
}

void ChangesWriter::DropFromJournal(const std::string& agent) {
  RunJournal::Slice dropped;
  journal().Take(agent, dropped);
  for (const NewHistory& history : dropped.histories) {
    for (const StoredOutput& output : history.outputs) outputs_.Erase(output.id);
  }
}

void ChangesWriter::PurgeAhead(const std::string& agent) {
  DropFromJournal(agent);
  runs_.Erase(agent);
  Purge(agent, INT64_MAX, {});
}

// A purge leaves the agent archived, so the events that follow its archiving are from after it
// came back. `before` is the last event before the batch.
void ChangesWriter::Purge(const std::string& agent, int64_t before,
                          const std::vector<Archiving>& archivings) {
  int64_t through = before;
  for (const Archiving& archiving : archivings) {
    if (archiving.agent == agent) through = archiving.event;
  }
  database_.Prepare("DELETE FROM events WHERE agent = ?1 AND id <= ?2").Run(agent, through);
  database_.Prepare("DELETE FROM notifications WHERE agent = ?1 AND finished_at IS NOT NULL")
      .Run(agent);
}

}  // namespace heartwatch
