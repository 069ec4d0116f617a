#include "evaluator/push/groups.h"

#include <fmt/core.h>

namespace heartwatch::push {
namespace {

constexpr size_t kTimesOfGroup = 2;
constexpr size_t kBytesOfGroup = 512;
constexpr size_t kBytesOfSeries = 256;

// How many series the group counts for. Long ones count for more, so the limits bound memory too.
int64_t WeightOf(const Group& group) {
  if (!group.name) return 0;
  const size_t bytes = kBytesOfGroup + 4 * group.name->key.size() + group.metrics->text().size();
  return static_cast<int64_t>(
      std::max(group.metrics->series().size() + kTimesOfGroup, bytes / kBytesOfSeries));
}

void CountTypes(const Metrics& metrics, TypeIndex& types, int change) {
  for (size_t i = 0; i < metrics.size(); ++i) types.Count(metrics[i].name, metrics[i].type, change);
}

}  // namespace

Groups::Groups(std::vector<GroupRow> rows, const Config& config) {
  for (GroupRow& row : rows) {
    records_.resize(std::max(records_.size(), row.slot + 1));
    Record& record = records_[row.slot];
    record.group = std::move(row.group);
    record.share = &ShareOf(*record.group.name, config);
    by_key_.emplace(record.group.name->key, row.slot);
    series_.Add(record.group).IgnoreError();
    Count(record.group, *record.share, 1);
  }
  for (size_t slot = records_.size(); slot-- > 0;) {
    if (!records_[slot].group.name) free_.push_back(slot);
  }
}

const Group* Groups::Find(const GroupName& name) const {
  const auto found = by_key_.find(name.key);
  return found == by_key_.end() ? nullptr : &records_[found->second].group;
}

const Group* Groups::After(std::string_view key) const {
  const auto next = by_key_.upper_bound(key);
  return next == by_key_.end() ? nullptr : &records_[next->second].group;
}

Groups::Share& Groups::ShareOf(const GroupName& name, const Config& config) {
  const std::string tenant = config.ShareOf(name.agent);
  return shares_.try_emplace(tenant, Share{tenant}).first->second;
}

void Groups::Count(const Group& group, Share& share, int change) {
  CountTypes(*group.metrics, share.types, change);
  share.series += change * WeightOf(group);
  all_series_ += change * WeightOf(group);
}

absl::Status Groups::CheckRoom(const Group& group, int64_t growth, const Share& share,
                               const Config& config) const {
  const Metrics& metrics = *group.metrics;
  if (metrics.series().size() > kMaxSeries || metrics.size() > kMaxFamilies ||
      metrics.text().size() > kMaxBytes) {
    return GroupTooLarge();
  }
  if (growth <= 0) return absl::OkStatus();
  if (const int64_t most = config.MaxPushedSeriesOf(share.tenant);
      !share.tenant.empty() && share.series + growth > most) {
    return absl::ResourceExhaustedError(
        fmt::format("no room for more series: this tenant's max_pushed_series is {}", most));
  }
  if (all_series_ + growth <= config.max_pushed_series) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("no room for more series: max_pushed_series is {}", config.max_pushed_series));
}

// On an error the indexes are as they were.
absl::Status Groups::Reindex(const Group& old, const Group& group, Share& share) {
  const Metrics& metrics = *group.metrics;
  CountTypes(*old.metrics, share.types, -1);
  CountTypes(metrics, share.types, 1);
  absl::Status status;
  for (size_t i = 0; i < metrics.size() && status.ok(); ++i)
    status = share.types.Check(metrics[i].name, metrics[i].type);
  if (status.ok()) {
    if (old.name) series_.Remove(old);
    status = series_.Add(group);
    if (status.ok()) return status;
    if (old.name) series_.Add(old).IgnoreError();
  }
  CountTypes(metrics, share.types, -1);
  CountTypes(*old.metrics, share.types, 1);
  return status;
}

absl::Status Groups::Put(Group group, bool routine, Time expires_at, const Config& config) {
  static const Group kNone{};
  const auto known = by_key_.find(group.name->key);
  const bool is_new = known == by_key_.end();
  const Group& old = is_new ? kNone : records_[known->second].group;
  Share& share = is_new ? ShareOf(*group.name, config) : *records_[known->second].share;
  const int64_t growth = WeightOf(group) - WeightOf(old);
  const bool same_series = !is_new && group.metrics->HasSameSeries(*old.metrics);
  absl::Status status = CheckRoom(group, growth, share, config);
  if (status.ok() && !same_series) status = Reindex(old, group, share);
  if (!status.ok()) return status;

  share.series += growth;
  all_series_ += growth;
  const size_t slot = is_new ? SlotFor(*group.name) : known->second;
  Record& record = records_[slot];
  record.group = std::move(group);
  record.share = &share;
  timers_.Set(static_cast<int64_t>(slot), record.timer, expires_at);
  // A change of series is stored at once, before another group can be stored with a series given
  // up.
  if (!routine || !same_series) {
    MarkChanged(slot);
  } else if (!std::exchange(record.values_moved, true)) {
    values_moved_.push_back(slot);
  }
  return status;
}

size_t Groups::SlotFor(const GroupName& name) {
  if (free_.empty()) {
    free_.push_back(records_.size());
    records_.emplace_back();
  }
  const size_t slot = free_.back();
  free_.pop_back();
  by_key_.emplace(name.key, slot);
  return slot;
}

void Groups::Remove(const GroupName& name) {
  const auto known = by_key_.find(name.key);
  if (known == by_key_.end()) return;
  const size_t slot = known->second;
  by_key_.erase(known);
  Record& record = records_[slot];
  series_.Remove(record.group);
  Count(std::exchange(record.group, {}), *record.share, -1);
  timers_.Set(static_cast<int64_t>(slot), record.timer, kNever);
  free_.push_back(slot);
  MarkChanged(slot);
}

const Group& Groups::NextToExpire() const {
  return records_[static_cast<size_t>(timers_.NextKey())].group;
}

void Groups::ReviewNext(absl::FunctionRef<Time(const Group&)> expiry_of, const Config& config) {
  Record& record = records_[--to_review_];
  if (!record.group.name) return;
  timers_.Set(static_cast<int64_t>(to_review_), record.timer, expiry_of(record.group));
  Share& share = ShareOf(*record.group.name, config);
  if (&share == record.share) return;
  Count(record.group, *std::exchange(record.share, &share), -1);
  Count(record.group, share, 1);
}

void Groups::MarkChanged(size_t slot) {
  if (!std::exchange(records_[slot].changed, true)) changed_.push_back(slot);
}

void Groups::MarkAllChanged() {
  for (size_t slot = 0; slot < records_.size(); ++slot) MarkChanged(slot);
}

std::vector<GroupRow> Groups::TakeChanges(bool with_routine) {
  for (const size_t slot :
       with_routine ? std::exchange(values_moved_, {}) : std::vector<size_t>()) {
    records_[slot].values_moved = false;
    MarkChanged(slot);
  }
  std::vector<GroupRow> rows;
  rows.reserve(changed_.size());
  for (const size_t slot : std::exchange(changed_, {})) {
    records_[slot].changed = false;
    rows.push_back({slot, records_[slot].group});
  }
  return rows;
}

}  // namespace heartwatch::push
