#include "exporter/kubernetes/catch_up.h"

#include "exporter/kubernetes/jobs.h"

namespace heartwatch::kubernetes {
namespace {

Jobs UnseenSuccess(Time at, const Jobs& shown, const KnownRuns& known) {
  const auto is_it = [&](const auto& entry) { return entry.second.completed == at; };
  if (std::ranges::any_of(shown, is_it)) return {};
  // Kubernetes drops the fraction of a second.
  const auto gone = std::ranges::find_if(known.open, [&](const auto& run) {
    return !shown.contains(run.first) && run.second < at + 1s;
  });
  Jobs unseen;
  Job& job = unseen[gone != known.open.end() ? gone->first : FormatTime(at)];
  job.finished = job.created = at;
  return unseen;
}

// Whether a Job was started while the watcher was away, is gone, and left no success.
bool FailedUnseen(const Object& object, const Jobs& shown, Time away_since) {
  const auto is_it = [&](const auto& entry) { return entry.second.created >= object.last_slot; };
  return object.last_slot > away_since && object.last_success < object.last_slot &&
         std::ranges::none_of(shown, is_it);
}

}  // namespace

Jobs CatchUp(const Object& object, const Jobs& shown, std::optional<Time> told_success,
             Time watched_until, KnownRuns& known) {
  Jobs unseen = object.last_success && object.last_success > told_success
                    ? UnseenSuccess(*object.last_success, shown, known)
                    : Jobs();
  std::optional<Time> told_until = told_success;
  const Job* latest = unseen.empty() ? nullptr : &unseen.begin()->second;
  for (const auto& [id, job] : shown) {
    if (!job.finished) continue;
    if (known.ended.contains(id)) told_until = std::max(told_until, job.finished);
    if (latest == nullptr || OrderOf(job) > OrderOf(*latest)) latest = &job;
  }
  for (const auto& [id, job] : shown) {
    const bool old = !job.finished ? job.created < told_success
                     : told_until  ? job.finished <= told_until
                                   : &job != latest && job.finished < watched_until;
    if (old && !known.open.contains(id)) known.ended.insert(id);
  }
  // An old success says nothing once a later Job is known to have failed.
  std::erase_if(unseen, [&](const auto& entry) {
    return entry.second.finished < told_until && !known.open.contains(entry.first);
  });
  if (object.last_slot && FailedUnseen(object, shown, std::max(watched_until, known.last_heard))) {
    Job& job = unseen["slot " + FormatTime(*object.last_slot)];
    job.finished = job.created = *object.last_slot;
    job.failure = "it left no success";
  }
  return unseen;
}

}  // namespace heartwatch::kubernetes
