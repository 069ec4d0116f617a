#include "evaluator/store/fence.h"

#include <fmt/core.h>

#include "evaluator/store/postgres_schema.h"

namespace heartwatch {

// The lock may be held by an earlier leader, or by this one's last connection.
void Fence::Enter() {
  const std::string leading = fmt::format("(SELECT term FROM leader) = {}", term_);
  writing_.reset();
  if (!std::exchange(last_went_well_, false)) database_.Evict("last_write", leading);
  database_.Prepare("UPDATE last_write SET term = term WHERE " + leading).Run();
  Statement row = database_.Prepare("SELECT term, batch FROM last_write WHERE " + leading);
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
  StartOver();
  if (found_ != expected_ && found_ != writing_)
    throw StoreError("the database has lost its latest writes", absl::StatusCode::kDataLoss);
}

void Fence::StartOver() {
  writing_ = {term_, expected_.second + 1};
  database_.Prepare("UPDATE last_write SET term = ?1, batch = ?2").Run(term_, writing_->second);
}

void Fence::Committed() {
  last_went_well_ = true;
  expected_ = writing_.value_or(expected_);
}

}  // namespace heartwatch
