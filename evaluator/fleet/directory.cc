#include "evaluator/fleet/directory.h"

#include "evaluator/base/crypto.h"

namespace heartwatch {

std::array<Directory::Name, 2> Directory::NamesOfAgent(const Agent& agent) {
  const Settings& settings = *agent.settings;
  const std::string_view slug = settings.slug ? *settings.slug : std::string_view();
  return {{{settings.name, By::kName, agent.DeclaringTenant(), agent.id},
           {slug, By::kSlug, agent.DeclaringTenant(), agent.id}}};
}

void Directory::Add(const Agent& agent) {
  if (!agent.DeclaredKey().empty()) by_key_[Sha256(agent.DeclaredKey())] = &agent;
  for (const Name& name : NamesOfAgent(agent)) {
    if (!std::get<0>(name).empty()) names_.insert(name);
  }
}

void Directory::Remove(const Agent& agent) {
  if (!agent.DeclaredKey().empty()) by_key_.erase(Sha256(agent.DeclaredKey()));
  for (const Name& name : NamesOfAgent(agent)) {
    if (!std::get<0>(name).empty()) names_.erase(name);
  }
}

const Agent* Directory::WithKey(std::string_view key) const {
  if (by_key_.empty()) return nullptr;
  const Agent* const* found = by_key_.Find(Sha256(key));
  return found == nullptr ? nullptr : *found;
}

std::vector<std::string_view> Directory::IdsCalled(By by, std::string_view text,
                                                   std::string_view tenant) const {
  std::vector<std::string_view> ids;
  const auto add_those_of = [&](std::string_view declarer) {
    const size_t most = ids.size() + kMostNamesakes;
    for (auto entry = names_.lower_bound({text, by, declarer, ""});
         entry != names_.end() && ids.size() < most; ++entry) {
      const std::string_view id = std::get<3>(*entry);
      if (*entry != Name{text, by, declarer, id}) break;
      ids.push_back(id);
    }
  };
  add_those_of("");
  if (!tenant.empty()) add_those_of(tenant);
  return ids;
}

bool Directory::IsAnyCalled(std::string_view text) const {
  const auto entry = names_.lower_bound({text, By::kName, "", ""});
  return entry != names_.end() && std::get<0>(*entry) == text;
}

}  // namespace heartwatch
