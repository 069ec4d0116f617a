#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/base/packed.h"
#include "evaluator/fleet/event.h"

namespace heartwatch {

// Numbers events, and keeps them until the store takes them.
class Journal {
 public:
  Journal(const Clock& clock, int64_t last_id, std::function<void(const Event&)> on_event)
      : clock_(clock), last_id_(last_id), on_event_(std::move(on_event)) {}

  // Takes an event whose times are on the timeline.
  Event Record(Event event) {
    event.id = ++last_id_;
    event.at = clock_.ToWall(event.at);
    event.last_heartbeat = clock_.ToWall(event.last_heartbeat);
    event.known_since = clock_.ToWall(event.known_since);
    if (unstored_.size() < kMaxUnstored) {
      unstored_.emplace_back(event);
    } else {
      ++dropped_;
    }
    if (on_event_) on_event_(event);
    event.held.clear();  // That is history, and no part of a message.
    return event;
  }

  Event Record(EventType type, const std::string& agent, Time now, std::string detail = "",
               std::string result = "", std::string by = "") {
    Event event;
    event.type = type;
    event.at = now;
    event.agent = agent;
    event.detail = std::move(detail);
    event.result = std::move(result);
    event.by = std::move(by);
    return Record(std::move(event));
  }

  [[nodiscard]] int64_t last_id() const { return last_id_; }
  [[nodiscard]] int64_t dropped() const { return dropped_; }
  [[nodiscard]] bool HasChanges() const { return !unstored_.empty(); }
  std::vector<Packed<Event>> TakeChanges() { return std::exchange(unstored_, {}); }

 private:
  // Only a disk that has been failing for long gets here. History is then lost, but no page is.
  static constexpr size_t kMaxUnstored = 2'000'000;

  const Clock& clock_;
  int64_t last_id_;
  std::function<void(const Event&)> on_event_;
  std::vector<Packed<Event>> unstored_;
  int64_t dropped_ = 0;
};

}  // namespace heartwatch
