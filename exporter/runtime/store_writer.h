#pragma once

#include <absl/status/status.h>

#include <memory>
#include <optional>
#include <string>

#include "evaluator/store/store.h"
#include "exporter/runtime/bell.h"
#include "exporter/runtime/clocks.h"
#include "exporter/runtime/engine.h"
#include "exporter/runtime/mutex.h"
#include "exporter/runtime/telemetry.h"

namespace heartwatch {

// Writes the core's changes outside the lock: all that has gathered, in one transaction.
class StoreWriter {
 public:
  StoreWriter(Engine& engine, std::unique_ptr<Store> store, Telemetry& telemetry);

  // Returns after Close or Abandon.
  void Run();

  // In place of Run, for a core that has no store: it has always been failing, for this reason.
  void FailForGood(std::string why);

  // Writes no more, and turns away those who wait.
  void Abandon();

  // Waits until `batch` is on disk. Refuses at once while the store is failing or stalled.
  absl::Status Await(Batch batch);

  // Waits until the runs, outputs and pings that have been stored can be read: those of one agent,
  // or with none those of all. Gives up when Await would.
  void AwaitFolded(const std::string& agent = "");

  [[nodiscard]] bool Has(Batch batch) const { return stored_ >= batch; }
  [[nodiscard]] bool Failing() const { return failing_; }
  [[nodiscard]] bool Healthy() const { return !failing_ && !abandoned_ && !StalledFor(kStall); }

  // What is wrong, if it has been so for `least`.
  [[nodiscard]] std::optional<std::string> Trouble(Duration least) const;

  // Writes what is left and marks the exit as clean. Returns whether that was done in time.
  bool Close(Duration longest);

 private:
  static constexpr Duration kStall = 1500ms;
  static constexpr AwakeTime kIdle = AwakeTime::max();

  [[nodiscard]] bool StalledFor(Duration least) const;
  Changes TakeBatch(bool with_times);
  void WriteUntilStored(bool with_times, bool running);
  void NoteWrite(Batch batch, const absl::Status& status);
  void WaitUntil(absl::FunctionRef<bool()> done) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void BeginPass();  // Over the journal, unless one is under way.
  void Fold();
  void MakeRoom(const Changes& waiting);
  bool Prune();
  void MeasureDisk();
  void KeepHouse(bool flushed);

  Engine& engine_;
  std::unique_ptr<Store> store_;
  Telemetry& telemetry_;
  Bell bell_;
  SteadyTime next_prune_;
  SteadyTime next_fold_;  // Later than now only after one has failed.
  std::optional<Batch> pass_from_;
  ConfigPtr pruned_for_;
  std::set<std::string> cut_shares_;  // That have been logged.

  std::atomic<Batch> stored_ = 0;
  std::atomic<AwakeTime> last_progress_ = kIdle;
  std::atomic<bool> failing_ = false;
  std::atomic<int64_t> failed_folds_ = 0;  // In a row.
  std::atomic<bool> closing_ = false;
  std::atomic<bool> abandoned_ = false;

  mutable Mutex mutex_;
  std::condition_variable changed_;
  Batch folded_ ABSL_GUARDED_BY(mutex_) = -1;  // Nothing up to this batch is left in the journal.
  Batch wanted_folded_ ABSL_GUARDED_BY(mutex_) = -1;
  std::set<std::string> wanted_agents_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  AwakeTime failing_since_ ABSL_GUARDED_BY(mutex_);
  std::string failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
