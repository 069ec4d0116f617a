#pragma once

#include <future>
#include <map>

#include "evaluator/load/feeds.h"
#include "exporter/runtime/bell.h"
#include "exporter/runtime/engine.h"

namespace heartwatch {

// Reads each calendar's file or URL as often as it asks, and gives the core what has come of it.
class FeedReader {
 public:
  explicit FeedReader(Engine& engine) : engine_(engine) {}

  // Returns after Stop.
  void Run();
  void Stop() {
    stopping_ = true;
    bell_.Ring();
  }
  // After a reload, which has every feed read again.
  void Wake() { bell_.Ring(); }

 private:
  // Each is fetched on a thread of its own, so that one which hangs holds up no other.
  struct Round {
    std::shared_ptr<Feed> feed;
    SteadyTime due{};
    std::future<absl::Status> fetched{};
  };

  void Configure(const Config& config);
  void Finish(const std::string& name, Round& round);

  Engine& engine_;
  Bell bell_;
  std::atomic<bool> stopping_ = false;
  std::map<std::string, Round> rounds_;
};

}  // namespace heartwatch
