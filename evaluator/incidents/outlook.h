#pragma once

#include "evaluator/incidents/incidents.h"

// What a person wants to know of an incident: who has heard, who has it, and who is next.

namespace heartwatch {

// Wall time. For one that flaps, the latest time that it went down.
inline Time DownSince(const Incident& incident, const Clock& clock) {
  return incident.IsFlapping() ? clock.ToWall(incident.changed_at) : incident.opened.at;
}

// Whether it is no longer as a person saw it at that wall time: it has begun, got worse, come back
// or left its cause since.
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

// The nearest incident, from this one up through its causes, whose acknowledgement lasts.
const Incident* AcknowledgedOne(const Incident& incident, const Incidents& incidents, Time now);

struct NextPage {
  Time at;
  const Step* step = nullptr;  // One of the ladder's. For a page that is no step's, the latest.
  bool reminder = false;
  Urgency urgency = Urgency::kNormal;
  std::vector<std::string> receivers{};  // As it will be then.
};

// The page that comes first if the agent stays down, and nobody does anything.
std::optional<NextPage> NextPageOf(const Incident& incident, const std::optional<Hold>& hold,
                                   const Rotas& rotas, const Clock& clock, Time now);

}  // namespace heartwatch
