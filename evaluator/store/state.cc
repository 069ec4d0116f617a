#include "evaluator/store/state.h"

#include <fmt/core.h>

#include "evaluator/policy/learned.h"
#include "evaluator/store/old_records.h"
#include "evaluator/store/push_groups.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

template <class Visit>
void ForEachRow(Database& database, const char* sql, Visit visit) {
  for (Statement rows = database.Prepare(sql); rows.Step();) visit(rows);
}

void Require(bool consistent, std::string_view what) {
  if (!consistent) throw Unusable(fmt::format("damaged: {}", what));
}

// The core takes these for granted.
void CheckConsistent(const Changes& stored) {
  StringMap<bool> unclaimed;
  for (const IncidentRow& row : stored.incidents) {
    const Incident incident = *row.incident;
    const Ladder& ladder = incident.ladder;
    Require(incident.IsDown() || incident.recovered, "an incident has lost its recovery");
    Require(ladder.steps && !ladder.steps->empty() && incident.id() == row.id &&
                ladder.next <= ladder.steps->size(),
            "an incident has lost its steps");
    for (const DeferredStep& waiting : ladder.deferred) {
      Require(waiting.step < ladder.next && (*ladder.steps)[waiting.step].hours,
              "a step has lost its hours");
    }
    Require(unclaimed.emplace(incident.agent(), true).second, "an agent has two incidents");
  }
  for (const AgentRow& row : stored.agents) {
    const Agent agent = *row.agent;
    Require(unclaimed.erase(agent.id) == 1 || !agent.IsDown(), "an agent has lost its incident");
  }
  Require(unclaimed.empty(), "an incident has no agent");
}

// A job that has not run since an upgrade has no rhythm yet, and gets one from its stored runs.
void RecallRuns(Database& database, Duration ahead, const std::vector<size_t>& jobs,
                std::vector<AgentRow>& agents) {
  Statement runs =
      database.Prepare("SELECT number, record FROM runs WHERE agent = ?1 ORDER BY number");
  for (const size_t index : jobs) {
    Agent agent = *agents[index].agent;
    int64_t last = 0;
    for (runs.With(agent.id); runs.Step();) {
      // Old failures outlive the runs around them, and the time between two is no silence.
      if (std::exchange(last, runs.Integer(0)) + 1 != runs.Integer(0))
        agent.work.Edit().rhythm = {};
      RecallRun(agent.work.Edit(), Decode<EndedRun>(runs.Text(1)), ahead);
    }
    agents[index].agent = agent;
  }
}

// In order of slot. Returns where among them those are that have run, and have no rhythm.
std::vector<size_t> ReadAgents(Database& database, const RunJournal& journal,
                               std::vector<AgentRow>& agents) {
  std::vector<size_t> without_rhythm;
  const auto add = [&](const AgentTimes& times, std::string_view json) {
    Agent agent = DecodeAgent(json);
    agent.heard_at = times.heard_at;
    agent.last_success = times.last_success;
    agent.progress_at = times.progress_at;
    if (agent.work->runs_ended > 0 && !agent.work->rhythm) without_rhythm.push_back(agents.size());
    agents.push_back({times.slot, agent});
  };
  std::vector<const AgentRecord*> newer;
  for (const auto& [slot, record] : journal.records()) newer.push_back(&record);
  std::ranges::sort(newer, {}, [](const AgentRecord* record) { return record->times.slot; });
  auto next = newer.begin();
  const auto add_journal_through = [&](Slot slot) {
    for (; next != newer.end() && (*next)->times.slot <= slot; ++next)
      add((*next)->times, (*next)->json);
  };
  ForEachRow(database,
             "SELECT slot, record, heard_at, last_success, progress_at "
             "FROM agents LEFT JOIN agent_times USING (slot) ORDER BY slot",
             [&](const Statement& row) {
               Require(row.TimeAt(4).has_value(), "an agent has lost its times");
               const auto slot = static_cast<Slot>(row.Integer(0));
               add_journal_through(slot);
               if (!journal.records().contains(slot))
                 add({slot, row.TimeAt(2), row.TimeAt(3), *row.TimeAt(4)}, row.Text(1));
             });
  add_journal_through(std::numeric_limits<Slot>::max());
  return without_rhythm;
}

void ReadPaging(Database& database, Changes& stored) {
  QueuedPages queued;
  ForEachRow(database, "SELECT record FROM outbox ORDER BY id", [&](const Statement& row) {
    const auto notification = Decode<Notification>(row.Text(0));
    if (IsPage(notification.notice)) queued.emplace(notification.receiver, notification.incident);
    stored.notifications.push_back({notification.id, notification});
  });
  StringMap<Escalation> escalations;  // Incidents share their steps, as they did when they opened.
  ForEachRow(database, "SELECT id, record FROM incidents", [&](const Statement& row) {
    Incident incident = DecodeIncident(row.Text(1), queued);
    Escalation& steps = incident.ladder.steps;
    if (steps) steps = escalations.try_emplace(Encode(steps), steps).first->second;
    stored.incidents.push_back({row.Integer(0), incident});
  });
}

}  // namespace

Changes ReadState(Database& database) { return ReadStateWith(RunJournal(database), database); }

Changes ReadStateWith(const RunJournal& journal, Database& database) {
  Changes stored;
  ForEachRow(database, "SELECT key, record FROM meta", [&](const Statement& row) {
    if (row.Text(0) == "bookmark") stored.bookmark = Decode<Bookmark>(row.Text(1));
    if (row.Text(0) == "gaps") stored.gaps = Decode<Spans>(row.Text(1));
    if (row.Text(0) == "feeds") stored.feeds = Decode<std::vector<FeedCopy>>(row.Text(1));
    if (row.Text(0) == "covers") stored.covers = Decode<Covers>(row.Text(1));
  });
  const std::vector<size_t> without_rhythm = ReadAgents(database, journal, stored.agents);
  const std::vector<Clock::Offset>& offsets = stored.bookmark.clock_offsets;
  RecallRuns(database, offsets.empty() ? 0s : offsets.back().ahead, without_rhythm, stored.agents);
  ReadPaging(database, stored);
  ForEachRow(database, "SELECT id, record FROM silences", [&](const Statement& row) {
    stored.silences.push_back(
        {row.Integer(0), std::make_shared<const Silence>(Decode<Silence>(row.Text(1)))});
  });
  ForEachRow(database, "SELECT path, stamp FROM spool", [&](const Statement& row) {
    stored.spool.push_back({std::string(row.Text(0)), std::string(row.Text(1))});
  });
  ForEachRow(database, "SELECT slot, record, metrics FROM push_groups", [&](const Statement& row) {
    stored.groups.push_back(
        {static_cast<size_t>(row.Integer(0)), DecodeGroup(row.Text(1), row.Text(2))});
  });
  CheckConsistent(stored);
  return stored;
}

}  // namespace heartwatch
