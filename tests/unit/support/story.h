#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/unit/support/rig.h"

namespace heartwatch {

// Plays steps for the agent `a`, separated by ';', and stops at the last. Each starts with its
// time, or with FIRST-LAST/EVERY, and timers due at that time fire before it. Then comes:
//
//   FIELD=VALUE ...                   a heartbeat; so is nothing at all
//   @ID,ID FIELD=VALUE ...            one from each of those agents instead
//   wait, ack [ID], unack, archive    as they say
//   reload [OLD NEW]                  with that word of the configuration replaced
//   cover ROTATION MEMBER FROM UNTIL  which `uncover ROTATION` takes back
//   feed CALENDAR [FROM UNTIL TITLE]  the feed is read, and has these events
//   plan FROM UNTIL [no-runs]         a silence; `lift` ends the latest
//   declare ID JSON [TENANT]          through the API; the JSON has no spaces
//   pause-agent [ID [manual]]         a pause of the agent, which `resume [ID]` ends
//   kill, boot, restart               heartwatch's own; `restart` is both at once
//   silence D [GLOB], pause D         for the duration D
//   forward D, back D                 a step of the wall clock
//   answer RECEIVER RESULT [WAIT]     delivered, retry or refused, from now on
void Play(Rig& rig, std::string_view script);

// As an admin of `tenant` would, or else the operator.
absl::Status Declare(Rig& rig, const std::string& id, std::string_view json,
                     std::string tenant = "");

struct Story {
  const char* why;
  std::string settings;  // The inside of `defaults: {}`.
  std::string script;
  const char* want;  // As Rig::Events or Rig::Messages gives it.
};

// `yaml` is the rest of the configuration.
void ExpectEvents(std::initializer_list<Story> stories, std::string_view yaml = "");
void ExpectMessages(std::initializer_list<Story> stories, std::string_view yaml = "");

// A configuration with the receivers `chat`, `oncall` and `phone`, and the escalation `ladder`,
// which reaches them after 0, 1 and 4 hours. `yaml` may add receivers, indented, then other keys.
std::string WithReceivers(std::string_view settings, std::string_view yaml = "");

// More receivers for WithReceivers.
inline const std::string kHook = "  hook: {type: webhook, url: 'http://127.0.0.1/hook'}\n";
inline const std::string kTickets = "  tickets: {type: directory, path: tickets}\n";

// "pod-0", "pod-1" and so on, from `first` up to but not including `end`.
void BeatPods(Rig& rig, int first, int end, std::string_view fields = "");

}  // namespace heartwatch
