#include "evaluator/store/report.h"

#include <algorithm>

#include "evaluator/store/agent_limits.h"
#include "evaluator/store/tenant_limits.h"

namespace heartwatch {
namespace {

// Durations are compared with as long a time before the range, up to this.
constexpr Duration kLongestComparison = 400 * 24h;

std::optional<PastEvent> StandingOf(std::string_view result) {
  if (result == kWhileDown) return PastEvent{EventType::kDown, kAtOnce};
  if (result == kWhilePaused) return PastEvent{EventType::kPaused, kAtOnce};
  return std::nullopt;
}

// Splits agents' events at their archivings.
class WatchReader {
 public:
  explicit WatchReader(Database& database)
      : events_(database.Prepare("SELECT type, at FROM events WHERE agent = ?1 ORDER BY id")),
        archivings_(database.Prepare("SELECT known_since, standing FROM events WHERE agent = ?1 "
                                     "AND type = 'AGENT_ARCHIVED' ORDER BY id")) {}

  std::vector<Watch> Read(const ReportSubject& subject) {
    std::vector<Watch> watches;
    std::vector<PastEvent> events;
    for (events_.With(subject.agent); events_.Step();) {
      const auto* const name = std::ranges::find(kNames<EventType>, events_.Text(0));
      const auto type = static_cast<EventType>(name - kNames<EventType>.begin());
      const Time at{Duration(events_.Integer(1))};
      if (type == EventType::kArchived) {
        watches.push_back({{at, at}, std::exchange(events, {})});
      } else {
        events.push_back({type, at});
      }
    }
    if (!watches.empty()) Complete(watches, subject.agent);
    if (subject.known_since && !WasArchivedMeanwhile(subject, watches))
      watches.push_back({{*subject.known_since, kNever}, std::move(events), subject.standing});
    return watches;
  }

 private:
  // Between the look at the core and this one at the store.
  static bool WasArchivedMeanwhile(const ReportSubject& subject, const std::vector<Watch>& ended) {
    return !ended.empty() && ended.back().span.from == subject.known_since &&
           ended.back().span.to > subject.known_since;
  }

  // A query of its own, so that the one for every agent needs nothing but its index.
  void Complete(std::vector<Watch>& ended, const std::string& agent) {
    archivings_.With(agent);
    for (auto watch = ended.begin(); archivings_.Step(); ++watch) {
      watch->span.from = archivings_.TimeAt(0).value_or(watch->span.to);
      watch->standing = StandingOf(archivings_.Text(1));
    }
  }

  Statement events_;
  Statement archivings_;
};

// An agent that has as many events as it may has lost those before.
Time EventsWholeFrom(const std::vector<Watch>& watches) {
  int64_t count = 0;
  for (const Watch& watch : watches) count += std::ssize(watch.events) + 1;
  if (count < AgentLimits::kMostEvents) return kAtOnce;
  return watches[0].events.empty() ? watches[0].span.to : watches[0].events[0].at;
}

// The tallies of 0.2.0 have no durations, but the runs that are still kept do.
void AddUntallied(const std::string& agent, TimeRange range, Statement& rows,
                  std::vector<TimedRun>& timed) {
  for (const TimedRun& run : timed) range.to = std::min(range.to, run.ended);
  for (rows.With(agent, range.from, range.to); rows.Step();)
    timed.push_back(
        {Time(Duration(rows.Integer(0))), Duration(rows.Integer(1)), rows.Integer(2) != 0});
}

}  // namespace

absl::StatusOr<std::vector<AgentReport>> ReadReport(const std::string& address,
                                                    std::span<const ReportSubject> subjects,
                                                    TimeRange range, const Config& config) {
  return ReadStore(address, [&](Database& database) {
    Tallies tallies(database);
    WatchReader reader(database);
    Statement durations = database.Prepare(
        "SELECT at, duration, succeeded FROM runs WHERE agent = ?1 AND at >= ?2 AND at < ?3 AND "
        "duration IS NOT NULL ORDER BY number");
    const std::map<std::string, Time> tenant_cuts = ReadTenantCuts(database);
    std::vector<AgentReport> reports;
    reports.reserve(subjects.size());
    for (const ReportSubject& subject : subjects) {
      AgentReport& report = reports.emplace_back();
      report.agent = subject.agent;
      const std::vector<Watch> watches = reader.Read(subject);
      const bool never_archived = subject.known_since && watches.size() == 1;
      const bool may_have_runs = !never_archived || subject.has_runs;
      Time from = std::max(range.from, EventsWholeFrom(watches));
      if (may_have_runs) from = std::max(from, tallies.WholeFrom(subject.agent));
      if (const auto cut = tenant_cuts.find(config.ShareOf(subject.agent));
          cut != tenant_cuts.end())
        from = std::max(from, cut->second);
      report.availability = AvailabilityOf(watches, {from, range.to});
      if (!may_have_runs) continue;
      const TimeRange timed{from - std::min(range.to - range.from, kLongestComparison), range.to};
      TalliedRuns runs = tallies.Read(subject.agent, timed.from, from, range.to);
      if (runs.any_untimed) AddUntallied(subject.agent, timed, durations, runs.timed);
      report.counts = runs.counts;
      report.durations = DurationsOf(std::move(runs.timed), from);
    }
    return reports;
  });
}

}  // namespace heartwatch
