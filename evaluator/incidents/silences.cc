#include "evaluator/incidents/silences.h"

#include <fmt/core.h>

#include "evaluator/config/audience.h"

namespace heartwatch {
namespace {

constexpr size_t kLongestIndexedList = 5000;
constexpr size_t kMostRecentAnswers = 1000;

// Anonymous callers cannot be told apart, so their silence replaces another only if it prolongs it
// with the same comment. Silences that start at different times never replace each other.
bool Replaces(const Silence& fresh, const Silence& old) {
  const bool same_agents = (!fresh.match.empty() && fresh.match == old.match) ||
                           (!fresh.agents.empty() && fresh.agents == old.agents);
  const bool same_start = fresh.starts_at == std::max(old.starts_at, fresh.created_at);
  if (!same_agents || !same_start || fresh.tenant != old.tenant ||
      fresh.created_by != old.created_by)
    return false;
  return !fresh.created_by.empty() ||
         (fresh.until >= old.until && fresh.comment == old.comment && fresh.agents == old.agents &&
          fresh.excuses_runs == old.excuses_runs);
}

size_t WildcardBytes(const Silence& silence) {
  if (!silence.agents.empty() || OnlyMatch(silence.match)) return 0;
  return silence.match.size() - LiteralPrefix(silence.match).size();
}

}  // namespace

Silences::Limits Silences::LimitsOf(const std::string& tenant, const Config& config) {
  if (tenant.empty()) return {10'000, 1'000'000, 100'000};
  return {1'000, static_cast<size_t>(std::max<int64_t>(config.MaxAgentsOf(tenant), 10'000)), 300};
}

Silences::Silences(const Clock& clock, const std::vector<SilenceRow>& stored, int64_t last_id)
    : clock_(clock), last_id_(last_id) {
  for (const SilenceRow& row : stored) Insert(row.silence);
}

void Silences::Insert(const SilencePtr& silence) {
  const int64_t id = silence->id;
  silences_.emplace(id, silence);
  if (silence->excuses_runs) ++windows_;
  Owner& owner = by_tenant_[silence->tenant];
  owner.ids.insert(id);
  owner.listed += silence->agents.size();
  owner.wildcard_bytes += WildcardBytes(*silence);
  if (silence->agents.empty()) {
    owner.globs.Add(silence->match, id);
  } else if (silence->agents.size() > kLongestIndexedList) {
    owner.long_lists.insert(id);
  } else {
    for (const std::string& agent : silence->agents) listed_.emplace(agent, id);
  }
  Time armed = kNever;
  timers_.Set(id, armed, silence->until);
  recent_.clear();
}

