#pragma once

#include <absl/container/flat_hash_set.h>

#include <memory>
#include <string>
#include <vector>

#include "evaluator/base/sharded_map.h"
#include "evaluator/base/text.h"

namespace heartwatch {

// Owns items, and finds each by its member `kName`. It is sharded, so it never rehashes all at
// once.
template <class Item, std::string Item::*kName>
class NameIndex {
 public:
  [[nodiscard]] Item* Find(std::string_view name) const {
    if (shards_.empty()) return nullptr;
    const Shard& shard = shards_[ShardOf(name)];
    const auto found = shard.find(name);
    return found == shard.end() ? nullptr : found->get();
  }

  // Adds the item if it is missing.
  Item& operator[](std::string_view name) {
    if (Item* found = Find(name)) return *found;
    auto item = std::make_unique<Item>();
    (*item).*kName = std::string(name);
    shards_.resize(kShards);
    return **shards_[ShardOf(name)].insert(std::move(item)).first;
  }

  void Erase(const Item& item) {
    const std::string_view name = item.*kName;
    shards_[ShardOf(name)].erase(name);
  }

  // In no order.
  void ForEach(auto visit) const {
    for (const Shard& shard : shards_) {
      for (const auto& item : shard) visit(*item);
    }
  }

 private:
  struct ByName {
    using is_transparent = void;

    static std::string_view Of(std::string_view name) { return name; }
    static std::string_view Of(const std::unique_ptr<Item>& item) { return (*item).*kName; }
    size_t operator()(const auto& one) const { return StringHash()(Of(one)); }
    bool operator()(const auto& left, const auto& right) const { return Of(left) == Of(right); }
  };
  using Shard = absl::flat_hash_set<std::unique_ptr<Item>, ByName, ByName>;

  std::vector<Shard> shards_;
};

}  // namespace heartwatch
