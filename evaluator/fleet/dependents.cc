#include "evaluator/fleet/dependents.h"

#include "evaluator/config/dependencies.h"

namespace heartwatch {

void Dependents::Count(const Settings& agent, int64_t change) {
  if (agent.depends_on.empty()) return;
  const auto edit = [&](const std::string& id, auto change_entry) {
    const auto entry = by_id_.try_emplace(id).first;
    change_entry(entry->second);
    if (entry->second.children == 0 && entry->second.groups.empty()) by_id_.erase(entry);
  };
  for (const std::string& parent : agent.depends_on)
    edit(parent, [&](Entry& entry) { entry.children += change; });
  const std::pair group(agent.ancestors.size(), agent.tenants);
  for (const std::string& ancestor : agent.ancestors) {
    edit(ancestor, [&](Entry& entry) {
      if ((entry.groups[group] += change) == 0) entry.groups.erase(group);
    });
  }
}

int64_t Dependents::Behind(const std::string& id, Reader reader) const {
  const auto entry = by_id_.find(id);
  if (entry == by_id_.end()) return 0;
  int64_t behind = 0;
  for (const auto& [group, count] : entry->second.groups) {
    if (MaySee(reader, group.second)) behind += count;
  }
  return behind;
}

size_t Dependents::RoomBehind(const std::string& id) const {
  const auto entry = by_id_.find(id);
  if (entry == by_id_.end() || entry->second.groups.empty()) return kMaxAncestors;
  return kMaxAncestors - std::min(entry->second.groups.rbegin()->first.first, kMaxAncestors);
}

}  // namespace heartwatch