absl::StatusOr<int64_t> Silences::Add(Silence silence, const Config& config) {
  const Owner& owner = by_tenant_[silence.tenant];
  Limits used{owner.ids.size() + 1, owner.listed + silence.agents.size(),
              owner.wildcard_bytes + WildcardBytes(silence)};
  std::vector<int64_t> repeated;
  for (const int64_t id : owner.ids) {
    const Silence& old = *silences_.at(id);
    if (!Replaces(silence, old)) continue;
    repeated.push_back(id);
    used = {used.silences - 1, used.listed - old.agents.size(),
            used.wildcard_bytes - WildcardBytes(old)};
  }
  const Limits most = LimitsOf(silence.tenant, config);
  const auto refuse = [&](std::string_view words, size_t limit) {
    return absl::ResourceExhaustedError(fmt::format(fmt::runtime(words), limit) +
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
  const int64_t id = silence.id = repeated.empty() ? ++last_id_ : repeated.front();
  changed_.insert(id);
  Insert(std::make_shared<const Silence>(std::move(silence)));
  return id;
}

void Silences::Remove(int64_t id) {
  const SilencePtr silence = std::move(silences_.extract(id).mapped());
  if (silence->excuses_runs) --windows_;
  Owner& owner = by_tenant_.at(silence->tenant);
  owner.ids.erase(id);
  owner.listed -= silence->agents.size();
  owner.wildcard_bytes -= WildcardBytes(*silence);
  if (silence->agents.empty()) owner.globs.Remove(silence->match, id);
  if (owner.long_lists.erase(id) == 0) {
    for (const std::string& agent : silence->agents) listed_.erase({agent, id});
  }
  Time armed = silence->until;
  timers_.Set(id, armed, kNever);
  changed_.insert(id);
  recent_.clear();
}

size_t Silences::WeightOf(std::string_view tenant) const {
  const auto owner = by_tenant_.find(tenant);
  return owner == by_tenant_.end() ? 0 : owner->second.ids.size() + owner->second.wildcard_bytes;
}

void Silences::ForEachOf(const std::string& id, const std::string& tenant,
                         absl::FunctionRef<void(const Silence&)> visit) const {
  const auto cover_by = [&](int64_t number) {
    const Silence& silence = *silences_.at(number);
    if (silence.tenant.empty() || silence.tenant == tenant) visit(silence);
  };
  const auto try_those_of = [&](std::string_view name) {
    const auto owner = by_tenant_.find(name);
    if (owner == by_tenant_.end()) return;
    std::ranges::for_each(owner->second.globs.Match(id), cover_by);
    for (const int64_t list : owner->second.long_lists) {
      if (silences_.at(list)->Fits(id)) cover_by(list);
    }
  };
  try_those_of("");
  if (!tenant.empty()) try_those_of(tenant);
  for (auto entry = listed_.lower_bound({id, 0}); entry != listed_.end() && entry->first == id;
       ++entry)
    cover_by(entry->second);
}

void Silences::ForEachOf(const Agent& agent, absl::FunctionRef<void(const Silence&)> visit) const {
  ForEachOf(agent.id, SoleTenant(agent.settings->tenants), visit);
}

Time Silences::SilencedUntil(const std::string& id, const std::string& tenant, Time now) const {
  if (silences_.empty()) return kAtOnce;
  if (const auto known = recent_.find(id);
      known != recent_.end() && known->second.tenant == tenant && now < known->second.next_start) {
    return known->second.until;
  }
  Answer answer{tenant, kAtOnce, kNever};
  ForEachOf(id, tenant, [&](const Silence& silence) {
    if (silence.starts_at > now) {
      answer.next_start = std::min(answer.next_start, silence.starts_at);
    } else {
      answer.until = std::max(answer.until, silence.until);
    }
  });
  if (recent_.size() == kMostRecentAnswers) recent_.clear();
  return (recent_[id] = std::move(answer)).until;
}

Spans Silences::WindowsOf(const Agent& agent) const {
  Spans windows;
  if (windows_ == 0) return windows;
  ForEachOf(agent, [&](const Silence& silence) {
    if (silence.excuses_runs) AddSpan(windows, Span::Between(silence.starts_at, silence.until));
  });
  return windows;
}

std::optional<Hold> Silences::Cover(const Agent& agent, Time now) const {
  const Settings& settings = *agent.settings;
  std::optional<Hold> hold;
  const auto cover = [&](Hold::By by, Time until) {
    if (until > (hold ? hold->until : now)) hold = {by, until, ""};
  };
  cover(Hold::By::kSilence, SilencedUntil(agent.id, SoleTenant(settings.tenants), now));
  for (const MaintenanceWindow& window : settings.maintenance) {
    // A step of the wall clock does not close a window that was open.
    for (const Duration ahead : {clock_.LastingAheadAt(now - window.length), clock_.Ahead()}) {
      if (const Span open = window.After(now + ahead); open.Has(now + ahead))
        cover(Hold::By::kMaintenance, open.ended - ahead);
    }
  }
  return hold;
}

std::vector<SilenceRow> Silences::TakeChanges() {
  std::vector<SilenceRow> rows;
  for (const int64_t id : std::exchange(changed_, {})) {
    SilenceRow& row = rows.emplace_back(SilenceRow{id, nullptr});
    if (const auto found = silences_.find(id); found != silences_.end())
      row.silence = found->second;
  }
  return rows;
}

}  // namespace heartwatch
