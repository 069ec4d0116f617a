#pragma once

#include <deque>
#include <map>

#include "evaluator/base/timer_queue.h"
#include "evaluator/config/config.h"
#include "evaluator/push/consistency.h"

namespace heartwatch::push {

// All pushed groups. Each tenant has a share: a limit on series, and its own metric types. The
// operator's groups make one more share, and so does each set of tenants that list the same groups.
class Groups {
 public:
  Groups(std::vector<GroupRow> rows, const Config& config);

  [[nodiscard]] const Group* Find(const GroupName& name) const;

  // The first group whose key is after `key`. Valid until the next change.
  [[nodiscard]] const Group* After(std::string_view key) const;

  // Adds the group or replaces it, unless that would break a scrape or a limit. A `routine` change
  // of values alone may be stored with the times of heartbeats.
  absl::Status Put(Group group, bool routine, Time expires_at, const Config& config);
  void Remove(const GroupName& name);

  [[nodiscard]] Time NextExpiry() const { return timers_.Next(); }
  [[nodiscard]] const Group& NextToExpire() const;

  // After a change of settings, each group gets its share and its expiry afresh, a step at a time.
  void BeginReview() { to_review_ = records_.size(); }
  [[nodiscard]] bool InReview() const { return to_review_ > 0; }
  void ReviewNext(absl::FunctionRef<Time(const Group&)> expiry_of, const Config& config);

  [[nodiscard]] bool HasChanges() const { return !changed_.empty(); }
  void MarkAllChanged();
  std::vector<GroupRow> TakeChanges(bool with_routine);

 private:
  struct Share {
    std::string tenant;  // The tenant's name, or the names joined if there are several.
    TypeIndex types{};
    int64_t series = 0;
  };

  struct Record {
    Group group;
    Share* share = nullptr;
    Time timer = kNever;
    bool changed = false;
    bool values_moved = false;
  };

  Share& ShareOf(const GroupName& name, const Config& config);
  [[nodiscard]] absl::Status CheckRoom(const Group& group, int64_t growth, const Share& share,
                                       const Config& config) const;
  absl::Status Reindex(const Group& old, const Group& group, Share& share);
  void Count(const Group& group, Share& share, int change);
  size_t SlotFor(const GroupName& name);
  void MarkChanged(size_t slot);

  std::deque<Record> records_;
  std::vector<size_t> free_;
  absl::btree_map<std::string, size_t, std::less<>> by_key_;
  std::map<std::string, Share> shares_;
  SeriesIndex series_;
  int64_t all_series_ = 0;
  TimerQueue timers_;
  size_t to_review_ = 0;
  std::vector<size_t> changed_;
  std::vector<size_t> values_moved_;
};

}  // namespace heartwatch::push
