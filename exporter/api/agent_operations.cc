#include "exporter/api/agent_operations.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/config/declarations.h"
#include "evaluator/incidents/outlook.h"
#include "evaluator/policy/footprint.h"
#include "evaluator/policy/schedule.h"
#include "exporter/api/archived.h"
#include "exporter/api/schedule_view.h"

namespace heartwatch::operations {
namespace {

absl::Status NoSuchAgent() { return absl::NotFoundError("no such agent"); }

absl::Status CheckControl(const Caller& caller, const std::vector<std::string>& tenants) {
  if (caller.Controls(tenants)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      MaySee(caller.ActingTenants(), tenants)
          ? "another tenant also lists this agent"
          : fmt::format("this needs the {} role for this agent", Name(caller.needs)));
}

const Agent* FindVisible(const Call& call, const Core& core, const std::string& id) {
  const Agent* agent = core.fleet().Find(id);
  return agent != nullptr && call.caller.Sees(agent->settings->tenants) ? agent : nullptr;
}

absl::Status ChangeAgent(const Call& call, const std::string& id,
                         absl::FunctionRef<absl::Status(Core&, const Agent&, Time)> change) {
  return call.Commit([&](Core& core, Time now) {
    const Agent* agent = FindVisible(call, core, id);
    if (agent == nullptr) return NoSuchAgent();
    const absl::Status allowed = CheckControl(call.caller, agent->settings->tenants);
    return allowed.ok() ? change(core, *agent, now) : allowed;
  });
}

const Declaration* ByApi(const Agent* agent) {
  const bool declared = agent != nullptr && agent->settings->declared_by == Source::kApi;
  return declared ? agent->declaration.get() : nullptr;
}

absl::Status CheckUnchanged(const Core& core, const std::string& id, Time as_of) {
  const Incident* incident = core.incidents().OfAgent(id);
  if (incident == nullptr || !HasChangedSince(*incident, as_of, core.clock()))
    return absl::OkStatus();
  return WithCode(ErrorCode::kChanged,
                  absl::AlreadyExistsError("its incident has changed since it was shown"));
}

// Of an agent that is down, and that the caller controls.
const Incident* OwnIncident(const Call& call, const Core& core, const std::string& id) {
  const Agent* agent = core.fleet().Find(id);
  const bool own =
      agent != nullptr && agent->IsDown() && call.caller.Controls(agent->settings->tenants);
  return own ? core.incidents().OfAgent(id) : nullptr;
}

// Returns whether it did. One whose cause is among `all` is left to that.
bool AcknowledgeUnlessCovered(const Call& call, const std::vector<std::string>& all,
                              const Incident& incident, Core& core, Time now) {
  const Incidents& incidents = core.incidents();
  if (AcknowledgedOne(incident, incidents, now) != nullptr) return false;
  for (const Incident* cause = incidents.Above(incident); cause != nullptr;
       cause = incidents.Above(*cause)) {
    if (std::ranges::binary_search(all, cause->agent())) return false;
  }
  return core.Acknowledge(std::string(incident.agent()), call.How(), call.caller.name, now).ok();
}

absl::Status CheckEtags(const Call& call, const Agent* agent, std::string_view etags) {
  if (etags.empty()) return absl::OkStatus();
  if (agent != nullptr && (etags == "*" || etags.find(EtagOf(agent->declaration.get(), call)) !=
                                               std::string_view::npos)) {
    return absl::OkStatus();
  }
  return WithCode(ErrorCode::kChanged,
                  absl::AlreadyExistsError("its settings have changed since they were read"));
}

absl::Status CheckMayDeclare(const Call& call, const std::string& id,
                             const Declaration& declaration) {
  if (!call.caller.Controls(call.config.TenantsOf(id))) {
    return absl::PermissionDeniedError(
        fmt::format("id: not one that is this tenant's alone, as any that starts with '{}' is",
                    call.IdPrefix()));
  }
  return call.caller.Has(Role::kAdmin) ? absl::OkStatus() : CheckWatchersDeclaration(declaration);
}

// Returns the agent's key.
absl::StatusOr<std::string> DeclareIn(Core& core, const Call& call, const std::string& id,
                                      Declaration declaration, Time now) {
  const Agent* agent = core.fleet().Find(id);
  const Declaration* before = ByApi(agent);
  declaration.tenant = call.caller.ActsAs(call.config.TenantsOf(id));
  if (before != nullptr && !agent->settings->disowned) declaration.notes = before->notes;
  if (declaration.key.empty()) declaration.key = LastingKey(core, agent);
  std::string key = declaration.key;
  const absl::Status status =
      core.Declare(id, std::move(declaration), call.caller.Who(), now, call.How());
  if (!status.ok()) return status;
  return key;
}

}  // namespace

std::string LastingKey(const Core& core, const Agent* agent) {
  std::string key = agent == nullptr ? "" : core.KeyOf(*agent);
  return key.empty() ? RandomUuid() : key;
}

absl::StatusOr<AgentDetail> Describe(const Call& call, const std::string& id) {
  auto detail =
      call.backend.engine.With([&](const Core& core, Time now) -> absl::StatusOr<AgentDetail> {
        const Agent* agent = FindVisible(call, core, id);
        if (agent == nullptr) return NoSuchAgent();
        return AgentDetail{{*agent, call.caller, core, now},
                           {*agent, core},
                           agent->work->output_digest != 0,
                           core.fleet().logbook().UnstoredOutput(id)};
      });
  if (detail.ok()) detail->view.HideFrom(call.caller, call.config);
  return detail;
}

SummaryViews View(const Call& call, std::span<const AgentSummary* const>& summaries) {
  SummaryViews views;
  size_t taken = 0;
  size_t bytes = 0;
  call.backend.engine.InSlices([&](const Core& core, Time now) {
    if (taken == summaries.size() || bytes >= kMostViewedBytes) return false;
    const AgentSummary* summary = summaries[taken++];
    if (const Agent* agent = FindVisible(call, core, summary->id)) {
      views.emplace_back(summary, AgentView(*agent, call.caller, core, now));
      bytes += FootprintOf(*agent);
    }
    return true;
  });
  summaries = summaries.first(taken);
  for (auto& [summary, view] : views) view.HideFrom(call.caller, call.config);
  return views;
}

absl::StatusOr<OpenRuns> OpenRunsOf(const Call& call, const std::string& id) {
  return call.backend.engine.With([&](const Core& core, Time) -> absl::StatusOr<OpenRuns> {
    const Agent* agent = FindVisible(call, core, id);
    if (agent == nullptr) return NoSuchAgent();
    OpenRuns found{agent->work->runs_ended, {}};
    for (const Run& run : agent->work->runs) {
      PastRun& row = found.runs.emplace_back();
      row.number = found.ended + std::ssize(found.runs);
      row.run.id = run.id;
      row.run.started = core.clock().ToWall(run.started);
      row.run.slot = SlotOf(*agent->settings, *row.run.started);
    }
    std::ranges::reverse(found.runs);
    return found;
  });
}

bool IsWatched(const Call& call, const std::string& id) {
  return call.backend.engine.With(
      [&](const Core& core, Time) { return FindVisible(call, core, id) != nullptr; });
}

std::optional<std::string> NamedBy(const Call& call, const std::string& match) {
  return call.backend.engine.With([&](const Core& core, Time) {
    const Agent* agent = core.fleet().Named(match, call.caller.reader());
    return agent != nullptr ? std::optional(agent->id) : std::nullopt;
  });
}

absl::StatusOr<bool> Acknowledge(const Call& call, const std::string& id, Time as_of) {
  bool fresh = false;
  const absl::Status status = ChangeAgent(call, id, [&](Core& core, const Agent& agent, Time now) {
    if (absl::Status same = CheckUnchanged(core, id, as_of); !same.ok()) return same;
    fresh = !core.IsAcknowledged(agent, now);
    return core.Acknowledge(id, call.How(), call.caller.name, now);
  });
  if (!status.ok()) return status;
  return fresh;
}

absl::Status Unacknowledge(const Call& call, const std::string& id, Time as_of) {
  return ChangeAgent(call, id, [&](Core& core, const Agent&, Time now) {
    if (absl::Status same = CheckUnchanged(core, id, as_of); !same.ok()) return same;
    return core.Unacknowledge(id, call.How(), call.caller.name, now);
  });
}

absl::StatusOr<bool> Pause(const Call& call, const std::string& id,
                           std::optional<bool> manual_resume) {
  bool manual = false;
  const absl::Status status = ChangeAgent(call, id, [&](Core& core, const Agent& agent, Time now) {
    manual = manual_resume.value_or(ResumesManually(agent));
    return core.Pause(id, manual, call.caller.name, now);
  });
  if (!status.ok()) return status;
  return manual;
}

absl::Status Resume(const Call& call, const std::string& id) {
  return ChangeAgent(call, id, [&](Core& core, const Agent&, Time now) {
    return core.Resume(id, call.caller.name, now);
  });
}

absl::Status Archive(const Call& call, const std::string& id) {
  return ChangeAgent(call, id, [&](Core& core, const Agent&, Time now) {
    return core.Archive(id, now, call.caller.Who());
  });
}

absl::Status Purge(const Call& call, const std::string& id) {
  if (!call.caller.Has(Role::kAdmin))
    return absl::PermissionDeniedError("purge: this needs a token with the admin role");
  if (!IsWatched(call, id)) {
    if (absl::Status archived = FindArchived(call, id); !archived.ok()) return archived;
  }
  if (absl::Status allowed = CheckControl(call.caller, call.config.TenantsOf(id)); !allowed.ok())
    return allowed;
  return call.Commit([&](Core& core, Time now) { return core.Purge(id, now, call.caller.Who()); });
}

absl::Status ReplaceKey(const Call& call, const std::string& id) {
  return ChangeAgent(call, id, [&](Core& core, const Agent& agent, Time now) {
    if (ByApi(&agent) == nullptr) {
      return absl::FailedPreconditionError("only an agent that the API declares gets a new key");
    }
    if (agent.settings->disowned)
      return absl::FailedPreconditionError(agent.settings->declaration_problem);
    Declaration declaration = *agent.declaration;
    declaration.key = RandomUuid();
    return core.Declare(id, std::move(declaration), call.caller.Who(), now, call.How());
  });
}

absl::Status KeepLearned(const Call& call, const std::string& id,
                         std::optional<absl::TimeZone> zone) {
  return ChangeAgent(call, id, [&](Core& core, const Agent& agent, Time now) {
    if (agent.settings->disowned)
      return absl::FailedPreconditionError(agent.settings->declaration_problem);
    const Json learned =
        LearnedSettings(agent, zone.value_or(agent.settings->ScheduleZone()), core.clock());
    if (learned.is_null()) {
      return absl::FailedPreconditionError(
          "no cron expression or interval says what has been learned: that takes regular runs, and "
          "a week of them if they keep to the clock");
    }
    Declaration declaration = agent.declaration ? *agent.declaration : Declaration();
    Json settings = Json::parse(declaration.settings);
    for (const char* key : {"threshold", "interval", "cron", "on_calendar", "scheduler", "early"})
      settings.erase(key);
    settings.update(learned);
    const absl::StatusOr<Declaration> read = ReadDeclaration(Dump(settings), Source::kApi, id);
    if (!read.ok()) return read.status();
    declaration.source = Source::kApi;
    declaration.settings = read->settings;
    declaration.tenant = call.caller.ActsAs(agent.settings->tenants);
    if (declaration.key.empty()) declaration.key = LastingKey(core, &agent);
    return core.Declare(id, std::move(declaration), call.caller.Who(), now, call.How());
  });
}

absl::StatusOr<bool> Declare(const Call& call, const std::string& id, Declaration declaration,
                             const Preconditions& only) {
  if (absl::Status allowed = CheckMayDeclare(call, id, declaration); !allowed.ok()) return allowed;
  bool created = false;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const Agent* agent = core.fleet().Find(id);
    created = ByApi(agent) == nullptr;
    if (!created && only.only_if_new) return absl::AlreadyExistsError("id: already declared");
    if (absl::Status same = CheckEtags(call, agent, only.etags); !same.ok()) return same;
    return DeclareIn(core, call, id, std::move(declaration), now).status();
  });
  if (!status.ok()) return status;
  return created;
}

