#pragma once

#include "evaluator/policy/agent.h"

// The rules for agents that report by pushing metrics.
//
// Each push of a group with more labels than `job` goes to the job's agent. A group that may be a
// host's also has an agent of its own, behind that one. The hosts' agents page, and the job's only
// when all of them are late. A group that turns out to have been one run's loses its agent, and the
// job's takes over the watch.

namespace heartwatch {

// Pushes that are closer together than this belong to one run.
inline constexpr Duration kOneRun = 1min;

// Pushes that are no further apart than this may be heartbeats.
inline constexpr Duration kSteadyPace = 30s;

struct LastSuccess {
  std::string metric;
  Time at;  // On the pusher's clock.
};

// The labels from the agent's settings, plus those of its pushed group. The settings win a clash.
Labels LabelsOf(const Agent& agent);

// A group's labels, made fit for an agent. Names that heartwatch sets get the prefix `exported_`.
Labels AsAgentLabels(const Labels& group);

struct PushDue {
  Time at;
  Duration grace;
  std::string_view why;  // A sentence for the page.
};

// When the agent's next report is due, if its pushes decide that instead of its schedule.
std::optional<PushDue> DueByPushes(const Agent& agent);

// Whether the push stands for a run. Once an agent has pushed the time of a success, only a push
// that moves that time does.
bool IsOfNewSuccess(const Agent& agent, const std::optional<LastSuccess>& success);

// Whether the report only repeats the last run, so soon after it that it need not be kept as one.
bool AddsNothing(const Agent& agent, const Heartbeat& beat, Time now);

// Decides whether the agent's pushes are a stream of heartbeats. Call it before the agent takes the
// report. `steady_since` is when the group's pushes began to come seconds apart.
void NoteStream(const Agent& agent, Pushes& pushes, Time steady_since, const Gaps& gaps, Time now);

// Updates the job's `all` after one of its hosts has reported.
void NoteHost(const Agent& host, AllGroups& all);

// Whether a group of this job has lived long enough to show that the groups are hosts, not runs.
bool HasLasted(const Agent& host, const AllGroups& all);

// How long a group must have lived for HasLasted, given a host that is about to be missed.
Duration NeededLife(const Agent& host);

// For a host that is about to be missed: when all the job's hosts will count as lost, if they seem
// to be going the same way.
std::optional<Time> AllHostsLostAt(const Agent& host, const Agent& job, Time now);

// Whether the agent is still expected after its group is deleted.
bool OutlastsDelete(const Agent& agent, Pushes& pushes, Time now);

// Notes that a push found the group undeleted after `silence`. If that is long, nothing sweeps it.
void NoteUnswept(Pushes& pushes, Duration silence);

}  // namespace heartwatch
