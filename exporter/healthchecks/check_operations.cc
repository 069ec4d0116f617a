#include "exporter/healthchecks/check_operations.h"

#include "evaluator/base/status.h"
#include "exporter/api/agent_operations.h"
#include "exporter/healthchecks/unique.h"
#include "exporter/healthchecks/writing.h"
#include "exporter/ingest/ping.h"

namespace heartwatch::healthchecks::operations {
namespace {

std::string IdWithKey(const Call& call, const std::string& key) {
  for (const std::string& spelling : {key, Lower(key)}) {
    if (const std::optional<Caller> holder = call.HolderOf(spelling)) return holder->agent;
  }
  return "";
}

// The id of the agent that has this UUID or, for `reading`, this `unique_key`.
std::string IdOf(const Call& call, const std::string& given, bool reading) {
  constexpr size_t kUniqueKeyLength = 40;
  std::string id = IdWithKey(call, given);
  const std::string name = Lower(given);
  const bool by_uuid = IsUuid(name);
  if (!id.empty() || !(by_uuid || (reading && name.size() == kUniqueKeyLength))) return id;
  call.ScanAgents([&](const Agent& agent, const Core& core, Time) {
    if (name == (by_uuid ? UuidOfId(agent.id) : UniqueKey(agent.id, core.KeyOf(agent))))
      id = agent.id;
    return id.empty();
  });
  return id;
}

absl::StatusOr<const Agent*> AgentOf(const Call& call, const Core& core, const std::string& id,
                                     bool reading) {
  const Agent* agent = id == kSelfId ? nullptr : core.fleet().Find(id);
  if (agent == nullptr) return absl::NotFoundError("no such check");
  const std::vector<std::string>& tenants = agent->settings->tenants;
  if (reading ? call.caller.Sees(tenants) : call.caller.Controls(tenants)) return agent;
  return absl::PermissionDeniedError("this check is not this project's alone");
}

// Gives the check as `change` leaves it, or as it was if that archives it.
absl::StatusOr<Check> Change(const Call& call, const std::string& name,
                             absl::FunctionRef<absl::Status(Core&, const Agent&, Time)> change) {
  const std::string id = IdOf(call, name, /*reading=*/false);
  absl::StatusOr<Check> check;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const absl::StatusOr<const Agent*> agent = AgentOf(call, core, id, /*reading=*/false);
    if (!agent.ok()) return agent.status();
    check.emplace(**agent, core, now);
    absl::Status changed = change(core, **agent, now);
    if (const Agent* after = core.fleet().Find(id)) check.emplace(*after, core, now);
    return changed;
  });
  return status.ok() ? check : status;
}

absl::StatusOr<Saved> SaveFound(const Call& call, const UniqueSearch& search,
                                const std::string& scanned, const Json& meant) {
  absl::StatusOr<Saved> saved;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const Agent* same = search.Find(core, scanned);
    const bool created = same == nullptr;
    const absl::StatusOr<std::string> id =
        created ? ParseAgentId(NewId(meant, call, core)) : same->id;
    if (!id.ok())
      return Explained("the check's id, which starts with its tenant's name", id.status());
    absl::Status written =
        created ? WriteNew(*id, meant, call, core, now) : Rewrite(*same, meant, call, core, now);
    if (written.ok()) saved = Saved{{core.fleet().Get(*id), core, now}, created};
    return written;
  });
  return status.ok() ? saved : status;
}

}  // namespace

absl::StatusOr<Check> Find(const Call& call, const std::string& name) {
  absl::StatusOr<CheckRuns> found = FindWithRuns(call, name);
  if (!found.ok()) return found.status();
  return std::move(found->check);
}

absl::StatusOr<CheckRuns> FindWithRuns(const Call& call, const std::string& name) {
  const std::string id = IdOf(call, name, /*reading=*/true);
  return call.backend.engine.With([&](const Core& core, Time now) -> absl::StatusOr<CheckRuns> {
    const absl::StatusOr<const Agent*> agent = AgentOf(call, core, id, /*reading=*/true);
    if (!agent.ok()) return agent.status();
    const Work& work = *(*agent)->work;
    CheckRuns found{{**agent, core, now}, work.runs_ended, work.side_pings, work.runs};
    for (Run& run : found.open) run.started = core.clock().ToWall(run.started);
    return found;
  });
}

std::optional<Check> WithBadge(const Call& call, const std::string& key) {
  return call.backend.engine.With([&](const Core& core, Time now) -> std::optional<Check> {
    const Agent* agent = core.derived_keys().AgentWith(key, DerivedKeys::Use::kBadge);
    if (agent == nullptr) return std::nullopt;
    return Check(*agent, core, now);
  });
}

Signer SignerOf(const Call& call) {
  return call.backend.engine.With(
      [](const Core& core, Time) { return core.derived_keys().signer(); });
}

absl::StatusOr<Check> Delete(const Call& call, const std::string& name) {
  return Change(call, name, [&](Core& core, const Agent& agent, Time now) {
    return core.Archive(agent.id, now, call.caller.Who());
  });
}

absl::StatusOr<Check> Pause(const Call& call, const std::string& name) {
  return Change(call, name, [&](Core& core, const Agent& agent, Time now) {
    return core.Pause(agent.id, heartwatch::operations::ResumesManually(agent), call.caller.Who(),
                      now);
  });
}

absl::StatusOr<Check> Resume(const Call& call, const std::string& name) {
  return Change(call, name, [&](Core& core, const Agent& agent, Time now) {
    if (!agent.IsPaused()) return absl::FailedPreconditionError("check is not paused");
    return core.Resume(agent.id, call.caller.Who(), now);
  });
}

absl::StatusOr<Check> Update(const Call& call, const std::string& name, const Json& sent) {
  return Change(call, name, [&](Core& core, const Agent& agent, Time now) {
    return Rewrite(agent, sent, call, core, now);
  });
}

absl::StatusOr<Saved> Save(const Call& call, const Json& sent, const Json& meant) {
  const UniqueSearch search(sent, call);
  if (!call.backend.engine.With([&](const Core& core, Time) { return search.NeedsScan(core); })) {
    return SaveFound(call, search, "", meant);
  }
  const MutexLock lock(call.backend.unique_scans.Of(call.caller.tenant));
  std::string scanned;
  call.ScanAgents([&](const Agent& agent, const Core&, Time) {
    if (search.Fits(agent)) scanned = agent.id;
    return scanned.empty();
  });
  return SaveFound(call, search, scanned, meant);
}

}  // namespace heartwatch::healthchecks::operations
