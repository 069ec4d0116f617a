#include "evaluator/incidents/silences.h"

#include <fmt/core.h>

namespace heartwatch {
namespace {

// Callers with no name cannot be told apart, so a silence of theirs replaces another only by
// prolonging it for the same reason.
bool Replaces(const Silence& fresh, const Silence& old) {
  const bool same_agents = (!fresh.match.empty() && fresh.match == old.match) ||
                           (!fresh.agents.empty() && fresh.agents == old.agents);
  if (!same_agents || fresh.tenant != old.tenant || fresh.created_by != old.created_by)
    return false;
  return !fresh.created_by.empty() ||
         (fresh.until >= old.until && fresh.comment == old.comment && fresh.agents == old.agents);
}

}  // namespace

Silences::Silences(const Clock& clock, const std::vector<SilenceRow>& stored, int64_t last_id)
    : clock_(clock), last_id_(last_id) {
  for (const SilenceRow& row : stored) Insert(*row.silence);
}

Silence& Silences::Insert(const Silence& silence) {
  Silence& kept = silences_[silence.id] = silence;
  if (kept.agents.empty()) globs_.Add(kept.match, kept.id);
  for (const std::string& agent : kept.agents) listed_.emplace(agent, kept.id);
  timers_.Set(kept.id, kept.timer, kept.until);
  return kept;
}

absl::StatusOr<Silence> Silences::Add(Silence silence) {
  std::vector<int64_t> repeated;
  for (const auto& [id, old] : silences_) {
    if (Replaces(silence, old)) repeated.push_back(id);
  }
  if (repeated.empty() && silences_.size() >= kMost) {
    return absl::FailedPreconditionError(
        fmt::format("there are already {} silences, which is the limit", kMost));
  }
  if (repeated.empty() && listed_.size() + silence.agents.size() > kMostListed) {
    return absl::FailedPreconditionError(
        fmt::format("all silences together may list {} agents; use a glob", kMostListed));
  }
  for (const int64_t id : repeated) Remove(id);
  silence.id = repeated.empty() ? ++last_id_ : repeated.front();
  changed_.insert(silence.id);
  return Insert(silence);
}

void Silences::Remove(int64_t id) {
  timers_.Set(id, silences_.at(id).timer, kNever);
  for (const std::string& agent : silences_.at(id).agents) listed_.erase({agent, id});
  silences_.erase(id);
  changed_.insert(id);
  if (++removed_ <= silences_.size()) return;
  removed_ = 0;
  globs_ = {};
  for (const auto& [other, silence] : silences_) {
    if (silence.agents.empty()) globs_.Add(silence.match, other);
  }
}

std::optional<Hold> Silences::Cover(const Agent& agent, Time now) const {
  const Settings& settings = *agent.settings;
  std::optional<Hold> hold;
  const auto cover = [&](Hold::By by, Time until) {
    if (until > (hold ? hold->until : now)) hold = {by, until, ""};
  };
  std::vector<int64_t> ids = globs_.Match(agent.id);
  for (auto entry = listed_.lower_bound({agent.id, 0});
       entry != listed_.end() && entry->first == agent.id; ++entry) {
    ids.push_back(entry->second);
  }
  for (const int64_t id : ids) {
    const auto found = silences_.find(id);
    if (found == silences_.end() || !found->second.Fits(agent.id)) continue;
    const Silence& silence = found->second;
    if (silence.tenant.empty() || settings.tenants == std::vector{silence.tenant}) {
      cover(Hold::By::kSilence, silence.until);
    }
  }
  for (const MaintenanceWindow& window : settings.maintenance) {
    // A step of the wall clock does not close a window that was open.
    for (const Duration ahead : {clock_.AheadAt(now - window.length), clock_.Ahead()}) {
      if (const auto until = window.OpenUntil(now + ahead))
        cover(Hold::By::kMaintenance, *until - ahead);
    }
  }
  return hold;
}

std::vector<SilenceRow> Silences::TakeChanges() {
  std::vector<SilenceRow> rows;
  for (const int64_t id : std::exchange(changed_, {})) {
    SilenceRow& row = rows.emplace_back(SilenceRow{id, std::nullopt});
    if (const auto found = silences_.find(id); found != silences_.end())
      row.silence = found->second;
  }
  return rows;
}

}  // namespace heartwatch
