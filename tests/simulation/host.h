#pragma once

#include <absl/functional/function_ref.h>

#include "tests/simulation/disk.h"
#include "tests/simulation/receivers.h"

namespace heartwatch::simulation {

// Drives the real core as `serve` does, and records what comes out of it.
class Host {
 public:
  Host(World& world, Record& record, Receivers& receivers);

  // Lets time pass, up to `until` or heartwatch's next piece of work.
  void Advance(Duration until);

  // Returns whether it was heard. Calls `on_answer`, if there is one, with the 200.
  bool Report(const Heartbeat& beat, std::function<void()> on_answer);

  // An operator's request, which is stored at once. Returns whether it was answered 200.
  bool Operate(absl::FunctionRef<absl::Status(Core&, Time)> request);
  void Reload(Edition edition);

  // Reloads a `mistake`, and then the file as it was. Returns whether heartwatch saw both.
  bool Blunder(Edition mistake);

  // These do nothing unless heartwatch is awake.
  void Stop(bool cleanly, Duration length);
  void Pause(Duration length);

  // For questions, which change nothing. It must be awake.
  [[nodiscard]] const Core& core() const { return core_.value(); }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] StoreReader store() { return disk_.Reader(); }

  void FailDisk(Duration length) { disk_.Fail(length); }

  [[nodiscard]] Duration safe_until() const { return disk_.safe_until(); }
  [[nodiscard]] bool awake() const { return core_ && world_.elapsed >= paused_until_; }
  [[nodiscard]] bool writing() const { return disk_.busy() && !only_times_; }

 private:
  void Boot();
  void Observe() { now_ = core_->Observe(world_.elapsed - booted_, world_.Wall()); }
  void NoteForgotten(const std::string& pod);
  void Turn();
  void StoreNow();
  void Send(Delivery delivery);
  void Finish(ReceiverId receiver, const Delivery& delivery, const Outcome& outcome,
              const std::vector<Message*>& messages, int64_t life);

  World& world_;
  Record& record_;
  Receivers& receivers_;
  Disk disk_;
  Edition edition_ = Edition::kUsual;
  Duration edited_at_{};

  std::optional<Core> core_;
  int64_t life_ = 0;
  int64_t requests_ = 0;
  Time now_;
  Duration booted_{};
  Duration paused_until_{};
  Duration flush_at_{};
  bool only_times_ = false;
  std::vector<Duration> written_;  // When each notification was queued, by its id.
};

}  // namespace heartwatch::simulation
