#pragma once

#include "exporter/kubernetes/agent_state.h"
#include "exporter/kubernetes/cluster.h"

// A dead node is one cause. A workload that it leaves short is made to depend on the node's agent,
// and is no longer reported. That agent fails just before the first of them is missed, so their
// pages all go into its incident. A node that leaves nothing short for that long gets no agent.
//
//   node      ready ─┤▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓┤ its agent fails, and pages
//   workload  reported ───┤ silent ──────────┤ missed, and explained by the node

namespace heartwatch::kubernetes {

// What the nodes that are not ready have taken from one workload.
struct Loss {
  std::map<std::string, Time> nodes;  // With the time at which each died.
  bool explains = false;              // The workload is short, and nothing else is wrong with it.
};
Loss LossOf(const Object& object, const Pods& pods, const Cluster& cluster);

class DeadNodes {
 public:
  struct Casualty {
    Time pages_at;
    bool none_ready = false;
    std::string words;
  };
  using Casualties = std::map<std::string, Casualty>;

  // Replaces what was noted of the workload with this key. `by_node` may be empty.
  void Note(const std::string& key, const Casualties& by_node);

  // Resumes with a node's agent that heartwatch already has.
  void Adopt(const std::string& node, const AgentState& state, Time now);

  // The dead nodes that the workload with this key is behind.
  [[nodiscard]] std::vector<std::string> NodesOf(const std::string& key) const;

  // When the node's agent has failed, or will. kNever if there is no reason for it to.
  [[nodiscard]] Time FailsAt(const std::string& node) const;

  // By node, a report for its agent, or null if the agent is to be archived.
  std::map<std::string, Json> Report(const Cluster& cluster, Time now);

 private:
  struct Entry {
    Casualties casualties;  // By the workload's key.
    Time failed_at = kNever;
    Time recovered_at = kNever;
    bool has_news = false;
  };

  std::map<std::string, Entry> entries_;
  std::map<std::string, std::vector<std::string>> nodes_of_;
};

}  // namespace heartwatch::kubernetes
