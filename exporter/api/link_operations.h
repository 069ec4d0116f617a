#pragma once

#include "exporter/api/call.h"

namespace heartwatch::operations {

// How the agent of an acknowledgement link stands.
struct LinkedAgent {
  std::string id;
  absl::Status status{};  // Not OK if the link's incident is over, or a change is not yet stored.
  bool watched = false;
  bool paused = false;
  bool same_incident = false;  // The one that it has is the link's.
  std::optional<Duration> down_for{};

  bool acknowledged = false;
  std::optional<Event> acknowledgement{};
  Duration acknowledged_for{};
};

// The signature is all the access that it takes. None if that is wrong, or the link is too old.
std::optional<LinkedAgent> FollowLink(const Call& call, int64_t incident,
                                      const std::string& signature, bool acknowledge);

}  // namespace heartwatch::operations
