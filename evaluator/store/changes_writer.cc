#include "evaluator/store/changes_writer.h"

#include <fmt/core.h>

#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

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

}  // namespace

ChangesWriter::Rows::Rows(Database& database, const Table& table)
    : put(database.PreparePut(table)),
      erase(
          database.Prepare(fmt::format("DELETE FROM {} WHERE {} = ?1", table.name, table.key()))) {}

ChangesWriter::ChangesWriter(Database& database)
    : database_(database),
      agents_(database, kAgents),
      times_(database, kAgentTimes),
      incidents_(database, kIncidents),
      silences_(database, kSilenceTable),
      outbox_(database, kOutbox),
      spool_(database, kSpool),
      runs_(database),
      put_meta_(database.PreparePut(kMeta)),
      put_event_(database.PreparePut(kEvents)),
      put_notification_(database.PreparePut(kNotifications)) {}

void ChangesWriter::Write(const Changes& changes, Pace& pace) {
  const bool again = std::exchange(last_tried_, changes.batch) == changes.batch;
  put_meta_.Run(std::string_view("bookmark"), Encode(changes.bookmark));
  if (changes.gaps) put_meta_.Run(std::string_view("gaps"), Encode(*changes.gaps));
  WriteAgents(changes, pace);
  runs_.Write(changes.logbook, again, pace);
  pace.Each(changes.events, [&](const Event& event) {
    put_event_.Run(event.id, event.at, event.agent, EventJson(event), Name(event.type));
  });
  WriteRecords(incidents_, changes.incidents, pace,
               [](const IncidentRow& row) { return std::tie(row.id, row.incident); });
  WriteRecords(silences_, changes.silences, pace,
               [](const SilenceRow& row) { return std::tie(row.id, row.silence); });
  WriteNotifications(changes.notifications, pace);
  pace.Each(changes.spool, [&](const SpoolRow& row) {
    row.stamp.empty() ? spool_.erase.Run(row.path) : spool_.put.Run(row.path, row.stamp);
  });
}

// Either batch may be there in part. What became of a message that is no longer queued is not
// known.
void ChangesWriter::Rewrite(const Changes& refused, const Changes& everything, Pace& pace) {
  last_tried_ = refused.batch;
  Write(refused, pace);
  database_.Prepare("DELETE FROM notifications WHERE id IN (SELECT id FROM outbox)").Run();
  for (const Table* table : {&kAgents, &kAgentTimes, &kIncidents, &kSilenceTable, &kOutbox})
    database_.Prepare(fmt::format("DELETE FROM {}", table->name)).Run();
  last_tried_ = everything.batch;
  Write(everything, pace);
}

void ChangesWriter::PutTimes(Slot slot, const auto& times) {
  times_.put.Run(slot, times.heard_at, times.last_success, times.progress_at);
}

// In the order of the table, each page is visited once.
void ChangesWriter::WriteTimes(std::vector<AgentTimes> times, Pace& pace) {
  std::ranges::sort(times, {}, &AgentTimes::slot);
  pace.Each(times, [&](const AgentTimes& row) { PutTimes(row.slot, row); });
}

void ChangesWriter::WriteAgents(const Changes& changes, Pace& pace) {
  WriteRecords(agents_, changes.agents, pace,
               [](const AgentRow& row) { return std::tie(row.slot, row.agent); });
  pace.Each(changes.agents, [&](const AgentRow& row) {
    if (row.agent) PutTimes(row.slot, *row.agent);
  });
  pace.Each(changes.agents, [&](const AgentRow& row) {
    if (!row.agent) times_.erase.Run(row.slot);
  });
}

void ChangesWriter::WriteNotifications(const std::vector<NotificationRow>& rows, Pace& pace) {
  WriteRecords(outbox_, rows, pace, [](const NotificationRow& row) {
    return std::pair(row.notification->id,
                     row.progress == Progress::kQueued ? row.notification.get() : nullptr);
  });
  pace.Each(rows, [&](const NotificationRow& row) {
    const Notification& sent = *row.notification;
    put_notification_.Run(sent.id, sent.queued_at, sent.event.agent, sent.receiver,
                          NoticeName(sent), Name(sent.urgency), sent.event.id, Name(row.progress),
                          row.finished_at, row.attempts, row.answer);
  });
}

}  // namespace heartwatch
