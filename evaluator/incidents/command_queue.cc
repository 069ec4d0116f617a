#include "evaluator/incidents/command_queue.h"

#include "evaluator/incidents/evidence.h"

namespace heartwatch {
namespace {

using Purpose = Command::Purpose;

constexpr size_t kStopsPerMinute = 10;
constexpr size_t kLogLines = 50;

std::string LastLines(std::string_view text) {
  const std::vector<std::string_view> lines =
      Split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  const std::string_view first = lines[lines.size() - std::min(lines.size(), kLogLines)];
  return {first.begin(), lines.back().end()};
}

}  // namespace

bool CommandQueue::NeedsLogs(const Incident& incident, const Agent& agent) {
  return !agent.settings->log_command.empty() && !incident.logs &&
         (incident.OwnReasons(agent).Any() || incident.worst != Rank::kNone);
}

bool CommandQueue::Needs(Purpose purpose, const Incident& incident, Time now) const {
  const Agent& agent = fleet_.Get(incident.agent());
  if (purpose == Purpose::kLogs) return NeedsLogs(incident, agent);
  const Reason reason = incident.opened.reason;
  return !agent.settings->stop_command.empty() && incident.stop == Stop::kPending &&
         agent.settings->stop_on.Has(reason) && incident.OwnReasons(agent).Has(reason) &&
         !NeedsLogs(incident, agent) && !silences_.Cover(agent, now);
}

void CommandQueue::QueueNeeded(const Incident& incident, Time now) {
  for (const Purpose purpose : {Purpose::kLogs, Purpose::kStop}) {
    const Key key{incident.id(), purpose};
    if (Needs(purpose, incident, now) && !running_.contains(key)) queued_.insert(key);
  }
}

void CommandQueue::Forget(const Incident& incident) {
  for (const Purpose purpose : {Purpose::kLogs, Purpose::kStop})
    queued_.erase({incident.id(), purpose});
}

// A network fault, or one of heartwatch's own, must not stop the fleet.
std::string_view CommandQueue::WhyNotStop(const Incident& incident, const Agent& agent, Time now) {
  const Reason reason = incident.opened.reason;
  if (GatherEvidence(agent, reason, fleet_, now).away > 0s) {
    return "heartwatch was not listening for part of the silence";
  }
  if (kAbsences.Has(reason) && scanner_.IsLateWithMany(agent, now)) {
    return "a large part of the fleet is late too";
  }
  std::erase_if(recent_stops_, [&](Time stopped) { return now - stopped >= 1min; });
  return recent_stops_.size() >= kStopsPerMinute ? "more than 10 stops in a minute" : "";
}

std::optional<Command> CommandQueue::StartNext(Incident& incident, Time now) {
  const Purpose purpose = queued_.extract(queued_.begin()).value().second;
  if (!Needs(purpose, incident, now)) return std::nullopt;
  const Agent& agent = fleet_.Get(incident.agent());
  const bool stop = purpose == Purpose::kStop;
  if (stop) {
    if (const std::string_view why = WhyNotStop(incident, agent, now); !why.empty()) {
      incident.stop = Stop::kGivenUp;
      journal_.Record(EventType::kStopCommand, agent.id, now, std::string(why), "skipped");
      return std::nullopt;
    }
    recent_stops_.push_back(now);
  }
  running_.emplace(incident.id(), purpose);
  Command command{purpose, incident.id(), agent.id, {}};
  for (const auto& argument : stop ? agent.settings->stop_command : agent.settings->log_command) {
    command.arguments.push_back(Replace(argument, "{agent}", agent.id));
  }
  return command;
}

void CommandQueue::Finish(Incident* incident, const Command& command, const CommandResult& result,
                          Time now) {
  running_.erase({command.incident, command.purpose});
  if (command.purpose == Purpose::kStop) {
    journal_.Record(EventType::kStopCommand, command.agent, now, result.summary,
                    result.succeeded ? "ran" : "failed");
    if (incident != nullptr) incident->stop = result.succeeded ? Stop::kRan : Stop::kGivenUp;
  } else if (incident != nullptr) {
    incident->logs = LastLines(result.output);
    if (!result.succeeded) *incident->logs += "\n[log_command: " + result.summary + "]";
  }
}

}  // namespace heartwatch
