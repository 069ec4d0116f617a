#pragma once

#include "evaluator/base/json.h"
#include "evaluator/config/config.h"
#include "evaluator/config/node.h"

namespace heartwatch {

// `receivers` and those that the environment defines. `burst` and `digest_every` at the top level
// are their defaults.
std::vector<Receiver> ReadReceivers(const Fields& top, Document& environment);

// A draft has only what the core knows of a receiver. Those that the environment has given
// `running` join a draft's own.
Json DraftOfReceiver(const Node& node);
std::vector<Receiver> ReadDraftReceivers(const Fields& top, const Config& running);

// A URL and each part of it that could be its credential.
std::vector<std::string> SecretsOfUrl(const std::string& url);

}  // namespace heartwatch
