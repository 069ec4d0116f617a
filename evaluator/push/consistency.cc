#include "evaluator/push/consistency.h"

#include <fmt/core.h>

namespace heartwatch::push {
namespace {

uint64_t SaltOf(const Group& group) { return absl::Hash<std::string>()(group.name->tenant); }

absl::Status Collision(std::string_view name, MetricType type, std::string_view owner) {
  return absl::InvalidArgumentError(
      fmt::format("the metric {} collides with the {} {}", name, Name(type), owner));
}

}  // namespace

TypeIndex::Counts TypeIndex::CountsOf(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? Counts() : found->second;
}

absl::Status TypeIndex::Check(std::string_view name, MetricType type) const {
  const Counts counts = CountsOf(name);
  for (size_t other = 0; other < counts.size(); ++other) {
    if (counts[other] == 0 || other == static_cast<size_t>(type)) continue;
    return absl::InvalidArgumentError(
        fmt::format("the metric {} has the type {}, but {} in another group", name, Name(type),
                    kNames<MetricType>[other]));
  }
  for (const std::string_view suffix : SuffixesOf(type)) {
    const std::string longer = std::string(name).append(suffix);
    if (by_name_.contains(longer)) return Collision(longer, type, name);
  }
  const std::string_view stem = name.substr(0, name.rfind('_'));
  for (const MetricType owner : {MetricType::kSummary, MetricType::kHistogram}) {
    if (Contains(SuffixesOf(owner), name.substr(stem.size())) &&
        CountsOf(stem)[static_cast<size_t>(owner)] > 0) {
      return Collision(name, owner, stem);
    }
  }
  return absl::OkStatus();
}

void TypeIndex::Count(std::string_view name, MetricType type, int change) {
  auto entry = by_name_.find(name);
  if (entry == by_name_.end()) entry = by_name_.emplace(name, Counts()).first;
  entry->second[static_cast<size_t>(type)] += change;
  if (std::ranges::max(entry->second) == 0) by_name_.erase(entry);
}

absl::flat_hash_set<uint64_t>& SeriesIndex::ShardOf(uint64_t series) {
  if (shards_.empty()) shards_.resize(kShards);
  return shards_[series % kShards];
}

absl::Status SeriesIndex::Add(const Group& group) {
  const Metrics& metrics = *group.metrics;
  const uint64_t salt = SaltOf(group);
  size_t added = 0;
  for (size_t family = 0; family < metrics.size(); ++family) {
    for (const uint64_t series : metrics.SeriesOf(family)) {
      if (!ShardOf(series).insert(series ^ salt).second) {
        RemoveFirst(group, added);
        return absl::InvalidArgumentError(fmt::format(
            "a series of {} was collected before with the same name and label values, in this "
            "push or in another group",
            metrics[family].name));
      }
      ++added;
    }
  }
  return absl::OkStatus();
}

void SeriesIndex::RemoveFirst(const Group& group, size_t count) {
  const uint64_t salt = SaltOf(group);
  for (const uint64_t series : group.metrics->series().first(count))
    ShardOf(series).erase(series ^ salt);
}

}  // namespace heartwatch::push
