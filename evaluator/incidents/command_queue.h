#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "evaluator/fleet/journal.h"
#include "evaluator/incidents/fleet_scanner.h"
#include "evaluator/incidents/incident.h"

namespace heartwatch {

// A `log_command` or `stop_command` for the shell to run.
struct Command {
  enum class Purpose : uint8_t { kLogs, kStop };
  Purpose purpose = Purpose::kLogs;
  int64_t incident = 0;
  std::string agent;
  std::vector<std::string> arguments;
};

struct CommandResult {
  bool succeeded = false;
  std::string summary;  // Such as "exit code 1".
  std::string output;   // Clean text.
};

// Decides which commands run, and in what order.
class CommandQueue {
 public:
  CommandQueue(const Fleet& fleet, const Silences& silences, FleetScanner& scanner,
               Journal& journal)
      : fleet_(fleet), silences_(silences), scanner_(scanner), journal_(journal) {}

  static bool NeedsLogs(const Incident& incident, const Agent& agent);

  // At most one of each purpose is queued or running for an open incident.
  void QueueNeeded(const Incident& incident, Time now);
  void Forget(const Incident& incident);

  [[nodiscard]] bool HasQueued() const { return !queued_.empty(); }
  [[nodiscard]] int64_t NextIncident() const { return queued_.begin()->first; }

  // Takes the next command off the queue, and returns it if it should still run. A skipped stop
  // leaves an event that says why.
  std::optional<Command> StartNext(Incident& incident, Time now);

  // `incident` is null if it has closed meanwhile.
  void Finish(Incident* incident, const Command& command, const CommandResult& result, Time now);

 private:
  using Key = std::pair<int64_t, Command::Purpose>;

  [[nodiscard]] bool Needs(Command::Purpose purpose, const Incident& incident, Time now) const;
  std::string_view WhyNotStop(const Incident& incident, const Agent& agent, Time now);

  const Fleet& fleet_;
  const Silences& silences_;
  FleetScanner& scanner_;
  Journal& journal_;
  std::set<Key> queued_;
  std::set<Key> running_;
  std::deque<Time> recent_stops_;
};

}  // namespace heartwatch
