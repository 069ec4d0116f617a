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

void ListMissedJob(int64_t job, int64_t cause, const Fleet& fleet, Roster& roster, Time now) {
  if (!HasMissedRun(fleet.Get(roster.AgentOf(job)))) return;
  const Roster::Visit visit(roster);
  const Incident& incident = Existing(roster.WithId(job), "the job's incident");
  if (incident.listed_in == cause) return;
  roster.Edit(job)->listed_in = cause;
  Incident& above = Existing(roster.Edit(cause), "the cause's incident");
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

void ReleaseJobsWith(const Incident& job, const Fleet& fleet, Roster& roster, Time now) {
  const std::string& cause = job.blame.cause;
  const Agent* above = fleet.Find(cause);
  if (cause.empty() || (above != nullptr && above->IsDown()) ||
      !HasMissedRun(fleet.Get(job.agent())))
    return;

  StringMap<std::vector<int64_t>> waiting;  // By the name of each first addressee.
  // Look behind every possible cause, since a job may be blaming a late parent just now.
  std::vector<int64_t> ids;
  for (const Agent* holder : fleet.PossibleCauses(fleet.Get(job.agent())))
    std::ranges::copy(roster.Behind(holder->id, kMostJobsAtOnce - ids.size()),
                      std::back_inserter(ids));
  for (const int64_t id : ids) {
    const Roster::Visit visit(roster);
    const Incident& other = *roster.WithId(id);
    const Agent& agent = fleet.Get(other.agent());
    if (other.blame.outlasted != cause || !HasMissedRun(agent) ||
        CatchingUpUntil(agent, fleet.gaps()))
      continue;
    for (const std::string& name : FirstToHear(other, agent)) waiting[name].push_back(id);
  }

  for (std::vector<int64_t> released{job.id()}; !released.empty();) {
    const Roster::Visit visit(roster);
    const Incident& one = *roster.WithId(released.back());
    released.pop_back();
    for (const std::string& name : FirstToHear(one, fleet.Get(one.agent()))) {
      for (const int64_t id : std::exchange(waiting[name], {})) {
        const Roster::Visit visit_other(roster);
        Incident& other = *roster.Edit(id);
        if (other.blame.on == Blame::On::kItself) continue;
        roster.SetBlame(other, {Blame::On::kItself, cause});
        roster.SetTimer(other, now);
        released.push_back(id);
      }
    }
  }
}

}  // namespace heartwatch
