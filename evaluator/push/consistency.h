#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "evaluator/push/group.h"

// Indexes that keep a scrape consistent. A check's cost depends only on the size of the push.

namespace heartwatch::push {

// The types under which metrics are exposed.
class TypeIndex {
 public:
  // Why the family cannot share a scrape with those in the index, which may already include it.
  [[nodiscard]] absl::Status Check(std::string_view name, MetricType type) const;

  void Count(std::string_view name, MetricType type, int change);

 private:
  using Counts = std::array<int, kNames<MetricType>.size()>;

  // How many groups have the metric with each type. Only a reload can bring two types together.
  [[nodiscard]] Counts CountsOf(std::string_view name) const;

  absl::btree_map<std::string, Counts, std::less<>> by_name_;
};

// The series of all groups. Those under a tenant's name never clash with any others.
class SeriesIndex {
 public:
  // Adds all of the group's series. If one is there already, it adds none and names its metric.
  absl::Status Add(const Group& group);
  void Remove(const Group& group) { RemoveFirst(group, group.metrics->series().size()); }

 private:
  // With this many, the shards fill unevenly, so no single push pays for rehashing them all.
  static constexpr size_t kShards = 4096;

  void RemoveFirst(const Group& group, size_t count);
  absl::flat_hash_set<uint64_t>& ShardOf(uint64_t series);

  std::vector<absl::flat_hash_set<uint64_t>> shards_;
};

}  // namespace heartwatch::push
