#include "exporter/kubernetes/standing.h"

#include "exporter/kubernetes/json.h"

namespace heartwatch::kubernetes {
namespace {

Health HealthOf(Element json) {
  return ParseName<Health>(TextOf(json, "/reportedStatus")).value_or(Health::kHealthy);
}

}  // namespace

Standing ReadStanding(Element agent) {
  Standing standing;
  standing.known = true;
  standing.declared_by = ParseName<Source>(TextOf(agent, "/declaredBy")).value_or(Source::kBuiltIn);
  standing.declaration = TextOf(agent, "/declaration");
  // Earlier releases marked suspension in the description. Declaring the agent again replaces that.
  standing.suspended =
      !TextOf(agent, "/declaration/labels/" + std::string(kSuspendedLabel)).empty() ||
      TextOf(agent, "/description").starts_with("Suspended Kubernetes ");
  for (const Element parent : ItemsAt(agent, "/dependsOn")) {
    standing.parents.push_back(TextOf(parent, ""));
  }

  standing.kind = ParseName<Kind>(TextOf(agent, "/kind")).value_or(Kind::kAlwaysOn);
  for (const auto& [key, length] : {std::pair{"interval", &standing.interval},
                                    {"grace", &standing.grace},
                                    {"max_runtime", &standing.max_runtime},
                                    {"max_degraded", &standing.max_degraded},
                                    {"crashloop_window", &standing.crashloop_window}}) {
    const std::string text = TextOf(agent, std::string("/settings/") + key + "/value");
    *length = ParseDuration(text).value_or(*length);
  }
  standing.ok_exit_codes.clear();
  const std::string codes = TextOf(agent, "/settings/ok_exit_codes/value");
  for (const std::string_view code : Split(codes, ',')) {
    standing.ok_exit_codes.push_back(ParseInteger(Trim(code)).value_or(0));
  }
  standing.grace_is_declared = !TextOf(agent, "/declaration/grace").empty();
  standing.max_runtime_is_chosen = !TextOf(agent, "/settings/max_runtime/value").empty();
  if (!standing.max_runtime_is_chosen)
    standing.max_runtime = RunLengths{.runs = 1}.Limit(standing.grace);

  standing.status = HealthOf(agent);
  standing.message = TextOf(agent, "/message");
  standing.heard = TimeAt(agent, "/lastHeartbeatAt");
  standing.down_since = TimeAt(agent, "/alert/since");
  standing.degraded_too_long = TextOf(agent, "/alert/reason") == Name(Reason::kDegradedTooLong);
  for (const Element instance : ItemsAt(agent, "/instances")) {
    standing.instances[TextOf(instance, "/instance")] = {
        TimeAt(instance, "/lastHeartbeatAt").value_or(Time()), HealthOf(instance),
        TextOf(instance, "/message")};
  }
  standing.held_paused = TextOf(agent, "/manualResume") == "true";
  standing.last_run_failed = NumberAt(agent, "/failedRuns") > 0;
  standing.last_success = TimeAt(agent, "/lastSuccessAt");
  standing.cluster = TextOf(agent, "/labels/" + std::string(kClusterLabel));
  return standing;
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
