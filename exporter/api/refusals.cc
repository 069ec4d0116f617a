#include "exporter/api/refusals.h"

#include "evaluator/base/json.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"

namespace heartwatch {
namespace {

// A tenant learns neither the ids of another, nor what another has sent.
bool MaySee(const Call& call, const RefusedReport& report) {
  const Caller& caller = call.caller;
  if (caller.SeesAll()) return true;
  const std::vector<std::string> tenants =
      report.agent.empty() ? std::vector<std::string>() : call.config.TenantsOf(report.agent);
  if (Contains(caller.reader(), report.tenant)) return tenants.empty() || caller.Sees(tenants);
  return report.tenant.empty() && caller.Sees(tenants);
}

}  // namespace

std::vector<Refusals::Entry> VisibleRefusals(const Call& call, const std::string& agent) {
  std::vector<Refusals::Entry> entries = call.backend.telemetry.refusals().Latest();
  std::erase_if(entries, [&](const Refusals::Entry& entry) {
    return !MaySee(call, entry.report) || (!agent.empty() && entry.report.agent != agent);
  });
  return entries;
}

Answer ListRefusals(Call& call) {
  const absl::Status known = call.CheckQuery({"agent", "limit"});
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit() : known;
  if (!limit.ok()) return limit.status();
  const std::string agent = Composed(Trim(call.request.Query("agent").value_or("")));
  std::vector<std::string> items;
  for (const auto& [report, first_at, last_at, count] : VisibleRefusals(call, agent)) {
    if (items.size() == *limit) break;
    items.push_back(Dump({{"agentId", OrNull(report.agent)},
                          {"cause", Name(report.cause)},
                          {"error", report.error},
                          {"route", report.route},
                          {"sender", OrNull(report.sender)},
                          {"address", OrNull(report.address)},
                          {"count", count},
                          {"firstAt", FormatTime(first_at)},
                          {"lastAt", FormatTime(last_at)}}));
  }
  return Listing("refusals", items, "null");
}

}  // namespace heartwatch
