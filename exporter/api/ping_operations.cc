#include "exporter/api/ping_operations.h"

#include "exporter/api/slugs.h"

namespace heartwatch::operations {
namespace {

absl::StatusOr<std::string> KnownAs(const Call& call, const Core& core, const std::string& name) {
  for (const std::string& spelling : {name, Lower(name)}) {
    const std::vector<const Agent*> agents = AgentsWithSlug(call, core, spelling);
    if (agents.size() > 1 && agents[0]->settings->slug) {
      return absl::FailedPreconditionError("ambiguous slug");
    }
    if (!agents.empty()) return agents[0]->id;
    const Agent* agent = core.fleet().Find(spelling);
    if (agent != nullptr && call.caller.Sees(agent->settings->tenants)) return spelling;
  }
  return absl::NotFoundError("no such agent: declare it, or add ?create=1");
}

}  // namespace

absl::StatusOr<std::string> IdMeantBy(const Call& call, const std::string& name) {
  return call.backend.engine.With(
      [&](const Core& core, Time) { return KnownAs(call, core, name); });
}

bool IsKnownName(const Call& call, const std::string& name) {
  return call.backend.engine.With([&](const Core& core, Time) {
    return core.fleet().Find(name) != nullptr || core.fleet().directory().IsAnyCalled(name);
  });
}

}  // namespace heartwatch::operations
