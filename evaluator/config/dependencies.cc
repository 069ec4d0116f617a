#include "evaluator/config/dependencies.h"

#include <fmt/core.h>

#include "evaluator/config/resolver.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

class Tracer {
 public:
  Tracer(const std::map<std::string, Node>& parents, const Config& config)
      : parents_(parents),
        resolver_(std::shared_ptr<const Config>(std::shared_ptr<void>(), &config)) {}

  // `parents`, which have been visited, and all that they depend on in turn.
  [[nodiscard]] std::vector<std::string> Through(const std::vector<std::string>& parents) const {
    std::vector<std::string> all = parents;
    for (const std::string& parent : parents) AddMissing(ancestors_.at(parent), all);
    return all;
  }

  void Visit(const std::string& id) {
    if (ancestors_.contains(id)) return;
    const Node& named_at = parents_.at(id);
    const auto again = std::ranges::find(path_, id);
    if (again != path_.end()) {
      named_at.Fail(fmt::format("a cycle: {} -> {}", Join({again, path_.end()}, " -> "), id));
    }
    if (path_.size() == kMaxAncestors) named_at.Fail(kTooManyAncestors);

    const std::vector<std::string> direct = resolver_.ParentsOf(id);
    path_.push_back(id);
    for (const std::string& parent : direct) Visit(parent);
    path_.pop_back();
    std::vector<std::string> all = Through(direct);
    if (all.size() >= kMaxAncestors) named_at.Fail(kTooManyAncestors);
    ancestors_.emplace(id, std::move(all));
  }

 private:
  const std::map<std::string, Node>& parents_;
  Resolver resolver_;
  std::vector<std::string> path_;
  StringMap<std::vector<std::string>> ancestors_;
};

}  // namespace

std::vector<std::string> ReadParents(const Node& node) {
  std::vector<std::string> parents;
  for (const Node& item : node.Items()) {
    std::string id = item.Check(ParseAgentId(item.Text()));
    if (id == kSelfId) item.Fail("every agent already depends on heartwatch");
    if (id.find('*') != std::string::npos) item.Fail("expected an id, not a glob");
    if (!Contains(parents, id)) parents.push_back(std::move(id));
    if (parents.size() > kMaxAncestors) item.Fail(kTooManyAncestors);
  }
  return parents;
}

void Dependencies::Note(const Fields& entry, const std::string& id) {
  const std::optional<Node> node = entry.Find("depends_on");
  if (!node) return;
  for (const std::string& parent : ReadParents(*node)) {
    if (parent == id) node->Fail(fmt::format("a cycle: {0} -> {0}", id));
    parents_.emplace(parent, *node);
  }
  lists_.push_back(*node);
}

void Dependencies::Trace(const Config& config) const {
  Tracer tracer(parents_, config);
  for (const auto& [id, node] : parents_) tracer.Visit(id);
  for (const Node& list : lists_) {
    if (tracer.Through(ReadParents(list)).size() > kMaxAncestors) {
      list.Fail(kTooManyAncestors);
    }
  }
}

}  // namespace heartwatch
