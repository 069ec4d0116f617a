#include "exporter/api/service_operations.h"

#include "evaluator/base/status.h"

namespace heartwatch::operations {

std::vector<ReceiverStatus> Receivers(const Call& call) {
  std::vector<ReceiverStatus> receivers;
  if (!call.caller.SeesAll()) return receivers;
  call.backend.engine.With([&](const Core& core, Time) {
    for (const auto& [name, lane] : core.outbox().lanes()) {
      if (!lane.receiver()) continue;
      receivers.push_back({name, lane.receiver()->type, lane.pending(), lane.dropped(),
                           lane.failing(), lane.last_answer()});
    }
  });
  return receivers;
}

std::vector<prometheus::MetricFamily> OwnMetrics(const Call& call) {
  if (!call.caller.SeesAll()) return {};
  const Dropped dropped = call.backend.engine.With([](const Core& core, Time) {
    const Logbook& logbook = core.fleet().logbook();
    return Dropped{core.journal().dropped(), logbook.dropped_runs(), logbook.dropped_outputs()};
  });
  return call.backend.telemetry.Collect(Receivers(call), call.backend.store.Healthy(), dropped);
}

size_t MostAgents(const Call& call) {
  return call.backend.engine.With([](const Core& core, Time) { return core.fleet().size(); });
}

void AddAttempts(const Call& call, std::vector<PastNotification>& rows) {
  call.backend.engine.ForEach(rows, [](PastNotification& row, const Core& core, Time) {
    const auto lane = core.outbox().lanes().find(row.receiver);
    if (row.finished_at || lane == core.outbox().lanes().end()) return;
    std::tie(row.attempts, row.answer) = lane->second.Attempts(row.agent);
  });
}

absl::StatusOr<SharedSpans> DaysOff(const Call& call, const std::vector<std::string>& names,
                                    absl::TimeZone zone) {
  if (!std::ranges::all_of(
          names, [&](const std::string& name) { return Contains(call.paging().calendars, name); }))
    return absl::InvalidArgumentError("except: no such calendar");
  // A copy, so that they are merged outside the lock.
  const Calendars calendars =
      call.backend.engine.With([](const Core& core, Time) { return core.rotas().calendars(); });
  return calendars.SpansOf(names, zone);
}

absl::StatusOr<std::string> Reload(const Call& call) {
  if (!call.caller.tenant.empty()) return absl::PermissionDeniedError("a tenant cannot reload");
  const absl::StatusOr<std::string> changes = call.backend.reload(call.caller.Who());
  return changes.ok() ? changes : absl::InvalidArgumentError(Cause(changes.status()));
}

}  // namespace heartwatch::operations
