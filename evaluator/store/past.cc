#include "evaluator/store/past.h"

#include <fmt/core.h>

#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

// On each side of the moment. Only an incident that has flapped for weeks has more.
constexpr int64_t kMostEventsAround = 5000;
constexpr int64_t kMostTold = 1000;
constexpr int64_t kRunsAround = 3;
constexpr int64_t kMostTraffic = 500'000;

// From the beginning of the last incident to begin by the moment, up to that of the second after.
std::vector<Event> EventsAround(Database& database, const std::string& agent, Time moment) {
  std::vector<Event> events;
  const auto read = [&](const char* where, int openings) {
    Statement rows = database.Prepare(
        fmt::format("SELECT json FROM events WHERE agent = ?1 AND {} LIMIT ?3", where));
    for (rows.With(agent, moment, kMostEventsAround); openings > 0 && rows.Step();)
      openings -= OpensIncident(events.emplace_back(EventFromJson(rows.Text(0)))) ? 1 : 0;
  };
  read("at <= ?2 ORDER BY id DESC", 1);
  read("at > ?2 ORDER BY id", 2);
  std::ranges::sort(events, {}, &Event::id);
  return events;
}

std::optional<Event> UnwatchedAt(std::span<const Event> events, Time moment) {
  std::optional<Event> unwatched;
  for (const Event& event : events) {
    if (event.at > moment) break;
    const bool stops = event.type == EventType::kPaused || event.type == EventType::kArchived;
    unwatched = stops ? std::optional(event) : std::nullopt;
  }
  return unwatched;
}

}  // namespace

StoreReader ReaderAt(std::string address) {
  return [address = std::move(address)](absl::FunctionRef<void(Database&)> read) {
    const auto look = [&](Database& database) {
      read(database);
      return true;
    };
    return ReadStore(address, look).status();
  };
}

NearbyHistory ReadNearbyHistory(Database& database, const std::string& agent, Time moment) {
  NearbyHistory around;
  const std::vector<Event> events = EventsAround(database, agent, moment);
  around.unwatched = UnwatchedAt(events, moment);
  const std::vector<Episode> episodes = EpisodesOf(events);
  const auto nearest = std::ranges::min_element(episodes, {}, [&](const Episode& episode) {
    return std::max(episode.opened.at - moment, moment - std::min(episode.until(), moment));
  });
  if (nearest != episodes.end()) {
    around.episode = *nearest;
    // Each message is about an event of its incident.
    Statement told = database.Prepare(fmt::format(
        "SELECT {} FROM notifications WHERE agent = ?1 AND event >= ?2 AND event < ?3 ORDER BY id "
        "LIMIT ?4",
        kNotificationColumns));
    const int64_t next = nearest + 1 == episodes.end() ? INT64_MAX : (nearest + 1)->opened.id;
    for (told.With(agent, nearest->opened.id, next, kMostTold); told.Step();)
      around.told.push_back(NotificationIn(told));
  }
  Statement runs = database.Prepare(
      "SELECT record FROM runs WHERE agent = ?1 AND at <= ?2 ORDER BY number DESC LIMIT ?3");
  for (runs.With(agent, moment, kRunsAround); runs.Step();)
    around.runs.push_back(Decode<EndedRun>(runs.Text(0)));
  return around;
}

Traffic ReadTraffic(Database& database, Time pages_from) {
  Traffic traffic;
  Statement rows = database.Prepare(
      fmt::format("SELECT {} FROM notifications ORDER BY id DESC LIMIT ?1", kNotificationColumns));
  int64_t count = 0;
  for (rows.With(kMostTraffic); rows.Step();) {
    PastNotification row = NotificationIn(rows);
    if (++count == kMostTraffic) traffic.whole_from = row.queued_at;
    const bool delivered = row.progress == Name(Progress::kDelivered);
    if (delivered && row.IsPage() && row.queued_at >= pages_from) ++traffic.pages[row.agent];
    Traffic::OfReceiver& of = traffic.receivers[row.receiver];
    if (of.delivered_at) continue;
    if (delivered) of.delivered_at = row.queued_at;
    if (!of.refused && row.progress == Name(Progress::kRefused)) of.refused = std::move(row);
  }
  return traffic;
}

HistoryReader::HistoryReader(Database& database)
    : tallies_(database),
      events_(
          database.Prepare("SELECT json FROM events WHERE agent = ?1 AND at >= ?2 ORDER BY id")),
      runs_(database.Prepare("SELECT at, record FROM runs WHERE agent = ?1 AND at >= ?2")) {}

std::vector<Event> HistoryReader::EventsOf(const std::string& agent, Time from) {
  std::vector<Event> events;
  for (events_.With(agent, from); events_.Step();) events.push_back(EventFromJson(events_.Text(0)));
  return events;
}

std::vector<HistoryReader::Finish> HistoryReader::RunsOf(const std::string& agent, Time from) {
  std::vector<Finish> finishes;
  tallies_.ForEach(agent, from, kNever, [&](const Tallies::Mark& mark) {
    if (mark.outcome != RunOutcome::kMissed) finishes.push_back({mark.at, mark.outcome, mark.took});
  });
  if (finishes.empty()) return finishes;
  std::ranges::stable_sort(finishes, {}, &Finish::at);
  for (runs_.With(agent, from); runs_.Step();) {
    auto run = Decode<EndedRun>(runs_.Text(1));
    const Time at{Duration(runs_.Integer(0))};
    auto same = std::ranges::lower_bound(finishes, at, {}, &Finish::at);
    while (same != finishes.end() && same->at == at && same->run) ++same;
    if (run.outcome == RunOutcome::kMissed || same == finishes.end() || same->at != at) continue;
    same->outcome = run.outcome;
    same->run = std::move(run);
  }
  return finishes;
}

}  // namespace heartwatch
