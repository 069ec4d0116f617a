#include "tests/simulation/disk.h"

namespace heartwatch::simulation {
namespace {

bool OnlyBookmark(const Changes& changes) {
  return !changes.gaps && changes.agents.empty() && changes.times.empty() &&
         changes.events.empty() && changes.incidents.empty() && changes.notifications.empty() &&
         changes.silences.empty();
}

void RequireOk(const absl::Status& status) {
  Require(status.ok(), "store-works", "{}", std::string(status.message()));
}

}  // namespace

Disk::Disk(World& world, Model model)
    : world_(world),
      store_(Store::Open(":memory:").value()),
      writing_model_(model),
      stored_model_(std::move(model)) {}

void Disk::Begin(Changes changes, const Model& model, Duration takes) {
  if (failing()) world_.Count("failed commit");
  writing_ = std::move(changes);
  writing_model_ = model;
  done_at_ = world_.elapsed + takes;
}

Duration Disk::DoneAt() const {
  return busy() ? std::max(done_at_, fails_until_) : Duration::max();
}

void Disk::Commit(Core& core) {
  core.Stored(*writing_);
  stored_batch_ = writing_->batch;
  std::swap(stored_model_, writing_model_);
  // Most batches only move the bookmark, as the next will too. Writing them would double the run.
  bare_bookmark_ = std::exchange(writing_, std::nullopt);
  if (!OnlyBookmark(*bare_bookmark_)) {
    world_.Trace("stored batch {}", stored_batch_);
    RequireOk(store_->Write(*std::exchange(bare_bookmark_, std::nullopt)));
  }
  CheckPromises();
}

void Disk::Abandon() {
  writing_.reset();
  promises_.clear();
  stored_batch_ = 0;
}

Changes Disk::Load() {
  if (bare_bookmark_) RequireOk(store_->Write(*bare_bookmark_));
  absl::StatusOr<Changes> stored = store_->Load();
  RequireOk(stored.status());
  return *std::move(stored);
}

void Disk::Promise(Batch batch, int64_t revision) {
  promises_.emplace_back(batch, revision);
  CheckPromises();
}

void Disk::CheckPromises() {
  std::erase_if(promises_, [&](const auto& promise) {
    if (promise.first > stored_batch_) return false;
    Require(promise.second <= stored_model_.revision(), "nothing-lost",
            "a request is answered 200 before it is stored");
    return true;
  });
}

}  // namespace heartwatch::simulation
