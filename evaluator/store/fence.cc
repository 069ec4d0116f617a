#include "evaluator/store/fence.h"

#include <fmt/core.h>

#include "evaluator/store/postgres_schema.h"

namespace heartwatch {

Fence::Fence(Postgres& database, int64_t term)
    : database_(database),
      term_(term),
      leading_(fmt::format("(SELECT term FROM leader) = {}", term)) {}

// The lock may be held by an earlier leader, or by this one's last connection.
void Fence::Enter() {
  writing_.reset();
  if (!std::exchange(last_went_well_, false)) database_.Evict("last_write", leading_);
  database_.Prepare("UPDATE last_write SET term = term WHERE " + leading_).Run();
  ReadMark();
}

void Fence::ReadMark() {
  Statement row = database_.Prepare("SELECT term, batch FROM last_write WHERE " + leading_);
  if (!row.Step()) throw StoreError("this instance does not hold the lease");
  found_ = {row.Integer(0), row.Integer(1)};
}

void Fence::EnterToLoad() {
  Enter();
  CheckVersion(database_);
  expected_ = found_;
}

// A commit whose answer was lost is made again: only that shows that a standby has it too.
void Fence::Continue() {
  if (std::exchange(last_went_well_, false)) {
    // Nearly always the mark is as it was left, and one statement both locks and moves it.
    writing_ = Next();
    database_
        .Prepare("UPDATE last_write SET term = ?1, batch = ?2 WHERE term = ?3 AND batch = ?4 AND " +
                 leading_)
        .Run(term_, writing_->second, expected_.first, expected_.second);
    ReadMark();
    if (found_ == writing_) return;
  }
  StartOver();
  if (found_ != expected_ && found_ != writing_)
    throw StoreError("the database has lost its latest writes", absl::StatusCode::kDataLoss);
}

void Fence::StartOver() {
  Enter();
  writing_ = Next();
  database_.Prepare("UPDATE last_write SET term = ?1, batch = ?2").Run(term_, writing_->second);
}

void Fence::Committed() {
  last_went_well_ = true;
  expected_ = writing_.value_or(expected_);
}

}  // namespace heartwatch
