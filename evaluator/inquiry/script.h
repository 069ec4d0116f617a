#pragma once

#include <deque>

#include "evaluator/inquiry/dry_run.h"
#include "evaluator/store/past.h"

namespace heartwatch {

// Turns stored history back into reports and operator actions, for a dry run whose timeline is wall
// time.
//
// Heartbeats are not stored. So a service reports only at the edges of its outages, and snoozes
// from each to the next.
//
//   beat ┄┄ snoozed ┄┄ beat ▓▓▓ silent ▓▓▓ beat ┄┄ snoozed ┄┄ failed ┄┄ snoozed ┄┄ beat
class Script {
 public:
  // heartwatch was away, or heard nobody, in each of `deaf`.
  Script(Time from, Time until, const Spans& deaf);

  // `settings` are those that the history was made under, as far as anyone knows.
  void AddJob(const std::string& id, const Settings& settings, std::span<const Event> events,
              std::vector<HistoryReader::Finish> finishes);
  void AddService(const std::string& id, const Settings& settings, std::span<const Event> events);

  [[nodiscard]] size_t size() const { return cues_.size(); }

  // Sorts the cues. Call it once all agents are added.
  void Seal();
  [[nodiscard]] Time began() const { return cues_.empty() ? until_ : cues_.front().at; }

  // Returns false if `steps_left` runs out.
  bool Play(DryRun& run, int64_t& steps_left) const;

 private:
  struct Cue {
    enum class Kind : uint8_t {
      kDeaf,
      kBeat,
      kStart,
      kFinish,
      kSilence,
      kAcknowledge,
      kUnacknowledge,
      kPause,
      kLeave,
      kResume,
    };
    Time at;
    Kind kind = Kind::kBeat;
    const std::string* id = nullptr;
    Duration length{};  // Of a snooze, a silence or the deafness.
    bool failed = false;
    bool busy = false;
    int64_t number = 0;  // Of a run.
    const EndedRun* run = nullptr;
  };

  void AddOrders(const std::string& id, std::span<const Event> events);
  static Heartbeat ReportOf(const Cue& cue);
  static void Perform(const Cue& cue, DryRun& run);

  Time from_;
  Time until_;
  std::vector<Cue> cues_;
  std::deque<std::string> ids_;
  std::deque<EndedRun> runs_;
};

}  // namespace heartwatch
