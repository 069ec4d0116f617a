#pragma once

#include "evaluator/incidents/census.h"
#include "evaluator/incidents/roster.h"

namespace heartwatch {

// Says what an agent's silence is put down to, and so what holds its page. A cause is an agent that
// it depends on, or heartwatch itself while that is cut off.
class Causes {
 public:
  Causes(const Fleet& fleet, const Roster& roster, const Silences& silences, Census& census)
      : fleet_(fleet), roster_(roster), silences_(silences), census_(census) {}

  // The incident's blame, as of now.
  [[nodiscard]] Blame Assess(const Incident& incident, Time now) const;

  // Whether heartwatch's being cut off would explain what nothing else does.
  [[nodiscard]] bool CouldBeCutOff(const Incident& incident, Time now) const;

  // That of the nearest cause, if one explains all of it.
  [[nodiscard]] const Incident* Above(const Incident& incident) const;

  // The incident that its pages go into: its own, unless a cause explains all of it.
  [[nodiscard]] const Incident& RootOf(const Incident& incident) const;

  // What holds its pages: the first on the way from it to its root.
  [[nodiscard]] std::optional<Hold> HoldOf(const Incident& incident, Time now) const;

 private:
  [[nodiscard]] bool IsDownCause(const Agent& agent, std::string_view id) const;
  [[nodiscard]] std::optional<Hold> OwnHold(const Incident& incident, bool is_root, Time now) const;
  [[nodiscard]] bool Explains(const Agent& cause, const Agent& agent, Time lapse) const;
  [[nodiscard]] Time GoesDownAt(const Agent& parent, Time lapse, Time now) const;
  [[nodiscard]] Blame WithOutagesSoFar(Blame blame, const Agent& agent, Time now) const;
  [[nodiscard]] Time WaitsUntil(const Blame& blame, const Agent& agent, Time now) const;

  const Fleet& fleet_;
  const Roster& roster_;
  const Silences& silences_;
  Census& census_;
};

}  // namespace heartwatch
