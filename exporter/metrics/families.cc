#include "exporter/metrics/families.h"

#include <cmath>

namespace heartwatch {
namespace {

// One series, or none if the agent has no such value.
void AddValue(const AgentSample& agent, double value, SeriesText& series) {
  if (!std::isnan(value)) series.Begin(agent.id).End(value);
}

template <auto kMember>
void AddMember(const AgentSample& agent, SeriesText& series) {
  AddValue(agent, agent.*kMember, series);
}

template <auto kMember>
void AddActivity(const AgentSample& agent, SeriesText& series) {
  AddValue(agent, *agent.activity.*kMember, series);
}

void AddStatus(const AgentSample& agent, SeriesText& series) {
  for (const std::string_view bucket : kNames<Bucket>) {
    series.Begin(agent.id).Label("status", bucket).End(bucket == Name(agent.bucket) ? 1 : 0);
  }
}

void AddFiring(const AgentSample& agent, SeriesText& series) {
  if (agent.reason) series.Begin(agent.id).Label("reason", Name(*agent.reason)).End(1);
}

void AddSuppressed(const AgentSample& agent, SeriesText& series) {
  if (agent.suppressed) series.Begin(agent.id).End(1);
}

void AddPaused(const AgentSample& agent, SeriesText& series) {
  if (agent.state == State::kPaused) series.Begin(agent.id).End(1);
}

void AddInfo(const AgentSample& agent, SeriesText& series) {
  series.Begin(agent.id).Label("kind", Name(agent.settings->kind)).Label("version", agent.version);
  series.Label("reported_status", std::isnan(agent.heard_at) ? "" : Name(agent.status));
  for (const auto& [name, value] : agent.settings->labels) series.Label(name, value);
  for (const auto& [name, value] : *agent.activity->pushed_labels) series.Label(name, value);
  series.End(1);
}

void AddInstances(const AgentSample& agent, SeriesText& series) {
  if (agent.instances > 0 || agent.settings->min_instances > 1)
    series.Begin(agent.id).End(agent.instances);
}

void AddDrift(const AgentSample& agent, SeriesText& series) {
  if (agent.settings->expected_version.empty() || agent.version.empty()) return;
  series.Begin(agent.id).End(agent.drifted ? 1 : 0);
}

void AddRunValues(const AgentSample& agent, SeriesText& series) {
  for (const auto& [name, value] : *agent.activity->values)
    series.Begin(agent.id).Label("name", name).End(value);
}

using S = AgentSample;

constexpr std::array<AgentFamily, 16> kFamilies{{
    {"heartbeat_age_seconds",
     "The time since the last heartbeat or, if there has been none, since the agent was declared.",
     AddMember<&S::age>},
    {"heartbeat_status",
     "Three series, ok, degraded and down, of which the one that fits the heartbeat's age is 1.",
     AddStatus, "status"},
    {"restarts_in_window", "Restarts within the crashloop window, since the latest deploy.",
     AddMember<&S::restarts_in_window>},
    {"restarts_total", "Restarts since the agent was first seen.",
     AddActivity<&S::Activity::restarts_total>},
    {"last_heartbeat_timestamp_seconds", "When the last heartbeat arrived.",
     AddMember<&S::heard_at>},
    {"deadline_timestamp_seconds",
     "When the heartbeat's status becomes down. It is absent if the schedule has no more runs.",
     AddMember<&S::deadline>},
    {"alert_firing", "1 while the agent is down, and otherwise absent.", AddFiring, "reason"},
    {"alert_suppressed",
     "1 while the agent is down and something holds its page, and otherwise absent.",
     AddSuppressed},
    {"agent_paused", "1 while the agent is paused, and otherwise absent.", AddPaused},
    {"agent_info", "Always 1. It also carries the agent's own labels.", AddInfo,
     "kind version reported_status"},
    {"instances", "How many named instances have been heard within the threshold.", AddInstances},
    {"consecutive_failures", "Failures in a row, as the agent reports them.",
     AddMember<&S::consecutive_failures>},
    {"last_success_timestamp_seconds", "When the agent last succeeded, as it reports that.",
     AddMember<&S::last_success>},
    {"run_duration_seconds", "How long the last run that had both a start and a finish took.",
     AddActivity<&S::Activity::run_duration>},
    {"run_value", "A number that the last run reported.", AddRunValues, "name"},
    {"version_drift", "1 if the version is not the expected one. It is absent if none is expected.",
     AddDrift},
}};

}  // namespace

std::span<const AgentFamily> AgentFamilies() { return kFamilies; }

}  // namespace heartwatch
