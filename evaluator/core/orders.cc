// The part of Core that does what people ask, and records that they did.

#include <fmt/format.h>

#include "evaluator/core/core.h"
#include "evaluator/incidents/outlook.h"

namespace heartwatch {
namespace {

absl::Status NoSuchAgent() { return absl::NotFoundError("no such agent"); }

std::string InWords(const Silence& silence, const Clock& clock) {
  const std::string agents = silence.agents.size() == 1 ? silence.agents[0]
                             : silence.agents.empty()
                                 ? silence.match
                                 : Counted(std::ssize(silence.agents), "agent");
  return fmt::format("silence {} of {} from {} until {}{}{}{}", silence.id, agents,
                     FormatTime(clock.ToWall(std::max(silence.starts_at, silence.created_at))),
                     FormatTime(clock.ToWall(silence.until)),
                     silence.excuses_runs ? ", with no runs expected" : "",
                     silence.comment.empty() ? "" : ": ", silence.comment);
}

std::string InWords(const Cover& cover) {
  return fmt::format("cover {} of {} by {} from {} until {}", cover.id, cover.rotation,
                     cover.member, FormatTime(cover.from), FormatTime(cover.until));
}

std::string OwnerOf(const Rotations& rotations, const std::string& name) {
  const auto found = rotations.find(name);
  return found == rotations.end() ? "" : found->second.Owner();
}

}  // namespace

absl::Status Core::Acknowledge(const std::string& id, std::string how, std::string by, Time now) {
  const Agent* agent = fleet_.Find(id);
  if (agent == nullptr) return NoSuchAgent();
  if (incidents_.OfAgent(id) == nullptr)
    return absl::FailedPreconditionError("the agent is not down");
  if (!IsAcknowledged(*agent, now)) {
    audit_.OfAgent(AuditAction::kAcknowledge, id, how, now);
    incidents_.OnAcknowledged(
        journal_.Record(EventType::kAcknowledged, id, now, std::move(how), "", std::move(by)), now);
  }
  return absl::OkStatus();
}

absl::Status Core::Unacknowledge(const std::string& id, std::string how, std::string by, Time now) {
  const Agent* agent = fleet_.Find(id);
  if (agent == nullptr) return NoSuchAgent();
  const Incident* incident = incidents_.OfAgent(id);
  if (incident == nullptr) return absl::FailedPreconditionError("the agent is not down");
  if (!IsAcknowledged(*agent, now)) {
    if (AcknowledgedOne(*incident, incidents_, now) == nullptr) return absl::OkStatus();
    return absl::FailedPreconditionError("it is its cause that is acknowledged: take that back");
  }
  audit_.OfAgent(AuditAction::kUnacknowledge, id, how, now);
  journal_.Record(EventType::kUnacknowledged, id, now, std::move(how), "", std::move(by));
  incidents_.OnUnacknowledged(id, now);
  return absl::OkStatus();
}

absl::Status Core::Pause(const std::string& id, bool manual_resume, std::string by, Time now) {
  const Agent* agent = fleet_.Find(id);
  if (agent == nullptr) return NoSuchAgent();
  if (id == kSelfId) return absl::FailedPreconditionError("heartwatch itself cannot be paused");
  const bool watches_run = std::ranges::any_of(agent->work->runs, &Run::in_pause);
  if (agent->IsPaused() && agent->interruptions->manual_resume == manual_resume && !watches_run)
    return absl::OkStatus();
  const char* until = manual_resume ? "until it is resumed by hand" : "until it next reports";
  audit_.OfAgent(AuditAction::kPause, id, until, now);
  incidents_.Unwatch(
      {.type = EventType::kPaused, .at = now, .agent = id, .detail = until, .by = std::move(by)},
      now);
  fleet_.Pause(id, manual_resume, now);
  return absl::OkStatus();
}

absl::Status Core::Resume(const std::string& id, std::string by, Time now) {
  const Agent* agent = fleet_.Find(id);
  if (agent == nullptr) return NoSuchAgent();
  if (!agent->IsPaused()) return absl::OkStatus();
  audit_.OfAgent(AuditAction::kResume, id, "", now);
  journal_.Record(EventType::kResumed, id, now, std::string(kResumedOnRequest), "", std::move(by));
  fleet_.Resume(id, /*by_report=*/false, now);
  return absl::OkStatus();
}

bool Core::IsAcknowledged(const Agent& agent, Time now) const {
  const Incident* incident = incidents_.OfAgent(agent.id);
  return incident != nullptr && incident->acknowledged_until > now;
}

absl::Status Core::Archive(const std::string& id, Time now, std::string by) {
  const Agent* agent = fleet_.Find(id);
  if (agent == nullptr) return NoSuchAgent();
  if (agent->settings->IsInFile()) {
    return absl::FailedPreconditionError(
        "the file declares this agent: remove it from the configuration");
  }
  audit_.OfAgent(AuditAction::kArchive, id, "", now);
  Retire(*agent, "on request", now, std::move(by));
  return absl::OkStatus();
}

absl::Status Core::Purge(const std::string& id, Time now, std::string by) {
  if (fleet_.Find(id) != nullptr) {
    if (absl::Status archived = Archive(id, now, std::move(by)); !archived.ok()) return archived;
  }
  audit_.OfAgent(AuditAction::kPurge, id, "", now);
  fleet_.Purge(id);
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Core::AddSilence(Silence silence, Duration length, Time now) {
  if (const Agent* named = fleet_.Named(silence.match, ReaderOf(silence.tenant)))
    silence.agents = {named->id};
  silence.created_at = now;
  silence.starts_at = std::max(silence.starts_at, now);
  silence.until = silence.starts_at + length;
  const int64_t last_id = silences_.last_id();
  const bool had_windows = silences_.HasWindows();
  absl::StatusOr<int64_t> id = silences_.Add(std::move(silence), *config_);
  if (!id.ok()) return id;
  const Silence& added = *silences_.all().at(*id);
  audit_.OfTenant(AuditAction::kSilence, added.tenant, InWords(added, clock_), now);
  // One that it replaces may have lasted longer, covered more, or been a window.
  const bool replaces = *id <= last_id;
  if (replaces) incidents_.BeginReview();
  if (added.excuses_runs || (replaces && had_windows)) fleet_.BeginRefresh();
  return id;
}

absl::Status Core::RemoveSilence(int64_t id, Time now) {
  const auto found = silences_.all().find(id);
  if (found == silences_.all().end()) return absl::NotFoundError("no such silence");
  const Silence& silence = *found->second;
  audit_.OfTenant(AuditAction::kLiftSilence, silence.tenant, InWords(silence, clock_), now);
  if (silence.excuses_runs) fleet_.BeginRefresh();
  silences_.Remove(id);
  incidents_.BeginReview();
  return absl::OkStatus();
}

absl::StatusOr<Cover> Core::AddCover(Cover cover, Time now) {
  const int64_t last_id = rotas_.last_id();
  absl::StatusOr<Cover> added = rotas_.Add(std::move(cover), clock_.ToWall(now));
  if (!added.ok() || added->id <= last_id) return added;
  audit_.OfTenant(AuditAction::kCover, OwnerOf(config_->rotations, added->rotation),
                  InWords(*added), now);
  incidents_.BeginReview();
  return added;
}

absl::Status Core::RemoveCover(const std::string& rotation, int64_t id, Time now) {
  const absl::StatusOr<Cover> removed = rotas_.Remove(rotation, id, clock_.ToWall(now));
  if (!removed.ok()) return removed.status();
  audit_.OfTenant(AuditAction::kRemoveCover, OwnerOf(config_->rotations, rotation),
                  InWords(*removed), now);
  incidents_.BeginReview();
  return absl::OkStatus();
}

}  // namespace heartwatch
