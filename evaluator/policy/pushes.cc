#include "evaluator/policy/pushes.h"

#include "evaluator/policy/run_rules.h"

namespace heartwatch {
namespace {

// How long a stream may be silent: the default threshold for heartbeats.
constexpr Duration kStreamThreshold = 10min;

// A batch job may push its progress for a while, and then has simply ended.
constexpr Duration kShortestStream = 5min;

// Within one run, this many pushes with new values are kept in the history.
constexpr int64_t kMostQuickRuns = 5;

// A DELETE that comes later than this after the last push is not the job's own.
constexpr Duration kLatestGoodbye = 10min;

}  // namespace

Labels LabelsOf(const Agent& agent) {
  Labels labels = agent.settings->labels;
  labels.insert(agent.pushes->labels.begin(), agent.pushes->labels.end());
  return labels;
}

Labels AsAgentLabels(const Labels& group) {
  Labels labels;
  for (const auto& [name, value] : group) {
    const bool taken = Contains(kReservedLabels, name) || name == "severity" || name == "reason";
    if (!value.empty())
      labels[taken ? "exported_" + name : name] = Shorten(OneLine(value), kMaxInstanceBytes);
  }
  return labels;
}

std::optional<PushDue> DueByPushes(const Agent& agent) {
  const Pushes& pushes = *agent.pushes;
  const Settings& settings = *agent.settings;
  if (const AllGroups& all = *pushes.all; all.hosts_page && !settings.IsDeclared()) {
    return PushDue{all.due.value_or(kNever), all.grace,
                   "Every group of this job has stopped pushing."};
  }
  if (!pushes.streams || !settings.Learns()) return std::nullopt;
  return PushDue{agent.SilentSince() + kStreamThreshold / 2,
                 settings.grace.value_or(kStreamThreshold / 2),
                 "It pushed every few seconds, and has stopped without deleting its group."};
}

bool IsOfNewSuccess(const Agent& agent, const std::optional<LastSuccess>& success) {
  if (!agent.heard_at || agent.pushes->success_metric.empty()) return true;
  return success && success->at != Time() && success->at != agent.last_success;
}

bool AddsNothing(const Agent& agent, const Heartbeat& beat, Time now) {
  const Settings& settings = *agent.settings;
  const Pushes& pushes = *agent.pushes;
  const Work& work = *agent.work;
  const Duration early = settings.schedule ? settings.early : 0s;
  if (now - pushes.reported_at >= kOneRun || now >= Plus(agent.due, -early) || agent.IsPaused() ||
      agent.archival || !work.runs.empty() || beat.of_groups != static_cast<bool>(pushes.all)) {
    return false;
  }
  if (beat.type == BeatType::kHeartbeat) return true;
  if (settings.max_runs || settings.max_failure_rate) return false;
  if (!JudgeRun(settings, beat, std::nullopt).good)
    return agent.holding.Has(Reason::kFailed) && beat.message == agent.symptoms->message;
  return !agent.IsDown() && work.failures.empty() &&
         (pushes.quick_runs >= kMostQuickRuns || beat.values == work.values);
}

// A job that comes back after it has stopped without a DELETE may stop so again. It must then
// stream for twice as long before its silence is taken for a death.
void NoteStream(const Agent& agent, Pushes& pushes, Time steady_since, const Gaps& gaps, Time now) {
  const Time heard = agent.SilentSince();
  if (pushes.stream_since && now - heard >= kStreamThreshold) {
    if (!gaps.AnyAfter(heard))
      pushes.longest_stream = std::max(pushes.longest_stream, heard - *pushes.stream_since);
    pushes.stream_since.reset();
  }
  if (!pushes.stream_since && now - steady_since >= kOneRun) pushes.stream_since = steady_since;
  pushes.streams =
      pushes.stream_since && pushes.success_metric.empty() &&
      (pushes.streams || now - steady_since >= kOneRun) &&
      now - *pushes.stream_since >= std::max(kShortestStream, 2 * pushes.longest_stream);
}

void NoteHost(const Agent& host, AllGroups& all) {
  all.hosts_page = true;
  all.due.reset();
  all.longest_life = std::max(all.longest_life, host.SilentSince() - host.pushes->first_at);
  if (host.due == kNever || (host.due <= all.hosts_due && host.id != all.last_host)) return;
  all.hosts_due = host.due;
  all.last_host = host.id;
}

Duration NeededLife(const Agent& host) {
  return host.pushes->needed_life.value_or(3 * (host.due - host.pushes->first_at) / 4);
}

bool HasLasted(const Agent& host, const AllGroups& all) {
  return all.longest_life >= NeededLife(host) || host.settings->IsDeclared();
}

//  host due        its deadline
//     ├─────────────────┼────────────────┤ its page may wait one more grace
//          last host due ├───────┤ half a grace late: all are lost
std::optional<Time> AllHostsLostAt(const Agent& host, const Agent& job, Time now) {
  const AllGroups& all = *job.pushes->all;
  const Time lost_at = std::max(all.hosts_due + host.Grace() / 2, now);
  const bool in_sight = lost_at == now || (job.SilentSince() < host.due && all.hosts_due <= now);
  if (!in_sight || !all.hosts_page || all.due || job.IsPaused()) return std::nullopt;
  return lost_at;
}

// A script that deletes old groups must not end the watch over a job between two of its runs. Nor
// may a job's own DELETE erase the failure that it has just reported.
bool OutlastsDelete(const Agent& agent, Pushes& pushes, Time now) {
  const Settings& settings = *agent.settings;
  const Duration silence = now - agent.SilentSince();
  const bool swept_before = silence > kLatestGoodbye && std::exchange(pushes.swept, true);
  const bool has_slots =
      settings.schedule || (settings.timing == Timing::kGiven && settings.interval >= 1h);
  const bool stays = !agent.job || swept_before ||
                     (silence < kOneRun && !agent.work->failures.empty()) ||
                     (has_slots && (settings.IsDeclared() || pushes.job.empty()));
  pushes.stream_since.reset();
  pushes.streams = false;
  pushes.longest_stream = {};
  pushes.reported_at = {};
  if (!stays) pushes.success_metric.clear();
  return stays;
}

void NoteUnswept(Pushes& pushes, Duration silence) { pushes.swept &= silence <= kLatestGoodbye; }

}  // namespace heartwatch
