#pragma once

#include "evaluator/incidents/incidents.h"

// What a person wants to know of an incident: who has heard, who has it, and who is next.

namespace heartwatch {

// When the agent went down, in wall time. If it flaps, the latest time that it did.
inline Time DownSince(const Incident& incident, const Clock& clock) {
  return incident.IsFlapping() ? clock.ToWall(incident.changed_at) : incident.opened.at;
}

// Whether the incident has changed since a person saw it at wall time `seen_at`: it has begun, got
// worse, come back or left its cause.
inline bool HasChangedSince(const Incident& incident, Time seen_at, const Clock& clock) {
  return clock.ToWall(incident.changed_at) > seen_at;
}

enum class Reach : uint8_t { kDelivered, kQueued, kRetrying, kPostponed, kRefused };
constexpr auto NamesOf(Reach) {
  return Names("delivered", "queued", "retrying", "postponed", "refused");
}

// How the latest page to one receiver has fared.
struct Addressee {
  std::string receiver;
  Reach reach = Reach::kDelivered;
  std::optional<Time> paged_at;
};
std::vector<Addressee> AddresseesOf(const Incident& incident, const Outbox& outbox);

// The nearest incident, from this one up through its causes, that is still acknowledged.
const Incident* AcknowledgedOne(const Incident& incident, const Incidents& incidents, Time now);

struct NextPage {
  Time at;
  // Points into the ladder. The latest step, if no step sends this page.
  const Step* step = nullptr;
  bool reminder = false;
  Urgency urgency = Urgency::kNormal;
  std::vector<std::string> receivers{};  // Those who will be on call at that time.
};

// The page that comes first if the agent stays down, and nobody does anything.
std::optional<NextPage> NextPageOf(const Incident& incident, const std::optional<Hold>& hold,
                                   const Rotas& rotas, const Clock& clock, Time now);

}  // namespace heartwatch
