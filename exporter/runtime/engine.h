#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <functional>
#include <vector>

#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "exporter/runtime/clocks.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

// The core behind its lock. Nothing slow may happen under the lock.
class Engine {
 public:
  Engine(const ConfigPtr& config, Changes stored, Core::Listeners listeners, Clocks clocks = {});

  // Calls `use(core, now)` under the lock, then wakes each loop that has been given work.
  template <class Use>
  auto With(Use&& use) {
    const Turn turn(*this);
    return use(core_, Observe());
  }

  // For a long job: calls `step(core, now)` until it returns false, a slice at a time.
  template <class Step>
  void InSlices(Step step) {
    const auto run_slice = [&](Core& core, Time now) {
      for (Slice slice; step(core, now);) {
        if (!slice.HasRoom()) return true;
      }
      return false;
    };
    while (With(run_slice)) GiveWay();
  }

  // Calls `use(item, core, now)` for each item, a slice at a time.
  template <class Items, class Use>
  void ForEach(Items& items, Use use) {
    auto item = items.begin();
    if (item == items.end()) return;
    InSlices([&](Core& core, Time now) {
      use(*item, core, now);
      return ++item != items.end();
    });
  }

  // Visits the agents whose ids start with one of `prefixes` and come after `after`, in order,
  // while `visit` returns true. The lock is released between slices.
  using Visitor = absl::FunctionRef<bool(const Agent&, const Core&, Time)>;
  void Scan(const std::set<std::string>& prefixes, std::string after, Visitor visit, Among among);

  // Between two slices of a long job: lets those who are waiting for the lock have it.
  void GiveWay() const;

  // `wake` is called, under the lock, whenever `due` moves earlier.
  void WakeWhen(Time (*due)(const Core&), std::function<void()> wake);

  // Wall time as the core believes it, which passes over a clock that is briefly wrong.
  Time Wall() {
    return With([](const Core& core, Time now) { return core.clock().ToWall(now); });
  }

  // The time from now until `due`, at most `longest`.
  [[nodiscard]] std::chrono::nanoseconds TimeUntil(Time due, Duration longest) const;

  void Reconfigure(const ConfigPtr& config);
  [[nodiscard]] ConfigPtr config() const;

 private:
  struct Loop {
    Time (*due)(const Core&);
    std::function<void()> wake;
    Time last_due = kNever;
  };

  // One turn of a long job. It ends by time as well as by count, since a caller can make steps
  // slow.
  class Slice {
   public:
    // Counts a step, and says whether another may follow.
    bool HasRoom() { return ++steps_ < kMostSteps && SteadyClock::now() < end_; }

   private:
    static constexpr int kMostSteps = 1000;

    int steps_ = 0;
    SteadyTime end_ = SteadyClock::now() + 2ms;
  };

  // Both clocks at the same moment, a whole millisecond of wall time.
  struct Start {
    explicit Start(const Clocks& clocks);
    Time wall;
    std::chrono::nanoseconds since_boot{};
  };

  // Holds the lock, and wakes the loops before it lets go.
  class ABSL_SCOPED_LOCKABLE Turn {
   public:
    explicit Turn(Engine& engine) ABSL_EXCLUSIVE_LOCK_FUNCTION(engine.mutex_);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() ABSL_UNLOCK_FUNCTION();

   private:
    Engine& engine_;
  };

  Time Observe() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WakeLoops() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  std::atomic<int> waiting_ = 0;
  const Clocks clocks_;
  const Start start_;
  Core core_ ABSL_GUARDED_BY(mutex_);
  const Time started_at_;  // On the timeline.
  std::vector<Loop> loops_ ABSL_GUARDED_BY(mutex_);

  mutable Mutex config_mutex_;
  ConfigPtr config_ ABSL_GUARDED_BY(config_mutex_);
};

}  // namespace heartwatch
