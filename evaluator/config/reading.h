#pragma once

#include "evaluator/config/agent_keys.h"
#include "evaluator/config/config.h"
#include "evaluator/config/key_tables.h"
#include "evaluator/config/node.h"

namespace heartwatch {

// A configuration on its way from its sources into `config`.
struct Reading {
  const Fields& top;
  Document& file;
  Document& environment;
  absl::TimeZone zone;  // That of `defaults`, for hours and maintenance windows that name none.
  Paging paging;
  Config config;

  // Calls `read`, and notes a digest of what that read.
  template <class Read>
  void Part(std::string_view section, std::string name, Read read) {
    file.TakePartDigest();
    read();
    config.parts.push_back({section, std::move(name), file.TakePartDigest()});
  }
};

// read_agents.cc
absl::TimeZone ReadDefaultZone(const Fields& top);

// `defaults`, `agents` and `maintenance`. They may name receivers and escalations.
void ReadAgents(Reading& reading);

// read_calendars.cc. Rotations name receivers and calendars.
void ReadCalendars(Reading& reading);
void ReadRotations(Reading& reading);

// read_access.cc. Tenants may name receivers, and tokens may name tenants.
void ReadTenants(Reading& reading);
void ReadTokens(Reading& reading);
void ReadSignIn(Reading& reading);

// read_owners.cc. Once all routes are read: says whose each receiver is, and completes
// `self.escalation`. Refuses a file in which the tenants' receivers leave some agent with none.
void AddReceivers(std::vector<Receiver> receivers, Reading& reading);

// Returns the secret.
std::string AddCredential(Config& config, const Node& secret, const Credential& credential);

// `node` is a glob or a list of them. Returns them as they were added.
std::vector<std::string> AddGlobs(const Node& node, GlobSet& globs, size_t tag);

}  // namespace heartwatch
