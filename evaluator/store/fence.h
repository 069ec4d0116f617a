#pragma once

#include "evaluator/store/postgres.h"

namespace heartwatch {

// Lets one term's leader write to a shared store, and nobody else.
//
// A writer locks the row of `last_write`, and only then checks its term. A new leader changes the
// term first, and takes that lock before it loads. So whatever an old leader commits is in what the
// new one loads, and after that the old one can commit nothing.
class Fence {
 public:
  Fence(Postgres& database, int64_t term);

  // First in each transaction. Throws if the term is over.
  void Enter();

  // The same, for reading what the core is to start from.
  void EnterToLoad();

  // The same, for a write that later ones build on. Throws unless the store has all that came
  // before it, which a promoted standby may not.
  void Continue();

  // The same, for such a write that needs nothing before it.
  void StartOver();

  void Committed();

 private:
  using Mark = std::pair<int64_t, int64_t>;  // A term, and a count of such writes.

  [[nodiscard]] Mark Next() const { return {term_, expected_.second + 1}; }
  void ReadMark();

  Postgres& database_;
  int64_t term_;
  std::string leading_;  // In SQL.
  bool last_went_well_ = false;
  Mark found_;
  Mark expected_;
  std::optional<Mark> writing_;
};

}  // namespace heartwatch
