#include "exporter/api/intake.h"

namespace heartwatch {
namespace {

constexpr size_t kHeartbeatsPerSlice = 250;
constexpr size_t kMostRefusalsListed = 1000;

}  // namespace

void Intake::Add(absl::StatusOr<Heartbeat>&& item) {
  const size_t index = accepted_ + refused_ + slice_.size();
  absl::Status allowed = item.ok() ? MayReport(call_.caller, *item, call_.config) : item.status();
  if (!allowed.ok()) {
    Refuse(index, std::move(allowed));
    return;
  }
  if (!item->declare.empty()) {
    item->sender = call_.caller.Who();
    if (!call_.caller.Controls(call_.config.TenantsOf(item->agent_id))) {
      item->declare.clear();
      Complain(index, absl::PermissionDeniedError("declare: another tenant also lists this agent"));
    }
  }
  slice_.emplace_back(index, *std::move(item));
  if (slice_.size() == kHeartbeatsPerSlice) Apply();
}

void Intake::Refuse(size_t index, absl::Status error) {
  ++refused_;
  Complain(index, std::move(error));
}

void Intake::Complain(size_t index, absl::Status error) {
  if (refusals_.size() < kMostRefusalsListed) refusals_.push_back({index, std::move(error)});
}

void Intake::Apply() {
  call_.backend.engine.With([&](Core& core, Time now) {
    for (const auto& [index, beat] : slice_) {
      const absl::StatusOr<Core::Receipt> receipt = core.Report(beat, now);
      if (!receipt.ok()) {
        Refuse(index, receipt.status());
        continue;
      }
      ++accepted_;
      if (!receipt->complaint.ok()) Complain(index, receipt->complaint);
      if (beat.type == BeatType::kRunFinished && beat.run_id.empty()) {
        unnamed_finishes_.push_back(beat.agent_id);
      }
      created_ |= receipt->created;
      must_store_ = std::max(must_store_, receipt->must_store);
    }
  });
  slice_.clear();
}

absl::Status Intake::Finish() {
  if (!slice_.empty()) Apply();
  std::ranges::sort(refusals_, {}, &Refusal::index);
  call_.backend.telemetry.CountHeartbeats(accepted_, refused_);
  absl::Status stored = accepted_ == 0 ? absl::OkStatus() : call_.AwaitStored(must_store_);
  if (stored.ok()) return stored;
  // Nothing in such a report will tell its retry from another run.
  for (const std::string& id : unnamed_finishes_) {
    call_.backend.engine.With([&](Core& core, Time) { core.ExpectAgain(id); });
  }
  return stored;
}

absl::Status Intake::TakeOne(absl::StatusOr<Heartbeat>&& item) {
  Add(std::move(item));
  const absl::Status stored = Finish();
  return refusals_.empty() ? stored : refusals_.front().error;
}

}  // namespace heartwatch
