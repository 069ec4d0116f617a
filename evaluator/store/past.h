#pragma once

#include <absl/functional/function_ref.h>

#include <functional>

#include "evaluator/fleet/episodes.h"
#include "evaluator/store/history.h"
#include "evaluator/store/tallies.h"

// The history that an explanation, an audit or a replay is made from. Its times are wall times.

namespace heartwatch {

// Lends the store for one look, in one transaction.
using StoreReader = std::function<absl::Status(absl::FunctionRef<void(Database&)>)>;
StoreReader ReaderAt(std::string address);

// What is known of one agent around a moment.
struct NearbyHistory {
  std::optional<Episode> episode;      // The one that was open, or else the nearest.
  std::vector<PastNotification> told;  // Of that.
  std::optional<Event> unwatched;      // The pause or the archiving that was in force.
  std::vector<EndedRun> runs;          // The last few, newest first.
};
NearbyHistory ReadNearbyHistory(Database& database, const std::string& agent, Time moment);

// What the receivers have carried.
struct Traffic {
  struct OfReceiver {
    std::optional<Time> delivered_at;
    std::optional<PastNotification> refused;  // Its latest message, if it refused that.
  };
  StringMap<OfReceiver> receivers;
  StringMap<int64_t> pages;   // By agent, since the time that was asked for.
  Time whole_from = kAtOnce;  // Of a very long history, only the end is read.
};
Traffic ReadTraffic(Database& database, Time pages_from);

// All that has been kept of agents, one at a time.
class HistoryReader {
 public:
  struct Finish {
    Time at;
    RunOutcome outcome = RunOutcome::kSucceeded;
    std::optional<Duration> took{};
    std::optional<EndedRun> run{};  // Only the last few are kept whole.
  };

  explicit HistoryReader(Database& database);

  std::vector<Event> EventsOf(const std::string& agent, Time from);
  // In order, without the runs that never started.
  std::vector<Finish> RunsOf(const std::string& agent, Time from);

 private:
  Tallies tallies_;
  Statement events_;
  Statement runs_;
};

}  // namespace heartwatch
