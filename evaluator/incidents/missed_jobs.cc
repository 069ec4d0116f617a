#include "evaluator/incidents/missed_jobs.h"

#include "evaluator/incidents/waiting.h"
#include "evaluator/policy/runs.h"

namespace heartwatch {
namespace {

// The addressees of the incident's first steps. A tenant's name stands for its receivers.
std::vector<std::string> FirstToHear(const Incident& incident, const Agent& agent) {
  std::vector<std::string> names = agent.settings->tenants;
  const std::vector<Step>& steps = *incident.ladder.steps;
  for (const Step& step : steps) {
    if (step.after == steps.front().after) AddMissing(step.Addressees(), names);
  }
  return names;
}

}  // namespace

void ListMissedJob(int64_t job, int64_t cause, const Fleet& fleet, IncidentTable& table, Time now) {
  if (!HasMissedRun(fleet.Get(table.AgentOf(job)))) return;
  const IncidentTable::Visit visit(table);
  const Incident& incident = Existing(table.WithId(job), "the job's incident");
  if (incident.listed_in == cause) return;
  table.Edit(job)->listed_in = cause;
  Incident& above = Existing(table.Edit(cause), "the cause's incident");
  MissedJobs& missed = above.missed_behind;
  if (Contains(missed.latest, incident.agent())) return;
  // The page for a job that has stopped pushing already covers all its hosts, so this is no news.
  const bool known = fleet.Get(incident.agent()).pushes->job == above.agent() &&
                     fleet.Get(above.agent()).holding.Has(Reason::kHeartbeatStale);
  if (!known) above.missed_news_at = now;
  ++missed.count;
  if (missed.latest.size() == MissedJobs::kMostNamed) missed.latest.erase(missed.latest.begin());
  missed.latest.push_back(incident.agent());
}

void ReleaseJobsWith(const Incident& job, const Fleet& fleet, IncidentTable& table, Time now) {
  const std::string& cause = job.blame.cause;
  const Agent* above = fleet.Find(cause);
  if (cause.empty() || (above != nullptr && above->IsDown()) ||
      !HasMissedRun(fleet.Get(job.agent())))
    return;

  StringMap<std::vector<int64_t>> waiting;  // By the name of each first addressee.
  // Look behind every possible cause, since a job may be blaming a late parent just now.
  std::vector<int64_t> ids;
  for (const Agent* holder : fleet.PossibleCauses(fleet.Get(job.agent())))
    std::ranges::copy(table.Behind(holder->id, kMostJobsAtOnce - ids.size()),
                      std::back_inserter(ids));
  for (const int64_t id : ids) {
    const IncidentTable::Visit visit(table);
    const Incident& other = *table.WithId(id);
    const Agent& agent = fleet.Get(other.agent());
    if (other.blame.outlasted != cause || !HasMissedRun(agent) ||
        CatchingUpUntil(agent, fleet.gaps()))
      continue;
    for (const std::string& name : FirstToHear(other, agent)) waiting[name].push_back(id);
  }

  for (std::vector<int64_t> released{job.id()}; !released.empty();) {
    const IncidentTable::Visit visit(table);
    const Incident& one = *table.WithId(released.back());
    released.pop_back();
    for (const std::string& name : FirstToHear(one, fleet.Get(one.agent()))) {
      for (const int64_t id : std::exchange(waiting[name], {})) {
        const IncidentTable::Visit visit_other(table);
        Incident& other = *table.Edit(id);
        if (other.blame.on == Blame::On::kItself) continue;
        table.SetBlame(other, {Blame::On::kItself, cause});
        table.SetTimer(other, now);
        released.push_back(id);
      }
    }
  }
}

}  // namespace heartwatch
