#include "exporter/api/silence_operations.h"

#include "exporter/api/agent_operations.h"

namespace heartwatch::operations {
namespace {

constexpr size_t kSilencedNamed = 10;

bool Owns(const Caller& caller, const Silence& silence) {
  return caller.tenant.empty() || caller.tenant == silence.tenant;
}

SilenceView ViewOf(const Silence& silence, const Clock& clock) {
  const auto named =
      std::span(silence.agents).first(std::min(silence.agents.size(), kSilencedNamed));
  return {{silence.id,
           silence.match,
           silence.comment,
           silence.tenant,
           clock.ToWall(silence.created_at),
           clock.ToWall(silence.until),
           silence.created_by,
           {named.begin(), named.end()}},
          silence.agents.size()};
}

}  // namespace

std::vector<SilenceView> ListSilences(const Call& call, const std::string& agent) {
  std::vector<SilenceView> views;
  int64_t after = 0;
  call.backend.engine.InSlices([&](const Core& core, Time) {
    const auto next = core.silences().all().upper_bound(after);
    if (next == core.silences().all().end()) return false;
    after = next->first;
    const Silence& silence = *next->second;
    if (Owns(call.caller, silence) && (agent.empty() || silence.Fits(agent)))
      views.push_back(ViewOf(silence, core.clock()));
    return true;
  });
  return views;
}

absl::Status RemoveSilence(const Call& call, int64_t id) {
  return call.Commit([&](Core& core, Time now) {
    const auto found = core.silences().all().find(id);
    if (found == core.silences().all().end() || !Owns(call.caller, *found->second)) {
      return absl::NotFoundError("no such silence");
    }
    return core.RemoveSilence(id, now);
  });
}

absl::StatusOr<SilenceView> AddSilence(const Call& call, Silence silence, Duration length) {
  if (silence.agents.empty()) {
    std::optional<std::string> only = NamedBy(call, silence.match);
    if (!only) only = OnlyMatch(silence.match);
    if (only && !call.caller.Controls(call.config.TenantsOf(*only))) {
      return absl::PermissionDeniedError("match: not an agent that is this tenant's alone");
    }
  }
  silence.tenant = call.caller.tenant;
  silence.created_by = call.caller.name;
  SilenceView view{};
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const absl::StatusOr<int64_t> added = core.AddSilence(std::move(silence), length, now);
    if (added.ok()) view = ViewOf(*core.silences().all().at(*added), core.clock());
    return added.status();
  });
  if (!status.ok()) return status;
  return view;
}

}  // namespace heartwatch::operations
