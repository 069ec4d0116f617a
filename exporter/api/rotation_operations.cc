#include "exporter/api/rotation_operations.h"

#include "evaluator/base/crypto.h"
#include "evaluator/notify/links.h"

namespace heartwatch::operations {
namespace {

// None if a reload has just taken it away.
std::optional<RotaView> CopyOfRota(const Call& call, const std::string& name) {
  return call.backend.engine.With([&](const Core& core, Time now) -> std::optional<RotaView> {
    const Rota* rota = core.rotas().Find(name);
    if (rota == nullptr) return std::nullopt;
    RotaView view{*rota, {}, ""};
    std::ranges::copy_if(core.rotas().covers(), std::back_inserter(view.covers),
                         [&](const Cover& cover) {
                           return cover.rotation == name && cover.until > core.clock().ToWall(now);
                         });
    const auto& feeds = core.rotas().calendars().feeds();
    if (const auto feed = feeds.find(rota->rotation().calendar); feed != feeds.end())
      view.problem = feed->second.error;
    return view;
  });
}

absl::Status ChangeRota(const Call& call, const std::string& name,
                        absl::FunctionRef<absl::Status(Core&, Time)> change) {
  return call.Commit([&](Core& core, Time now) {
    const Rota* rota = core.rotas().Find(name);
    if (rota == nullptr || !call.caller.Sees(rota->rotation().tenants))
      return absl::NotFoundError("no such rotation");
    if (!MayCover(call.caller, rota->rotation()))
      return absl::PermissionDeniedError(
          "this needs the responder role for all whom the rotation is on call for");
    return change(core, now);
  });
}

}  // namespace

std::vector<RotaView> Rotas(const Call& call) {
  std::vector<RotaView> views;
  for (const auto& [name, rotation] : call.config.rotations) {
    if (!call.caller.Sees(rotation.tenants)) continue;
    if (std::optional<RotaView> view = CopyOfRota(call, name)) views.push_back(*std::move(view));
  }
  return views;
}

bool MayCover(const Caller& caller, const Rotation& rotation) {
  return caller.May(Role::kResponder, {rotation.Owner()});
}

std::optional<RotaView> RotaByLink(const Call& call, const std::string& name,
                                   const std::string& signature) {
  const auto found = call.config.rotations.find(name);
  const Links links{"", call.backend.signing_key};
  if (found == call.config.rotations.end() ||
      !EqualInConstantTime(signature, links.Signature(found->second))) {
    return std::nullopt;
  }
  return CopyOfRota(call, name);
}

absl::StatusOr<Cover> AddCover(const Call& call, const std::string& rotation,
                               const CoverTerms& terms) {
  absl::StatusOr<Cover> cover;
  const absl::Status status = ChangeRota(call, rotation, [&](Core& core, Time now) {
    cover = terms.Add(rotation, call.caller.name, core, now);
    return cover.status();
  });
  return status.ok() ? cover : status;
}

absl::Status RemoveCover(const Call& call, const std::string& rotation, int64_t id) {
  return ChangeRota(call, rotation,
                    [&](Core& core, Time now) { return core.RemoveCover(rotation, id, now); });
}

}  // namespace heartwatch::operations
