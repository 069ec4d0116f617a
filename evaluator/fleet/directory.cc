#include "evaluator/fleet/directory.h"

#include "evaluator/base/crypto.h"

namespace heartwatch {
namespace {

std::array<std::string_view, 2> NamesOfAgent(const Agent& agent) {
  const Settings& settings = *agent.settings;
  return {settings.name, settings.slug ? *settings.slug : std::string_view()};
}

bool HasDeclaredKey(const Agent& agent) {
  return agent.declaration && !agent.declaration->key.empty();
}

}  // namespace

void Directory::Add(const Agent& agent) {
  if (HasDeclaredKey(agent)) by_key_[Sha256(agent.declaration->key)] = &agent;
  for (const std::string_view name : NamesOfAgent(agent)) {
    if (!name.empty()) names_.emplace(name, agent.id);
  }
}

void Directory::Remove(const Agent& agent) {
  if (HasDeclaredKey(agent)) by_key_.erase(Sha256(agent.declaration->key));
  for (const std::string_view name : NamesOfAgent(agent)) {
    if (!name.empty()) names_.erase({name, agent.id});
  }
}

const Agent* Directory::WithKey(std::string_view key) const {
  if (by_key_.empty()) return nullptr;
  const auto found = by_key_.find(Sha256(key));
  return found == by_key_.end() ? nullptr : found->second;
}

std::vector<std::string_view> Directory::IdsNamed(std::string_view text) const {
  std::vector<std::string_view> ids;
  for (auto entry = names_.lower_bound({text, ""}); entry != names_.end() && entry->first == text;
       ++entry) {
    ids.push_back(entry->second);
  }
  return ids;
}

}  // namespace heartwatch
