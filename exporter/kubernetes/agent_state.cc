#include "exporter/kubernetes/agent_state.h"

#include "exporter/kubernetes/json.h"

namespace heartwatch::kubernetes {
namespace {

Health HealthOf(Element json) {
  return ParseName<Health>(TextOf(json, "/reportedStatus")).value_or(Health::kHealthy);
}

}  // namespace

AgentState ReadAgentState(Element agent) {
  AgentState state;
  state.known = true;
  state.declared_by = ParseName<Source>(TextOf(agent, "/declaredBy")).value_or(Source::kBuiltIn);
  state.declaration = TextOf(agent, "/declaration");
  // Earlier releases marked suspension in the description. Declaring the agent again replaces that.
  state.suspended = !TextOf(agent, "/declaration/labels/" + std::string(kSuspendedLabel)).empty() ||
                    TextOf(agent, "/description").starts_with("Suspended Kubernetes ");
  for (const Element parent : ItemsAt(agent, "/dependsOn")) {
    state.parents.push_back(TextOf(parent, ""));
  }

  state.kind = ParseName<Kind>(TextOf(agent, "/kind")).value_or(Kind::kAlwaysOn);
  for (const auto& [key, length] : {std::pair{"interval", &state.interval},
                                    {"grace", &state.grace},
                                    {"max_runtime", &state.max_runtime},
                                    {"max_degraded", &state.max_degraded},
                                    {"crashloop_window", &state.crashloop_window}}) {
    const std::string text = TextOf(agent, std::string("/settings/") + key + "/value");
    *length = ParseDuration(text).value_or(*length);
  }
  state.ok_exit_codes.clear();
  const std::string codes = TextOf(agent, "/settings/ok_exit_codes/value");
  for (const std::string_view code : Split(codes, ',')) {
    state.ok_exit_codes.push_back(ParseInteger(Trim(code)).value_or(0));
  }
  state.grace_is_declared = !TextOf(agent, "/declaration/grace").empty();
  state.max_runtime_is_chosen = !TextOf(agent, "/settings/max_runtime/value").empty();
  if (!state.max_runtime_is_chosen) state.max_runtime = RunLengths{.runs = 1}.Limit(state.grace);

  state.status = HealthOf(agent);
  state.message = TextOf(agent, "/message");
  state.heard = TimeAt(agent, "/lastHeartbeatAt");
  state.down_since = TimeAt(agent, "/alert/since");
  state.degraded_too_long = TextOf(agent, "/alert/reason") == Name(Reason::kDegradedTooLong);
  for (const Element instance : ItemsAt(agent, "/instances")) {
    state.instances[TextOf(instance, "/instance")] = {
        TimeAt(instance, "/lastHeartbeatAt").value_or(Time()), HealthOf(instance),
        TextOf(instance, "/message")};
  }
  state.held_paused = TextOf(agent, "/manualResume") == "true";
  state.last_run_failed = NumberAt(agent, "/failedRuns") > 0;
  state.last_success = TimeAt(agent, "/lastSuccessAt");
  state.cluster = TextOf(agent, "/labels/" + std::string(kClusterLabel));
  return state;
}

KnownRuns ReadKnownRuns(Element listing) {
  KnownRuns runs;
  for (const Element run : ItemsAt(listing, "/runs")) {
    const std::string id = TextOf(run, "/runId");
    const std::string outcome = TextOf(run, "/outcome");
    if (id.empty()) continue;
    const std::optional<Time> heard = std::max(TimeAt(run, "/startedAt"), TimeAt(run, "/endedAt"));
    runs.last_heard = std::max(runs.last_heard, heard.value_or(Time()));
    if (outcome == "running") {
      runs.open[id] = TimeAt(run, "/startedAt").value_or(Time());
    } else if (outcome != Name(RunOutcome::kLost)) {
      runs.ended.insert(id);
    }
    runs.timed |=
        outcome == Name(RunOutcome::kSucceeded) && !TextOf(run, "/durationSeconds").empty();
  }
  return runs;
}

std::string Paragraph(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return Join(sentences, " ");
}

}  // namespace heartwatch::kubernetes
