#pragma once

#include <string>
#include <vector>

#include "evaluator/store/postgres.h"

namespace heartwatch {

// The one row that says who leads. It has no expiry: a follower times by its own steady clock how
// long the row has stood still.
struct LeaseRow {
  int64_t term = 0;
  std::string holder;  // Empty once it is given up.
  int64_t renewals = 0;

  bool operator==(const LeaseRow&) const = default;
};

// One instance's dealings with the lease, and with the list of instances. For one thread at a time.
class Lease {
 public:
  struct VisitResult {
    LeaseRow lease;
    std::string link_key;
    std::vector<std::string> statuses;  // Of the instances seen in the last minute.
  };

  Lease(const std::string& url, std::string id);

  // Whether any heartwatch has kept a store here. It changes nothing.
  absl::StatusOr<bool> HasStore();

  // Makes or migrates the tables, leaves this instance's `status`, and looks. With a `term`, it
  // also renews the lease, or takes it back from an earlier term, as a promoted standby may show.
  absl::StatusOr<VisitResult> Visit(std::string_view status, std::optional<int64_t> term);

  // Takes the lease if it is still as `seen`, for a term after `above`. Terms follow the database's
  // clock, so that none comes twice even if the database forgets the last.
  absl::StatusOr<std::optional<int64_t>> Claim(const LeaseRow& seen, int64_t above);

  // Gives up the lease if it is this instance's, and leaves the list until the next visit.
  absl::Status Leave();

  // See Pipeline::LocalAddress.
  absl::StatusOr<std::string> LocalAddress();

 private:
  void Change(const std::function<void()>& change);

  std::string url_;
  std::string id_;
  Postgres database_;
  std::string link_key_;
  bool last_went_well_ = false;
};

}  // namespace heartwatch