absl::Status DeclareAll(const Call& call, std::vector<Declaring>& all) {
  for (auto& [id, declaration, key] : all) {
    if (!key.ok()) continue;
    if (absl::Status allowed = CheckMayDeclare(call, id, declaration); !allowed.ok()) key = allowed;
  }
  call.backend.engine.ForEach(all, [&](Declaring& one, Core& core, Time now) {
    const AuditLog::Acting acting(core.audit(), call.Actor());
    if (one.key.ok()) one.key = DeclareIn(core, call, one.id, std::move(one.declaration), now);
  });
  return call.Commit([](Core&, Time) { return absl::OkStatus(); });
}

absl::StatusOr<Acknowledgements> AcknowledgeAll(const Call& call,
                                                const std::vector<std::string>& ids, Time as_of) {
  Acknowledgements result;
  result.done.reserve(ids.size());
  call.backend.engine.ForEach(ids, [&](const std::string& id, Core& core, Time now) {
    const AuditLog::Acting acting(core.audit(), call.Actor());
    const Incident* incident = OwnIncident(call, core, id);
    if (incident != nullptr && !HasChangedSince(*incident, as_of, core.clock()) &&
        AcknowledgeUnlessCovered(call, ids, *incident, core, now)) {
      result.done.push_back(id);
    }
  });
  // Only now is it known whom the causes cover.
  call.backend.engine.ForEach(ids, [&](const std::string& id, const Core& core, Time now) {
    if (std::ranges::binary_search(result.done, id)) return;
    const Incident* incident = OwnIncident(call, core, id);
    if (incident == nullptr) {
      ++result.recovered;
    } else {
      ++(AcknowledgedOne(*incident, core.incidents(), now) != nullptr ? result.covered
                                                                      : result.changed);
    }
  });
  const absl::Status stored = call.Commit([](Core&, Time) { return absl::OkStatus(); });
  if (!stored.ok()) return stored;
  return result;
}

absl::StatusOr<int64_t> UnacknowledgeAll(const Call& call, const std::vector<std::string>& ids,
                                         Time as_of) {
  int64_t undone = 0;
  call.backend.engine.ForEach(ids, [&](const std::string& id, Core& core, Time now) {
    const AuditLog::Acting acting(core.audit(), call.Actor());
    const Incident* incident = OwnIncident(call, core, id);
    if (incident != nullptr && incident->acknowledged_until > now &&
        !HasChangedSince(*incident, as_of, core.clock()) &&
        core.Unacknowledge(id, call.How(), call.caller.name, now).ok()) {
      ++undone;
    }
  });
  const absl::Status stored = call.Commit([](Core&, Time) { return absl::OkStatus(); });
  if (!stored.ok()) return stored;
  return undone;
}

}  // namespace heartwatch::operations
