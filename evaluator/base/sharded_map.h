#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>
#include <vector>

#include "evaluator/base/invariant.h"
#include "evaluator/base/text.h"

namespace heartwatch {

// Rehashing a whole fleet at once would hold the core's lock for too long, so an index of agents
// grows a shard at a time.
inline constexpr size_t kShards = 64;

// Uses the high bits of the hash, since each shard's table uses the low ones.
inline size_t ShardOf(std::string_view name) {
  return StringHash()(name) / (SIZE_MAX / kShards + 1);
}

// `Key` is a string, or converts to a view of one.
template <class Key, class Value>
class ShardedMap {
 public:
  [[nodiscard]] const Value* Find(std::string_view key) const {
    if (size_ == 0) return nullptr;
    const Shard& shard = shards_[ShardOf(key)];
    const auto found = shard.find(key);
    return found == shard.end() ? nullptr : &found->second;
  }
  [[nodiscard]] const Value& at(std::string_view key) const {
    return Existing(Find(key), "a key to be in its map");
  }

  Value& operator[](const Key& key) {
    shards_.resize(kShards);
    const auto [entry, added] = shards_[ShardOf(key)].try_emplace(key);
    if (added) ++size_;
    return entry->second;
  }

  void erase(std::string_view key) {
    if (size_ > 0) size_ -= shards_[ShardOf(key)].erase(key);
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 private:
  using Shard = absl::flat_hash_map<Key, Value, StringHash, StringEqual>;

  std::vector<Shard> shards_;
  size_t size_ = 0;
};

}  // namespace heartwatch
