#include "exporter/api/push_operations.h"

#include "exporter/ingest/refused_agent.h"

namespace heartwatch::operations {
namespace {

absl::Status MayReportFor(const Call& call, const std::string& id) {
  Heartbeat beat;
  beat.agent_id = id;
  return MayReport(call.caller, beat, call.config);
}

// The key of a job's agent is good for all of the job's groups, and they need it if it has one.
absl::Status MayPush(const Call& call, const push::GroupName& name) {
  const Caller& caller = call.caller;
  if (name.job.empty()) return MayReportFor(call, name.agent);
  if (caller.agent == name.job &&
      call.config.TenantsOf(name.job) == call.config.TenantsOf(name.agent)) {
    return absl::OkStatus();
  }
  absl::Status allowed = MayReportFor(call, name.agent);
  if (caller.secret.empty() && allowed.ok()) allowed = MayReportFor(call, name.job);
  return allowed;
}

bool ControlsGroup(const Call& call, const push::GroupName& name) {
  return call.caller.Controls(call.config.TenantsOf(name.agent));
}

// A person may act for several tenants, and each reads only of its own. Waits for the store too.
absl::Status RecordBulkChange(const Call& call, AuditAction action,
                              const std::vector<push::GroupNamePtr>& names) {
  std::map<std::string, int64_t> groups;
  for (const push::GroupNamePtr& name : names)
    ++groups[call.caller.ActsAs(call.config.TenantsOf(name->agent))];
  return call.Commit([&](Core& core, Time now) {
    for (const auto& [tenant, count] : groups)
      core.audit().OfTenant(action, tenant, Counted(count, "group"), now);
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<push::GroupNamePtr> GroupMeantBy(const Call& call, Labels labels) {
  const Caller& caller = call.caller;
  const Tenant* owner = call.config.OwnerOf(caller.agent);
  push::GroupNamePtr name = push::NameGroup("", std::move(labels));
  if (owner != nullptr && call.config.OwnerOf(name->agent) != owner) {
    name = push::NameGroup(owner->name, name->labels);
  } else if (!caller.tenant.empty() &&
             !MaySee(caller.ActingTenants(), call.config.TenantsOf(name->agent))) {
    name = push::NameGroup(caller.tenant, name->labels);
  }
  if (absl::Status allowed = MayPush(call, *name); !allowed.ok())
    return RefusedFor(name->agent, allowed);
  return name;
}

absl::Status Push(const Call& call, const push::Push& push) {
  const absl::StatusOr<Core::Receipt> receipt =
      call.backend.engine.With([&](Core& core, Time now) { return core.Push(push, now); });
  if (!receipt.ok()) return receipt.status();
  absl::Status stored = call.AwaitStored(receipt->must_store);
  return receipt->complaint.ok() ? stored : receipt->complaint;
}

absl::Status DeleteGroup(const Call& call, const push::GroupName& name) {
  const bool unwatch = ControlsGroup(call, name);
  return call.Commit([&](Core& core, Time now) {
    core.DeleteGroup(name, unwatch, call.caller.Who(), now);
    return absl::OkStatus();
  });
}

absl::Status WipeGroups(const Call& call) {
  std::vector<push::GroupNamePtr> names;
  for (const push::Group& group : Groups(call)) {
    if (ControlsGroup(call, *group.name)) names.push_back(group.name);
  }
  const std::string by = call.caller.Who();
  call.backend.engine.ForEach(names, [&](const push::GroupNamePtr& name, Core& core, Time now) {
    core.DeleteGroup(*name, /*unwatch=*/true, by, now);
  });
  return RecordBulkChange(call, AuditAction::kWipeGroups, names);
}

absl::StatusOr<std::vector<absl::StatusOr<bool>>> ImportGroups(const Call& call,
                                                               std::vector<push::Group> groups) {
  std::vector<absl::StatusOr<bool>> results;
  std::vector<push::GroupNamePtr> names;
  call.backend.engine.ForEach(groups, [&](push::Group& group, Core& core, Time) {
    names.push_back(group.name);
    results.push_back(core.ImportGroup(std::move(group)));
  });
  if (absl::Status stored = RecordBulkChange(call, AuditAction::kImportGroups, names); !stored.ok())
    return stored;
  return results;
}

std::vector<push::Group> Groups(const Call& call) {
  std::vector<push::Group> groups;
  std::string after;
  for (const std::string& prefix : call.PrefixesFor("")) {
    after = std::max(after, prefix);
    call.backend.engine.InSlices([&](const Core& core, Time) {
      const push::Group* next = core.groups().After(after);
      if (next == nullptr || !next->name->key.starts_with(prefix)) return false;
      after = groups.emplace_back(*next).name->key;
      return true;
    });
  }
  std::erase_if(groups, [&](const push::Group& group) {
    return !call.caller.SeesAll() && !call.caller.Sees(call.config.TenantsOf(group.name->agent));
  });
  return groups;
}

}  // namespace heartwatch::operations
