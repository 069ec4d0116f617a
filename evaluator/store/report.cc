#include "evaluator/store/report.h"

#include <algorithm>

namespace heartwatch {
namespace {

std::vector<PastEvent> EventsOf(const ReportSubject& subject, Statement& rows) {
  std::vector<PastEvent> events;
  for (rows.With(subject.agent); rows.Step();) {
    const auto* const type = std::ranges::find(kNames<EventType>, rows.Text(0));
    events.push_back({static_cast<EventType>(type - kNames<EventType>.begin()),
                      Time(Duration(rows.Integer(1)))});
  }
  if (subject.standing &&
      std::ranges::count(events, subject.standing->type, &PastEvent::type) == 0) {
    events.insert(
        std::ranges::find_if(
            events, [&](const PastEvent& event) { return event.at >= subject.standing->at; }),
        *subject.standing);
  }
  return events;
}

void AddDurations(AgentReport& report, Statement& rows) {
  std::vector<Duration> good;
  while (rows.Step()) {
    report.latest_duration = Duration(rows.Integer(0));
    if (rows.Integer(1) != 0) good.push_back(*report.latest_duration);
  }
  if (good.empty()) return;
  std::ranges::sort(good);
  report.usual_duration = (good[(good.size() - 1) / 2] + good[good.size() / 2]) / 2;
}

}  // namespace

absl::StatusOr<std::vector<AgentReport>> ReadReport(const std::string& address,
                                                    std::span<const ReportSubject> subjects,
                                                    TimeRange range) {
  return ReadStore(address, [&](Database& database) {
    Tallies tallies(database);
    Statement events = database.Prepare("SELECT type, at FROM events WHERE agent = ?1 ORDER BY id");
    Statement durations = database.Prepare(
        "SELECT duration, succeeded FROM runs WHERE agent = ?1 AND at >= ?2 AND at < ?3 AND "
        "duration IS NOT NULL ORDER BY number");
    std::vector<AgentReport> reports;
    reports.reserve(subjects.size());
    for (const ReportSubject& subject : subjects) {
      AgentReport& report = reports.emplace_back();
      report.agent = subject.agent;
      report.availability = AvailabilityOf(EventsOf(subject, events), subject.known_since, range);
      if (!subject.has_runs) continue;
      report.counts = tallies.Count(subject.agent, range.from, range.to);
      AddDurations(report, durations.With(subject.agent, range.from, range.to));
    }
    return reports;
  });
}

}  // namespace heartwatch
