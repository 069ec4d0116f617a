#pragma once

#include "evaluator/incidents/fleet_scanner.h"
#include "evaluator/incidents/incident_table.h"

namespace heartwatch {

// Decides what is to blame for an agent's silence, and so what holds its page. A cause is an agent
// that it depends on, or heartwatch itself while that is cut off.
class Causes {
 public:
  Causes(const Fleet& fleet, const IncidentTable& table, const Silences& silences,
         FleetScanner& scanner)
      : fleet_(fleet), table_(table), silences_(silences), scanner_(scanner) {}

  // What is to blame for the incident now.
  [[nodiscard]] Blame Assess(const Incident& incident, Time now) const;

  // Whether nothing else explains the incident, but a cut-off of heartwatch would.
  [[nodiscard]] bool CouldBeCutOff(const Incident& incident, Time now) const;

  // The incident of the nearest cause, if that cause explains all of this one. Otherwise null.
  [[nodiscard]] const Incident* Above(const Incident& incident) const;

  // The incident that this one's pages go into: itself, unless a cause explains all of it.
  [[nodiscard]] const Incident& RootOf(const Incident& incident) const;

  // The first hold on the incident's pages, looking from it up through its causes.
  [[nodiscard]] std::optional<Hold> HoldOf(const Incident& incident, Time now) const;

 private:
  [[nodiscard]] bool IsDownCause(const Agent& agent, std::string_view id) const;
  [[nodiscard]] std::optional<Hold> OwnHold(const Incident& incident, bool is_root, Time now) const;
  [[nodiscard]] bool Explains(const Agent& cause, const Agent& agent, Time lapse) const;
  [[nodiscard]] Time GoesDownAt(const Agent& parent, Time lapse, Time now) const;
  [[nodiscard]] Blame WithOutagesSoFar(Blame blame, const Agent& agent, Time now) const;
  [[nodiscard]] Time WaitsUntil(const Blame& blame, const Agent& agent, Time now) const;

  const Fleet& fleet_;
  const IncidentTable& table_;
  const Silences& silences_;
  FleetScanner& scanner_;
};

}  // namespace heartwatch
