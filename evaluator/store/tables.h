#pragma once

#include <array>
#include <string>
#include <string_view>

namespace heartwatch {

// A table that every engine has.
struct Table {
  std::string_view name;
  std::string_view columns;  // The key comes first.
  size_t fixed = 1;          // So many of the first columns never change.

  [[nodiscard]] std::string_view key() const { return columns.substr(0, columns.find(',')); }
  [[nodiscard]] size_t width() const;

  // The statement that adds or replaces the rows that `source` gives, such as `VALUES (...)`.
  [[nodiscard]] std::string Put(std::string_view source) const;
};

inline constexpr Table kMeta{"meta", "key, record"};
inline constexpr Table kAgents{"agents", "slot, record"};
inline constexpr Table kAgentTimes{"agent_times",
                                   "slot, heard_at, last_success, progress_at, logged_until"};
inline constexpr Table kIncidents{"incidents", "id, record"};
inline constexpr Table kSilenceTable{"silences", "id, record"};
inline constexpr Table kOutbox{"outbox", "id, record"};
inline constexpr Table kSpool{"spool", "path, stamp"};
inline constexpr Table kEvents{"events", "id, at, agent, json, type, known_since, standing"};
inline constexpr Table kNotifications{
    "notifications",
    "id, at, agent, receiver, notice, urgency, event, progress, finished_at, attempts, answer", 7};
inline constexpr Table kRuns{
    "runs", "id, agent, number, at, succeeded, duration, output_bytes, record, output"};
inline constexpr Table kRunOutputs{"run_outputs", "id, text"};
inline constexpr Table kRunLogs{"run_logs", "id, agent, report, run_id, text"};
inline constexpr Table kTallies{"tallies",
                                "id, agent, earliest, latest, size, failed, missed, marks"};
inline constexpr Table kLastOutputs{"last_outputs", "agent, text, archived_at, output"};
inline constexpr Table kPushGroups{"push_groups", "slot, record, metrics"};
inline constexpr Table kAuditLog{"audit_log", "id, at, agent, json"};
inline constexpr Table kSidePings{"side_pings", "id, agent, number, at, record, body"};
inline constexpr Table kJournal{"journal", "id, entries"};

inline constexpr std::array kTables{
    &kMeta,    &kAgents,      &kAgentTimes,    &kIncidents, &kSilenceTable, &kOutbox,
    &kSpool,   &kEvents,      &kNotifications, &kRuns,      &kRunOutputs,   &kRunLogs,
    &kTallies, &kLastOutputs, &kPushGroups,    &kAuditLog,  &kSidePings,    &kJournal};

}  // namespace heartwatch
