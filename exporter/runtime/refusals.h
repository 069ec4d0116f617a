#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

enum class RefusalCause : uint8_t {
  kUnauthenticated,  // The token or key is missing or unknown.
  kForbidden,
  kUnknownAgent,
  kInvalid,
  kTooLarge,
  kFleetFull,
  kUnavailable,  // The only one for which clients try again.
};
constexpr auto NamesOf(RefusalCause) {
  return Names("unauthenticated", "forbidden", "unknown-agent", "invalid", "too-large",
               "fleet-full", "unavailable");
}

RefusalCause RefusalCauseOf(const absl::Status& error);

// A report that was not taken. No member holds a secret, and an empty one is not known.
struct RefusedReport {
  RefusalCause cause = RefusalCause::kInvalid;
  std::string agent;
  std::string error;
  std::string route;     // Without the part of the path that varies.
  std::string sender{};  // Whose token or key it had,
  std::string tenant{};  // and of which tenant.
  std::string address{};

  bool operator<(const RefusedReport& other) const {
    const auto members = [](const RefusedReport& of) {
      return std::tie(of.cause, of.agent, of.error, of.route, of.sender, of.tenant, of.address);
    };
    return members(*this) < members(other);
  }
};

// The latest refused reports, with those that are alike counted as one. Anyone can cause a refusal,
// so both the list and the rate of log lines are bounded. Any thread may use it.
class Refusals {
 public:
  static constexpr size_t kMostKept = 500;
  static constexpr int kLinesPerMinute = 30;
  static constexpr Duration kLogAgainAfter = 10min;

  struct Entry {
    RefusedReport report;
    Time first_at;  // Wall times.
    Time last_at;
    int64_t count = 0;
  };

  // Returns a line for the log, if one is due.
  std::optional<std::string> Add(const RefusedReport& report, Time wall, SteadyTime now);

  // Newest first.
  [[nodiscard]] std::vector<Entry> Latest() const;

 private:
  struct Record {
    Time first_at;
    Time last_at;
    int64_t count = 0;
    int64_t turn = 0;  // Of its latest, among all refusals.
    SteadyTime quiet_until = SteadyTime::min();
  };

  bool TakeLine(SteadyTime now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable Mutex mutex_;
  std::map<RefusedReport, Record> records_ ABSL_GUARDED_BY(mutex_);
  int64_t turns_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t unlogged_ ABSL_GUARDED_BY(mutex_) = 0;
  int lines_left_ ABSL_GUARDED_BY(mutex_) = 0;
  SteadyTime minute_ends_ ABSL_GUARDED_BY(mutex_) = SteadyTime::min();
};

}  // namespace heartwatch
