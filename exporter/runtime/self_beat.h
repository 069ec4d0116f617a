#pragma once

#include <deque>
#include <future>

#include "exporter/runtime/store_writer.h"

namespace heartwatch {

// heartwatch's own heartbeat. It takes the ordinary path into the core and the store, says `failed`
// while the store is in trouble or a page cannot be delivered, and otherwise, once stored, is
// passed on to whatever watches from outside. Lesser trouble makes it `degraded`, which pages too,
// but hides no later failure.
class SelfBeat {
 public:
  // `restarted` is for a start after an unclean exit.
  SelfBeat(Engine& engine, const StoreWriter& store, std::function<bool()> loops_turning,
           bool restarted)
      : engine_(engine),
        store_(store),
        loops_turning_(std::move(loops_turning)),
        restarted_(restarted) {}

  // The first beat, which must come before any timer fires.
  void Start() { Beat(std::nullopt); }

  // Returns after Stop.
  void Run();
  void Stop() { stopping_ = true; }

  // Call it about twice a second. A gap that does not end must not be a way never to page.
  void NoteDeafness(bool deaf);

  // Likewise, with whether a follower cannot pass reports on. Returns whether that has lasted so
  // long that it is paged as heartwatch's failure, and is a gap no more.
  bool NoteDeafFollower(bool deaf);

  // After Run has returned: takes back a failure that was never stored, and so that no other core
  // will. Returns whether there was one.
  bool Retract();

  // How many beats have been passed on. A follower writes its own packet file for each.
  [[nodiscard]] int64_t passed_on() const { return passed_on_; }
  void WritePacketFile(const SelfConfig& self);

 private:
  struct Attempt {
    int64_t number;
    Batch batch;
    AwakeTime began;
    bool given_up = false;
  };

  // Lasts from when it has added up to five intervals, less the time between, until that is undone.
  struct Deafness {
    Duration net{};
    std::atomic<bool> lasting = false;
  };

  std::optional<std::string> LesserTrouble();
  void Measure(Deafness& deafness, bool deaf) const;
  void Beat(const std::optional<std::string>& trouble);
  void Follow(const SelfConfig& self);
  void PassOn(const SelfConfig& self);

  Engine& engine_;
  const StoreWriter& store_;
  std::function<bool()> loops_turning_;
  bool restarted_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int64_t> passed_on_ = 0;
  Deafness own_deafness_;
  Deafness followers_deafness_;

  SteadyTime last_beat_;
  bool said_failed_ = false;
  bool said_degraded_ = false;
  Batch first_said_failed_in_ = 0;
  int64_t beats_ = 0;
  int64_t successes_ = 0;
  std::deque<Attempt> attempts_;
  std::future<void> writing_file_;
  std::future<void> pinging_;
};

}  // namespace heartwatch
