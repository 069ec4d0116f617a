#pragma once

#include <deque>

#include "exporter/cluster/cluster_status.h"
#include "exporter/service/core_runtime.h"

namespace heartwatch {

// Gives an instance that shares a database the runtime that the election calls for: a leader's, a
// stand-in's, or a vacant one. Once started it is never destroyed.
class RoleManager {
 public:
  struct InstanceRole {
    std::shared_ptr<CoreRuntime> runtime;
    int64_t term = Election::kVacant;
    bool blank = true;  // It knows no agent, so it must be asked about none.

    [[nodiscard]] bool TakesRequests() const { return !blank && runtime->MayAnswer(); }
  };

  RoleManager(CoreRuntime::SharedServices services, ConfigPtr config);

  // `listen` has the port that the server got.
  void Start(const std::string& listen);

  // From now on the runtime stays, so that it can be closed.
  std::shared_ptr<CoreRuntime> Freeze();

  void Reconfigure(const ConfigPtr& config);

  // Call it about twice a second, with whether no request can get in.
  void NoteDeafness(bool deaf);

  // For POST /-/handover.
  Response AnswerHandover(Request& request);

  [[nodiscard]] InstanceRole role() const;
  [[nodiscard]] ConfigPtr config() const;
  Membership& membership() { return membership_; }

  // Whether requests have somewhere to go, or had until a change of leader that may be under way.
  [[nodiscard]] bool IsReady() const { return AwakeClock::now() < ready_until_.load(); }

 private:
  Membership::Self Describe() const;
  void Run();
  void Lead(int64_t term);
  void DropCopy();
  void StandIn();
  void Install(int64_t term, bool blank, CoreRuntime::InitialState initial);
  void Succeed(const InstanceRole& last, const InstanceRole& next);
  void RunHandingOver();
  void RunCopying();
  void PublishStatus();

  const CoreRuntime::SharedServices services_;
  Membership membership_;
  ClusterStatus status_;
  std::atomic<AwakeTime> ready_until_ = AwakeTime::min();

  std::atomic<bool> overloaded_ = false;
  std::string load_failure_;
  int64_t leaders_beats_ = 0;

  Mutex change_mutex_;  // Held while a runtime is made or reconfigured.
  std::atomic<bool> frozen_ = false;

  mutable Mutex mutex_;
  ConfigPtr config_ ABSL_GUARDED_BY(mutex_);
  InstanceRole role_ ABSL_GUARDED_BY(mutex_);
  std::optional<Changes> copy_ ABSL_GUARDED_BY(mutex_);     // Of the store, for standing in.
  std::deque<Handover> handovers_ ABSL_GUARDED_BY(mutex_);  // That no leader has had yet.
};

}  // namespace heartwatch
