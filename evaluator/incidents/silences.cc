#include "evaluator/incidents/silences.h"

#include <fmt/core.h>

#include "evaluator/config/audience.h"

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

size_t WildcardBytes(const Silence& silence) {
  if (!silence.agents.empty() || OnlyMatch(silence.match)) return 0;
  return silence.match.size() - LiteralPrefix(silence.match).size();
}

}  // namespace

Silences::Limits Silences::LimitsOf(const std::string& tenant, const Config& config) {
  if (tenant.empty()) return {10'000, 1'000'000, 100'000};
  return {1'000, static_cast<size_t>(std::max<int64_t>(config.MaxAgentsOf(tenant), 10'000)), 1'000};
}

Silences::Silences(const Clock& clock, const std::vector<SilenceRow>& stored, int64_t last_id)
    : clock_(clock), last_id_(last_id) {
  for (const SilenceRow& row : stored) Insert(*row.silence);
}

Silence& Silences::Insert(Silence silence) {
  Silence& kept = silences_.emplace(silence.id, std::move(silence)).first->second;
  Owner& owner = by_tenant_[kept.tenant];
  owner.ids.insert(kept.id);
  owner.listed += kept.agents.size();
  owner.wildcard_bytes += WildcardBytes(kept);
  if (kept.agents.empty()) owner.globs.Add(kept.match, kept.id);
  for (const std::string& agent : kept.agents) listed_.emplace(agent, kept.id);
  timers_.Set(kept.id, kept.timer, kept.until);
  return kept;
}

absl::StatusOr<Silence> Silences::Add(Silence silence, const Config& config) {
  const Owner& owner = by_tenant_[silence.tenant];
  Limits used{owner.ids.size() + 1, owner.listed + silence.agents.size(),
              owner.wildcard_bytes + WildcardBytes(silence)};
  std::vector<int64_t> repeated;
  for (const int64_t id : owner.ids) {
    const Silence& old = silences_.at(id);
    if (!Replaces(silence, old)) continue;
    repeated.push_back(id);
    used = {used.silences - 1, used.listed - old.agents.size(),
            used.wildcard_bytes - WildcardBytes(old)};
  }
  const Limits most = LimitsOf(silence.tenant, config);
  const auto refuse = [&](std::string_view words, size_t limit) {
    return absl::FailedPreconditionError(fmt::format(fmt::runtime(words), limit) +
                                         (silence.tenant.empty() ? "" : " for a tenant"));
  };
  if (repeated.empty() && used.silences > most.silences)
    return refuse("there are already {} silences, which is the limit", most.silences);
  if (used.listed > std::max(most.listed, owner.listed))
    return refuse("use a glob: all silences together may list {} agents", most.listed);
  if (used.wildcard_bytes > std::max(most.wildcard_bytes, owner.wildcard_bytes)) {
    return refuse("all globs together may have {} bytes from their first wildcards on",
                  most.wildcard_bytes);
  }
  for (const int64_t id : repeated) Remove(id);
  silence.id = repeated.empty() ? ++last_id_ : repeated.front();
  changed_.insert(silence.id);
  return Insert(std::move(silence));
}

void Silences::Remove(int64_t id) {
  Silence& silence = silences_.at(id);
  Owner& owner = by_tenant_.at(silence.tenant);
  owner.ids.erase(id);
  owner.listed -= silence.agents.size();
  owner.wildcard_bytes -= WildcardBytes(silence);
  if (silence.agents.empty()) owner.globs.Remove(silence.match, id);
  for (const std::string& agent : silence.agents) listed_.erase({agent, id});
  timers_.Set(id, silence.timer, kNever);
  silences_.erase(id);
  changed_.insert(id);
}

std::optional<Hold> Silences::Cover(const Agent& agent, Time now) const {
  const Settings& settings = *agent.settings;
  std::optional<Hold> hold;
  const auto cover = [&](Hold::By by, Time until) {
    if (until > (hold ? hold->until : now)) hold = {by, until, ""};
  };
  const auto cover_by = [&](int64_t id) {
    const Silence& silence = silences_.at(id);
    if (MayControl(silence.tenant, settings.tenants)) cover(Hold::By::kSilence, silence.until);
  };
  const auto try_globs_of = [&](std::string_view tenant) {
    if (const auto owner = by_tenant_.find(tenant); owner != by_tenant_.end())
      std::ranges::for_each(owner->second.globs.Match(agent.id), cover_by);
  };
  try_globs_of("");
  if (settings.tenants.size() == 1) try_globs_of(settings.tenants[0]);
  for (auto entry = listed_.lower_bound({agent.id, 0});
       entry != listed_.end() && entry->first == agent.id; ++entry) {
    cover_by(entry->second);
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
