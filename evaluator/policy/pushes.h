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

// Those that are no further apart than this may be heartbeats.
inline constexpr Duration kSteadyPace = 30s;

struct LastSuccess {
  std::string metric;
  Time at;  // On the pusher's clock.
};

// Those of its group, under those of its settings.
Labels LabelsOf(const Agent& agent);

// A group's labels as an agent may have them. None takes the place of one that heartwatch sets.
Labels AsAgentLabels(const Labels& group);

struct PushDue {
  Time at;
  Duration grace;
  std::string_view why;  // For its page.
};

// When its next report is due, if its pushes decide that and its schedule does not.
std::optional<PushDue> DueByPushes(const Agent& agent);

// Whether the push stands for a run. Once an agent has pushed the time of a success, only a push
// that moves that time does.
bool IsOfNewSuccess(const Agent& agent, const std::optional<LastSuccess>& success);

// Whether the report says no more than that its agent is still there, so soon after the last run.
bool AddsNothing(const Agent& agent, const Heartbeat& beat, Time now);

// Call it before the agent takes a report. `steady_since` is that of the group which pushed.
void NoteStream(const Agent& agent, Pushes& pushes, Time steady_since, const Gaps& gaps, Time now);

// On the job's agent, after one of its hosts has reported.
void NoteHost(const Agent& host, AllGroups& all);

// Whether it has been shown that the groups of this job come back, as hosts do.
bool HasLasted(const Agent& host, const AllGroups& all);

// How long a group must have lived to show that, for a host that is about to be missed.
Duration NeededLife(const Agent& host);

// When the job will have lost all its hosts, if that is in sight as this one is about to be missed.
std::optional<Time> AllHostsLostAt(const Agent& host, const Agent& job, Time now);

// Whether the agent is still expected after its group is deleted.
bool OutlastsDelete(const Agent& agent, Pushes& pushes, Time now);

// A push has found the agent's group still there, after this long.
void NoteUnswept(Pushes& pushes, Duration silence);

}  // namespace heartwatch
