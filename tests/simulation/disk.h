#pragma once

#include <optional>

#include "evaluator/core/core.h"
#include "evaluator/store/store.h"
#include "tests/simulation/model.h"
#include "tests/simulation/world.h"

namespace heartwatch::simulation {

// A real store that can be slow or failing, and the model as of what it holds.
class Disk {
 public:
  Disk(World& world, Model model);

  // No commit succeeds meanwhile.
  void Fail(Duration length) { fails_until_ = world_.elapsed + length; }
  [[nodiscard]] bool failing() const { return world_.elapsed < fails_until_; }

  // One batch at a time, which is tried as it is until it succeeds.
  void Begin(Changes changes, const Model& model, Duration takes);
  [[nodiscard]] bool busy() const { return writing_.has_value(); }
  [[nodiscard]] Duration DoneAt() const;
  void Commit(Core& core);

  // The process has ended, and with it the write that was under way.
  void Abandon();
  Changes Load();

  // A client is told 200 once `batch` is stored. By then, so must the model's `revision` be.
  void Promise(Batch batch, int64_t revision);

  [[nodiscard]] const Model& model() const { return stored_model_; }

 private:
  void CheckPromises();

  World& world_;
  std::unique_ptr<Store> store_;
  Duration fails_until_{};

  std::optional<Changes> writing_;
  Model writing_model_;
  Duration done_at_{};

  Model stored_model_;
  Batch stored_batch_ = 0;
  std::optional<Changes> bare_bookmark_;
  std::vector<std::pair<Batch, int64_t>> promises_;
};

}  // namespace heartwatch::simulation
