#pragma once

#include "evaluator/store/database.h"

namespace heartwatch {

// A row of `run_outputs`. The id is 0 for an empty output, which has none.
struct StoredOutput {
  int64_t id = 0;
  int64_t bytes = 0;  // Before compression.
};

// Adds to `run_outputs`. An output is written there once, with its batch, and its run and its
// agent's last output then refer to it. A trigger deletes it with its run.
class Outputs {
 public:
  explicit Outputs(Database& database);

  StoredOutput Add(std::string_view text);

  // For one whose run will never have a row.
  void Erase(int64_t id) { erase_.Run(id); }

  // After a transaction that has failed, and so may or may not have added some.
  void Forget() { last_id_.reset(); }

 private:
  Database& database_;
  Statement put_;
  Statement erase_;
  std::optional<int64_t> last_id_;
};

}  // namespace heartwatch
