#pragma once

#include "evaluator/config/agent_keys.h"
#include "evaluator/config/config.h"
#include "evaluator/config/node.h"

namespace heartwatch {

// A configuration on its way from its sources into `config`.
struct Reading {
  const Fields& top;
  Document& environment;
  Paging paging;
  Config config;
};

// read_agents.cc: `defaults`, `agents` and `maintenance`. They may name receivers and escalations.
void ReadAgents(Reading& reading);

// read_access.cc. Tenants may name receivers, and tokens may name tenants.
void ReadTenants(Reading& reading);
void ReadTokens(Reading& reading);

// Returns the secret.
std::string AddCredential(Config& config, const Node& secret, const Credential& credential);

// `node` is a glob or a list of them. Returns them as they were added.
std::vector<std::string> AddGlobs(const Node& node, GlobSet& globs, size_t tag);

}  // namespace heartwatch
