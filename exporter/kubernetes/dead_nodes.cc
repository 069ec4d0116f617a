#include "exporter/kubernetes/dead_nodes.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch::kubernetes {
namespace {

// A recovered node's agent stays this long, so that a node which soon dies again is seen to flap.
constexpr Duration kKeptAfterRecovery = 15min;
constexpr size_t kLongestListOfCasualties = 450;

Json FailureOf(const std::string& name, const Node& node, const DeadNodes::Casualties& casualties) {
  std::vector<std::string> named;
  size_t bytes = 0;
  for (const bool none_ready : {true, false}) {
    for (const auto& [key, casualty] : casualties) {
      if (casualty.none_ready != none_ready || bytes > kLongestListOfCasualties) continue;
      bytes += named.emplace_back(Shorten(casualty.words, 120)).size() + 2;
    }
  }
  const size_t more = casualties.size() - named.size();
  if (more > 0) named.push_back(fmt::format("and {} more", more));
  return {{"status", Name(Health::kFailed)},
          {"message",
           Paragraph({fmt::format("Node {} is not ready: {}.", Shorten(name, 100), node.reason),
                      named.empty() ? "" : "It leaves short: " + Join(named, ", ") + "."})}};
}

}  // namespace

Loss LossOf(const Object& object, const Pods& pods, const Cluster& cluster) {
  Loss loss;
  int64_t lost = 0;
  bool own_trouble = object.stuck || !object.complaint.empty();
  for (const auto& [uid, pod] : pods) {
    const Node* node = cluster.FindNode(pod.node);
    const bool is_lost = node != nullptr && node->dead_since && (pod.live || pod.deleting);
    if (is_lost) loss.nodes[pod.node] = *node->dead_since;
    lost += is_lost ? 1 : 0;
    // A replacement may well wait for room, or for the volume that the dead node holds.
    const bool waits = (is_lost || pod.pending) && pod.fault.weight != Fault::Weight::kBroken;
    own_trouble |= pod.live && !pod.ready && !waits;
  }
  loss.explains =
      !own_trouble && object.ready < object.wanted && object.ready + lost >= object.wanted;
  return loss;
}

void DeadNodes::Note(const std::string& key, const Casualties& by_node) {
  for (const std::string& node : NodesOf(key)) {
    if (by_node.contains(node)) continue;
    Entry& entry = entries_[node];
    entry.has_news |= entry.casualties.erase(key) > 0;
  }
  nodes_of_.erase(key);
  for (const auto& [node, casualty] : by_node) {
    Entry& entry = entries_[node];
    entry.has_news |= std::exchange(entry.casualties[key], casualty).words != casualty.words;
    nodes_of_[key].push_back(node);
  }
}

void DeadNodes::Adopt(const std::string& node, const AgentState& state, Time now) {
  Entry& entry = entries_[node];
  if (state.status == Health::kFailed) {
    entry.failed_at = state.down_since.value_or(now);
  } else {
    entry.recovered_at = now;
  }
}

std::vector<std::string> DeadNodes::NodesOf(const std::string& key) const {
  const auto found = nodes_of_.find(key);
  return found == nodes_of_.end() ? std::vector<std::string>() : found->second;
}

Time DeadNodes::FailsAt(const std::string& node) const {
  const auto found = entries_.find(node);
  if (found == entries_.end()) return kNever;
  Time at = found->second.failed_at;
  if (at != kNever) return at;
  for (const auto& [key, casualty] : found->second.casualties) at = std::min(at, casualty.pages_at);
  return at;
}

std::map<std::string, Json> DeadNodes::Report(const Cluster& cluster, Time now) {
  std::map<std::string, Json> reports;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto here = next++;
    auto& [name, entry] = *here;
    const Node* node = cluster.FindNode(name);
    const bool failed = entry.failed_at != kNever;
    if (node != nullptr && node->dead_since && (failed || FailsAt(name) <= now)) {
      if (!failed || entry.has_news) reports[name] = FailureOf(name, *node, entry.casualties);
      entry.failed_at = failed ? entry.failed_at : now;
      entry.has_news = false;
    } else if (node != nullptr && failed) {
      reports[name] = {{"status", Name(Health::kHealthy)}, {"message", "It is ready again."}};
      entry.failed_at = kNever;
      entry.recovered_at = now;
    } else if (entry.casualties.empty()) {
      const bool has_agent = failed || entry.recovered_at != kNever;
      if (has_agent && node != nullptr && now < entry.recovered_at + kKeptAfterRecovery) continue;
      if (has_agent) reports[name] = Json();
      entries_.erase(here);
    }
  }
  return reports;
}

}  // namespace heartwatch::kubernetes
