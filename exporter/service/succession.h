#pragma once

#include "exporter/cluster/lookout.h"
#include "exporter/service/office.h"

namespace heartwatch {

// Gives an instance that shares a database the office that the election calls for: a leader's, a
// stand-in's, or a vacant one. Once started it is never destroyed.
class Succession {
 public:
  struct Seat {
    std::shared_ptr<Office> office;
    int64_t term = Election::kVacant;
    bool blank = true;  // It knows no agent, so it must be asked about none.

    [[nodiscard]] bool TakesRequests() const { return !blank && office->MayAnswer(); }
  };

  Succession(Office::House house, ConfigPtr config);

  // `listen` has the port that the server got.
  void Start(const std::string& listen);

  // From now on the office stays, so that it can be closed.
  std::shared_ptr<Office> Freeze();

  void Reconfigure(const ConfigPtr& config);

  [[nodiscard]] Seat seat() const;
  [[nodiscard]] ConfigPtr config() const;
  Membership& membership() { return membership_; }

  // Whether requests have somewhere to go, or had until a change of leader that may be under way.
  [[nodiscard]] bool IsReady() const { return AwakeClock::now() < ready_until_.load(); }

 private:
  Membership::Self Describe() const;
  void Run();
  void Lead(int64_t term);
  void StandIn();
  void Install(int64_t term, bool blank, Office::Papers papers);
  void RunCopying();
  void LookOut();

  const Office::House house_;
  Membership membership_;
  Lookout lookout_;
  std::atomic<AwakeTime> ready_until_ = AwakeTime::min();

  std::string load_failure_;
  int64_t leaders_beats_ = 0;

  Mutex change_mutex_;  // Held while an office is made or reconfigured.
  std::atomic<bool> frozen_ = false;

  mutable Mutex mutex_;
  ConfigPtr config_ ABSL_GUARDED_BY(mutex_);
  Seat seat_ ABSL_GUARDED_BY(mutex_);
  std::optional<Changes> copy_ ABSL_GUARDED_BY(mutex_);  // Of the store, for standing in.
};

}  // namespace heartwatch
