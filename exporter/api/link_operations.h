#pragma once

#include "exporter/api/call.h"

namespace heartwatch::operations {

// How the agent of an acknowledgement link stands.
struct LinkedAgent {
  std::string id;
  // Not OK if the link's incident is over or has changed, or a change is not yet stored.
  absl::Status status{};
  bool watched = false;
  bool paused = false;
  bool same_incident = false;  // The one that it has is the link's.
  Time changed_at{};           // Wall time.
  std::optional<Duration> down_for{};
  std::string why{};  // These two only for the link's own incident.
  std::string message{};

  // For one that is not down: what ended its last incident, if that is on record.
  std::optional<EventType> ended_by{};
  bool by_settings = false;

  bool acknowledged = false;
  bool may_undo = false;  // A link acknowledged it.
  std::optional<Event> acknowledgement{};
  Duration acknowledged_for{};
};

struct LinkOrder {
  enum class To : uint8_t { kLook, kAcknowledge, kUndo };
  To to = To::kLook;
  Time as_of = kNever;  // Nothing is done if the incident has changed since.
};

// The signature is all the access that it takes. None if that is wrong, or the link is too old.
std::optional<LinkedAgent> FollowLink(const Call& call, int64_t incident,
                                      const std::string& signature, const LinkOrder& order);

}  // namespace heartwatch::operations
