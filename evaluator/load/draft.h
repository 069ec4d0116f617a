#pragma once

#include "evaluator/config/agent_keys.h"
#include "evaluator/load/load.h"

// A draft is as much of a configuration as decides who is paged and when. It has no address, token,
// key, command or free text, so it can be sent to a server to be tried.

namespace heartwatch {

// Whether a draft has this setting.
bool IsInDrafts(const AgentKey& key);

std::vector<std::string> DraftSections();

// As one line of JSON, with its included files and its variables in place.
absl::StatusOr<std::string> DraftOf(const std::string& yaml, const ConfigSource& source);

}  // namespace heartwatch
