#pragma once

#include <future>

#include "evaluator/notify/http_client.h"
#include "exporter/cluster/election.h"
#include "exporter/http/request.h"
#include "exporter/http/response.h"
#include "exporter/runtime/bell.h"

namespace heartwatch {

// The election behind its lock, and the two threads that feed it: one visits the database, and one
// calls on the other instances. Once started it is never destroyed.
class Membership {
 public:
  // What the rest of the program knows about this instance.
  struct Self {
    bool turning = true;  // False if the core hangs, which must cost it the lease.
    bool has_tokens = false;
    uint64_t config = 0;
    int64_t self_beats = 0;
    bool overloaded = false;
  };

  Membership(const std::string& database_url, std::function<Self()> self);

  // Call it before Start. See Lease::HasStore.
  absl::StatusOr<bool> DatabaseHasStore() { return lease_.HasStore(); }

  // `advertise_url` may be empty.
  void Start(std::string listen, std::string advertise_url);

  // Calls `use(election, now)` under the lock.
  template <class Use>
  auto With(Use use) {
    const MutexLock lock(mutex_);
    return use(election_, Now());
  }

  // For POST /-/peer.
  Response AnswerPeer(Request& request);

  // Gives up the lease, and claims it no sooner than after `pause`.
  void Resign(Duration pause);

  // Gives up the lease for good, and waits briefly for the database to hear of that.
  void Leave();

  // Sends this instance's status to the others at once.
  void Announce();

  // Empty until the database has been reached.
  [[nodiscard]] std::string link_key() const;

  // Empty while the database can be used.
  [[nodiscard]] std::string database_trouble() const;

 private:
  static Time Now() { return Time(std::chrono::floor<Duration>(SinceBoot())); }

  Member Describe(const Self& self);
  void RunVisits();
  void Visit();
  void Claim();
  void NoteDatabase(const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunCalls();
  void Call(const Member& peer, const Member& self);

  const std::string id_;
  const std::function<Self()> self_;
  std::string listen_;
  std::string advertise_url_;

  Lease lease_;
  Bell visit_bell_;
  std::atomic<bool> resigned_ = false;
  std::atomic<bool> leaving_ = false;
  std::promise<void> left_;

  HttpClient calls_;
  std::map<std::string, Time> next_call_;  // By id.
  std::atomic<bool> announcing_ = false;

  mutable Mutex mutex_;
  Election election_ ABSL_GUARDED_BY(mutex_);
  std::string url_ ABSL_GUARDED_BY(mutex_);
  int64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  std::string link_key_ ABSL_GUARDED_BY(mutex_);
  std::string database_trouble_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
