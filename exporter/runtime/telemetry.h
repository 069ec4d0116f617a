#pragma once

#include <prometheus/metric_family.h>

#include <memory>
#include <vector>

#include "evaluator/outbox/notification.h"
#include "evaluator/store/database.h"
#include "exporter/runtime/mutex.h"
#include "exporter/runtime/refusals.h"

namespace heartwatch {

struct ReceiverStatus {
  std::string name;
  std::string type;
  size_t pending = 0;
  int64_t dropped = 0;
  bool failing = false;
  std::string last_answer;
};

// What has been left out of the history, as the store was failing.
struct Dropped {
  int64_t events = 0;
  int64_t runs = 0;
  int64_t outputs = 0;
};

// Of an instance among those that share a database.
struct InstanceStanding {
  bool leads = false;
  bool reaches_leader = false;
  bool reaches_database = false;
  bool config_differs = false;

  bool operator==(const InstanceStanding&) const = default;
};

// heartwatch's metrics about itself. Any thread may use it.
class Telemetry {
 public:
  Telemetry();
  ~Telemetry();

  void CountAccepted(size_t reports);
  void CountRefused(RefusalCause cause);
  void CountEvent(EventType type);
  void CountAttempt(const Delivery& delivery, Result result, Time now);
  void CountStoreError();
  void CountSpoolError();
  void ObserveDetection(Duration lag);

  // Why the last reload was refused, or nothing.
  void SetReloadError(std::string error);
  [[nodiscard]] std::string ReloadError() const;

  // Lists a refused report and logs it, but does not count it.
  void Trace(const RefusedReport& report);
  [[nodiscard]] const Refusals& refusals() const { return refusals_; }

  // Their series exist from the first call on.
  void SetDiskUsage(const DiskUsage& usage);
  void SetStanding(const InstanceStanding& standing);

  std::vector<prometheus::MetricFamily> Collect(const std::vector<ReceiverStatus>& receivers,
                                                bool store_healthy, const Dropped& left_out);

 private:
  struct Metrics;
  std::unique_ptr<Metrics> metrics_;
  Refusals refusals_;
  mutable Mutex mutex_;
  std::string reload_error_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
