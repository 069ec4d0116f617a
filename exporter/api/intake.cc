#include "exporter/api/intake.h"

#include "exporter/api/refusal_trace.h"
#include "exporter/api/router.h"
#include "exporter/cluster/forwarder.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/refused_agent.h"
#include "exporter/runtime/word_search.h"

namespace heartwatch {
namespace {

constexpr size_t kHeartbeatsAtATime = 250;
constexpr size_t kMostRefusalsListed = 1000;
constexpr size_t kMostRefusalsTraced = 100;

}  // namespace

void Intake::Add(absl::StatusOr<Heartbeat>&& item) {
  const size_t index = accepted_ + refused_ + slice_.size();
  absl::Status allowed = item.ok() ? MayReport(call_.caller, *item, call_.config) : item.status();
  if (!allowed.ok()) {
    Refuse(index, item.ok() ? RefusedFor(item->agent_id, allowed) : allowed);
    return;
  }
  if (!item->declare.empty()) {
    item->sender = call_.caller.Who();
    if (!call_.caller.Controls(call_.config.TenantsOf(item->agent_id))) {
      item->declare.clear();
      Complain({index, absl::PermissionDeniedError("declare: another tenant also lists this agent"),
                true});
    }
  }
  SearchOutsideLock(*item, call_.backend.engine);
  item->relayed = Forwarder::HasRelayed(call_.request);
  slice_.emplace_back(index, *std::move(item));
  // The next may be searched for the words that this one declares.
  if (slice_.size() == kHeartbeatsAtATime || !slice_.back().second.declare.empty()) Apply();
}

void Intake::Refuse(size_t index, absl::Status error) {
  ++refused_;
  call_.backend.telemetry.CountRefused(RefusalCauseOf(error));
  Complain({index, std::move(error)});
}

void Intake::Complain(Refusal refusal) {
  if (refusals_.size() < kMostRefusalsListed) refusals_.push_back(std::move(refusal));
}

void Intake::Apply() {
  const bool posted = call_.request.method() == "POST";
  call_.backend.engine.ForEach(slice_, [&](const auto& item, Core& core, Time now) {
    const auto& [index, beat] = item;
    // With `post_only`, a link preview is no ping.
    if (!posted && core.SettingsOf(beat.agent_id)->post_only) return core.NoteIgnored(beat, now);
    const absl::StatusOr<Core::Receipt> receipt = core.Report(beat, now);
    if (!receipt.ok()) return Refuse(index, RefusedFor(beat.agent_id, receipt.status()));
    ++accepted_;
    if (!receipt->complaint.ok()) Complain({index, receipt->complaint, true});
    if (beat.type == BeatType::kRunFinished && beat.run_id.empty()) {
      unnamed_finishes_.push_back(beat.agent_id);
    }
    created_ |= receipt->created;
    must_store_ = std::max(must_store_, receipt->must_store);
  });
  slice_.clear();
}

absl::Status Intake::Finish() {
  Apply();
  std::ranges::sort(refusals_, {}, &Refusal::index);
  call_.backend.telemetry.CountAccepted(accepted_);
  size_t traced = 0;
  for (const Refusal& refusal : refusals_) {
    if (!refusal.taken && ++traced <= kMostRefusalsTraced) TraceRefusal(call_, refusal.error);
  }
  absl::Status stored = accepted_ == 0 ? absl::OkStatus() : call_.AwaitStored(must_store_);
  if (stored.ok()) return stored;
  // Nothing in such a report will tell its retry from another run.
  call_.backend.engine.ForEach(
      unnamed_finishes_, [](const std::string& id, Core& core, Time) { core.ExpectAgain(id); });
  return stored;
}

absl::Status Intake::TakeOne(absl::StatusOr<Heartbeat>&& item) {
  Add(std::move(item));
  const absl::Status stored = Finish();
  return refusals_.empty() ? stored : refusals_.front().error;
}

void NoteUnreadReport(const Call& call, const absl::Status& error) {
  if (!IsReport(call.request)) return;
  Intake intake(call);
  const auto refuse = [&](absl::StatusOr<Heartbeat>&& item) {
    intake.Add(RefusedFor(item.ok() ? item->agent_id : RefusedAgent(item.status()), error));
  };
  if (Fits("api/heartbeats", call.request.path()))
    ReadPackets(call.request.GlimpseBody(), refuse).IgnoreError();
  if (intake.refused() == 0) intake.Add(error);
  intake.Finish().IgnoreError();
}

}  // namespace heartwatch
