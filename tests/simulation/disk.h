#pragma once

#include <optional>
#include <set>

#include "evaluator/core/core.h"
#include "evaluator/store/past.h"
#include "evaluator/store/store.h"
#include "tests/simulation/world.h"

namespace heartwatch::simulation {

// A real store that can be slow or failing. It checks the history that it is given, and that what
// was answered 200 is there at the next start.
class Disk {
 public:
  explicit Disk(World& world) : world_(world), store_(Store::Open(":memory:").value()) {}

  // No commit succeeds meanwhile.
  void Fail(Duration length) { fails_until_ = world_.elapsed + length; }
  [[nodiscard]] bool failing() const { return world_.elapsed < fails_until_; }

  // One batch at a time, which is tried as it is until it succeeds.
  void Begin(Changes changes, Duration takes);
  [[nodiscard]] bool busy() const { return writing_.has_value(); }
  [[nodiscard]] Duration DoneAt() const;
  void Commit(Core& core);

  // All that happened before this moment is stored.
  [[nodiscard]] Duration safe_until() const { return safe_until_; }

  StoreReader Reader() {
    return [this](absl::FunctionRef<void(Database&)> read) { return store_->Read(read); };
  }

  // The process has ended, and with it the write that was under way.
  void Abandon();
  Changes Load();

  // Once `batch` is stored, `beat` is answered 200. Its `message`, if any, is a rising number.
  void Promise(Batch batch, const Heartbeat& beat, std::function<void()> on_answer);

 private:
  struct Waiter {
    Batch batch;
    std::string agent;
    std::string message;
    std::function<void()> on_answer;
  };

  void AnswerWaiters();
  void CheckHistory(const Event& event);

  World& world_;
  std::unique_ptr<Store> store_;
  Duration fails_until_{};

  std::optional<Changes> writing_;
  Duration began_at_{};
  Duration done_at_{};

  Batch stored_batch_ = 0;
  Duration safe_until_{};
  std::vector<Waiter> waiters_;
  std::map<std::string, int64_t> answered_;
  std::set<std::string> down_;
};

}  // namespace heartwatch::simulation
