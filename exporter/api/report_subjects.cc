#include "exporter/api/report_subjects.h"

#include "evaluator/store/archived.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/archived.h"

namespace heartwatch {
namespace {

ReportSubject SubjectOf(const Agent& agent, const Core& core) {
  const Clock& clock = core.clock();
  ReportSubject subject{agent.id, clock.ToWall(agent.known_since), agent.work->runs_ended > 0, {}};
  if (agent.IsPaused())
    subject.standing = {EventType::kPaused, clock.ToWall(*agent.interruptions->paused_at)};
  const Incident* incident = agent.IsDown() ? core.incidents().OfAgent(agent.id) : nullptr;
  if (incident != nullptr) subject.standing = {EventType::kDown, incident->opened.at};
  return subject;
}

// The one agent, watched or archived, that `match` means because it is its id. Empty for a glob.
absl::StatusOr<std::string> IdNamedBy(const Call& call, const std::string& match) {
  if (match.empty()) return match;
  if (const std::optional<std::string> watched = operations::NamedBy(call, match)) return *watched;
  const absl::Status archived = FindArchived(call, match);
  if (!archived.ok() && !absl::IsNotFound(archived)) return archived;
  return archived.ok() ? match : "";
}

}  // namespace

// The core comes before the store, so that an agent which is archived meanwhile is in one of them.
absl::StatusOr<std::vector<ReportSubject>> FindReportSubjects(const Call& call, TimeRange range,
                                                              const std::string& after,
                                                              size_t most) {
  std::vector<ReportSubject> subjects;
  if (range.from >= range.to) return subjects;
  const absl::StatusOr<std::string> given = call.Match();
  if (!given.ok()) return given.status();
  const std::string& match = *given;
  const absl::StatusOr<std::string> named = IdNamedBy(call, match);
  if (!named.ok()) return named.status();

  std::vector<ReportSubject> watched;
  const auto collect = [&](const Agent& agent, const Core& core, Time) {
    if ((named->empty() || agent.id == *named) && core.clock().ToWall(agent.known_since) < range.to)
      watched.push_back(SubjectOf(agent, core));
    return watched.size() < most;
  };
  call.ScanAgents(collect, after, match);
  call.AwaitRuns(*named);

  const auto fits = [&](const std::string& id) {
    if (!named->empty()) return id == *named;
    return (match.empty() || GlobMatches(match, id)) &&
           (call.caller.SeesAll() || call.caller.Sees(call.config.TenantsOf(id)));
  };
  ArchivedQuery query{range, call.PrefixesFor(match), after, *named, fits, most};
  if (!named->empty()) query.prefixes = {*named};
  if (watched.size() == most) query.through = watched.back().agent;
  const auto ids = ReadArchivedIds(call.backend.store_address, query);
  if (!ids.ok()) return ids.status();

  std::vector<ReportSubject> archived;
  for (const std::string& id : *ids) archived.push_back({id, std::nullopt, true, {}});
  std::ranges::set_union(watched, archived, std::back_inserter(subjects), {}, &ReportSubject::agent,
                         &ReportSubject::agent);
  subjects.resize(std::min(subjects.size(), most));
  return subjects;
}

}  // namespace heartwatch
