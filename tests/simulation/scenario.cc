#include "tests/simulation/scenario.h"

#include "tests/simulation/world.h"

namespace heartwatch::simulation {
namespace {

// Nothing is ever sent to these.
constexpr std::array<std::string_view, kReceivers> kReceiverKeys{
    "type: discord, url: 'http://127.0.0.1/chat'",
    "type: pushover, token: token, user: user",
    "type: webhook, url: 'http://127.0.0.1/hook'",
    "type: pagerduty, routing_key: key",
    "type: alertmanager, urls: ['http://127.0.0.1/alerts']",
    "type: directory, path: /tickets",
    "type: ntfy, url: 'http://127.0.0.1/acme'",
};

int64_t WholeMinutes(Duration duration) { return duration / 1min; }

std::string AgentEntry(std::string_view id, const Rules& rules) {
  const std::string due = rules.cron
                              ? fmt::format("cron: '*/{} * * * *'", WholeMinutes(rules.interval))
                              : "interval: " + FormatDuration(rules.interval);
  return fmt::format(
      "- {{{}: {}, kind: {}, {}, grace: {}{}{}}}\n", rules.declared ? "id" : "match", id,
      rules.scale_to_zero ? "scale-to-zero" : "always-on", due, FormatDuration(rules.grace),
      rules.archives ? ", archive_after: " + FormatDuration(kArchiveAfter) : "",
      rules.progresses ? ", max_success_age: " + FormatDuration(kMaxSuccessAge) : "");
}

std::string StepEntry(const Rung& rung, ReceiverSet absent, bool last) {
  std::vector<std::string> names;
  for (size_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (rung.notify[receiver] && !absent[receiver]) names.emplace_back(kReceiverNames[receiver]);
  }
  return fmt::format("  - {{after: {}, notify: [{}], urgency: {}{}}}\n", FormatDuration(rung.after),
                     Join(names, ", "), rung.urgency,
                     last ? ", repeat: " + FormatDuration(kRepeatEvery) : "");
}

std::string Yaml(const Scenario& scenario) {
  std::string yaml = fmt::format(
      "startup_grace: {}\nack_timeout: {}\nburst: 2\n"
      "tenants: {{acme: {{agents: ['acme-*'], notify: [acme]}}}}\n"
      "maintenance: [{{match: pod, cron: '{} * * * *', duration: {}}}]\n"
      "defaults:\n  crashloop_window: {}\n  max_degraded: {}\n  max_runtime: {}\n  escalation:\n",
      FormatDuration(scenario.startup_grace), FormatDuration(kAckTimeout),
      WholeMinutes(kMaintenanceOpens), FormatDuration(kMaintenanceLasts),
      FormatDuration(kCrashloopWindow), FormatDuration(kMaxDegraded), FormatDuration(kMaxRuntime));
  for (const Rung& rung : *scenario.ladder) {
    yaml += StepEntry(rung, scenario.Absent(), &rung == &scenario.ladder->back());
  }
  yaml += "agents:\n";
  for (size_t agent = 0; agent < kAgents; ++agent) {
    yaml += AgentEntry(kAgentIds[agent], scenario.RulesOf(agent));
  }
  yaml += "receivers:\n";
  for (size_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (scenario.Absent()[receiver]) continue;
    yaml += fmt::format("  {}: {{{}}}\n", kReceiverNames[receiver], kReceiverKeys[receiver]);
  }
  return yaml;
}

}  // namespace

const std::vector<Ladder>& Ladders() {
  static const std::vector<Ladder> ladders{
      {{0min, SetOf(kChat), "normal"}},
      {{0min, SetOf(kChat, kPhone, kHook, kDuty, kAlerts, kTickets), "emergency"}},
      {{0min, SetOf(kChat, kTickets), "normal"},
       {10min, SetOf(kDuty, kHook), "loud"},
       {20min, SetOf(kPhone, kChat), "emergency"}},
      {{2min, SetOf(kHook, kAlerts), "normal"}, {12min, SetOf(kPhone, kTickets), "emergency"}},
  };
  return ladders;
}

Rules Scenario::RulesOf(size_t agent) const {
  const Duration leeway = edition == 1 ? 4min : 1min;
  switch (agent) {
    case kApi:
      return {.declared = true, .progresses = true, .interval = 3min, .grace = leeway};
    case kDatabase:
      return {.declared = edition != 2, .interval = 4min, .grace = 4min};
    case kPod:
      return {.archives = true, .interval = 3min, .grace = 1min};
    case kWorker:
      return {.scale_to_zero = true, .progresses = true, .interval = 3min, .grace = leeway};
    case kCronJob:
      return {.declared = true, .cron = true, .interval = 10min, .grace = 3min};
    default:
      return {.interval = 8min, .grace = leeway};
  }
}

ReceiverSet Scenario::Absent() const { return edition == 2 ? SetOf(kHook) : ReceiverSet(); }

ConfigPtr Scenario::Load() const {
  static std::map<std::string, ConfigPtr> parsed;
  const std::string yaml = Yaml(*this);
  ConfigPtr& config = parsed[yaml];
  if (!config) config = ParseConfig(yaml).value();
  return config;
}

}  // namespace heartwatch::simulation
