#include "evaluator/fleet/dependents.h"

#include "evaluator/config/dependencies.h"

namespace heartwatch {

void Dependents::Count(const Settings& agent, int64_t change) {
  if (agent.depends_on.empty()) return;
  const auto edit = [&](const std::string& id, auto change_entry) {
    Entry& entry = by_id_[id];
    change_entry(entry);
    if (entry.children == 0 && entry.groups.empty()) by_id_.erase(id);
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
  const Entry* entry = by_id_.Find(id);
  if (entry == nullptr) return 0;
  int64_t behind = 0;
  for (const auto& [group, count] : entry->groups) {
    if (MaySee(reader, group.second)) behind += count;
  }
  return behind;
}

size_t Dependents::RoomBehind(const std::string& id) const {
  const Entry* entry = by_id_.Find(id);
  if (entry == nullptr || entry->groups.empty()) return kMaxAncestors;
  return kMaxAncestors - std::min(entry->groups.rbegin()->first.first, kMaxAncestors);
}

}  // namespace heartwatch
