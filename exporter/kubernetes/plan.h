#pragma once

#include "exporter/kubernetes/agent_state.h"
#include "exporter/kubernetes/options.h"

namespace heartwatch::kubernetes {

// How an object is to be watched, by its annotations.
struct Plan {
  std::string agent;     // Empty if the object is ignored.
  bool adopted = false;  // The agent sends its own heartbeats, and is not the watcher's to declare.
  Json settings = Json::object();
  std::vector<std::string> problems;  // One for each annotation that is passed over.
};

Plan PlanFor(const Object& object, const Options& options);

// `text`, or if that is over `bytes`, its start and a digest of the whole.
std::string Abridged(const std::string& text, size_t bytes);

// The settings to declare for the object. `nodes` are the agents of the dead nodes that it is
// behind.
Json DeclarationOf(const Object& object, const Plan& plan, const AgentState& state,
                   const Options& options, const std::vector<std::string>& nodes = {});

// What the ids of all the agents of one kind begin with.
std::string StartOfIds(Resource resource, const Options& options);

// The id of a node's agent. Each watcher has its own, since several may share the cluster.
std::string AgentOfNode(const std::string& node, const Options& options);
Json DeclarationOfNode(const std::string& node, const Options& options);

}  // namespace heartwatch::kubernetes
