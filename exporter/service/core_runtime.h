#pragma once

#include <future>
#include <memory>
#include <vector>

#include "exporter/api/call.h"
#include "exporter/runtime/command_runner.h"
#include "exporter/runtime/feed_reader.h"
#include "exporter/runtime/self_beat.h"
#include "exporter/runtime/sender.h"
#include "exporter/runtime/spool_reader.h"
#include "exporter/runtime/timer_loop.h"

namespace heartwatch {

// One core, and the threads that connect it to the world. With SQLite a process has one for life.
// With PostgreSQL it has another each time that it begins or ceases to lead.
//
// Each thread and each request holds it, so it lasts for as long as any of them hangs.
class CoreRuntime : public std::enable_shared_from_this<CoreRuntime> {
 public:
  // What outlasts any runtime.
  struct SharedServices {
    Telemetry& telemetry;
    std::string store_address;
    Reloader reload;
  };

  struct InitialState {
    Changes stored;
    std::unique_ptr<Store> store;  // None if nothing is to be stored,
    std::string why_no_store;      // which it then pages about.
    std::string signing_key;
    AuthoritySource authority = [] { return Authority::kFull; };
  };

  CoreRuntime(const SharedServices& services, const ConfigPtr& config, InitialState initial);

  // Until then it decides nothing, and only answers requests about the process itself.
  void Open();

  Response Answer(Request& request);

  // For a request that never gets as far as Answer. If it was a report, that leaves a trace.
  void NoteRefusal(Request& request, const absl::Status& error);

  [[nodiscard]] ConfigPtr config() const { return engine_.config(); }
  void Reconfigure(const ConfigPtr& config) {
    engine_.Reconfigure(config);
    backend_.snapshots.Expire();
    feeds_.Wake();
  }
  // For the audit log. `outcome` is what changed, or why nothing did.
  void NoteReload(const std::string& who, const absl::StatusOr<std::string>& outcome);

  // Call it about twice a second, with whether no request can get in.
  void NoteDeafness(bool deaf);

  // Likewise, with the URL of a follower that cannot pass reports on. It is empty if there is none.
  void NoteDeafFollower(const std::string& url);

  // An orderly end has these three steps: from the first on, silence is heartwatch's own. Requests
  // under way should have ended before the last, which returns whether the store got everything.
  void StopJudging();
  void StopActing();
  bool Close();

  // For when another core takes over: from now on it answers, judges, sends and stores nothing.
  void Relinquish();

  // After Relinquish. It blocks until its threads are told to
  // end. If it has paged about itself from memory, it first says that this is over.
  void Abandon();

  [[nodiscard]] bool LoopsTurning() const {
    return !open_ || (timers_.Turning() && sender_.Turning());
  }
  [[nodiscard]] bool MayAnswer() const { return open_ && authority_() != Authority::kNone; }
  Engine& engine() { return engine_; }
  SelfBeat& self_beat() { return self_; }

 private:
  template <class Loop>
  std::future<void> Launch(Loop& loop);

  const bool has_store_;
  std::atomic<bool> relinquished_ = false;
  const AuthoritySource authority_;
  const bool restarted_;
  std::vector<SpoolRow> spool_read_;
  Engine engine_;
  StoreWriter store_;
  TimerLoop timers_;
  Sender sender_;
  CommandRunner commands_;
  SelfBeat self_;
  SpoolReader spool_;
  FeedReader feeds_{engine_};
  Backend backend_;

  std::atomic<bool> open_ = false;
  std::future<void> self_ended_;
  std::vector<std::future<void>> awaited_at_stop_;
  std::optional<Time> deaf_since_;
  std::optional<Time> follower_deaf_since_;
};

}  // namespace heartwatch
