#include "tests/unit/kubernetes/watched.h"

#include <gtest/gtest.h>

#include "evaluator/config/declarations.h"
#include "exporter/ingest/packet.h"

namespace heartwatch::kubernetes {

Watched::Watched(Resource resource, Json spec)
    : resource_(resource), id_(KeyOf(resource, "shop", "it")) {
  if (resource == Resource::kCronJob) state.grace = 1h;
  SetObject({{"spec", std::move(spec)}});
  options_.id = "watcher";
  state.declared_by = Source::kApi;
  Declare(id_, DeclarationOf(*cluster_.Find(id_), {}, state, options_));
}

void Watched::Declare(const std::string& id, const Json& settings) {
  const auto declaration = ReadDeclaration(Dump(settings), Source::kApi, id);
  EXPECT_TRUE(CheckWatchersDeclaration(declaration.value()).ok());
  EXPECT_TRUE(rig.core().Declare(id, declaration.value(), "", rig.now()).ok());
}

void Watched::Send(const std::string& id, Json packet) {
  packet["agent_id"] = id;
  EXPECT_TRUE(rig.core().Report(ReadPacket(Dump(packet)).value(), rig.now()).ok());
}

void Watched::Restart() {
  reporter_.reset();
  state.heard = agent().heard_at;
}

void Watched::Set(Resource resource, const std::string& name, const Json& changes) {
  Json& item = items_[{resource, name}];
  if (item.is_null()) {
    // A Job's Pods have its name, and then a dot.
    const bool of_job = resource == Resource::kPod && resource_ == Resource::kCronJob;
    const Json owner{{"apiVersion", "apps/v1"},
                     {"controller", true},
                     {"kind", Name(of_job ? Resource::kJob : resource_)},
                     {"name", of_job ? name.substr(0, name.find('.')) : "it"}};
    item["metadata"] = {{"namespace", "shop"},
                        {"name", name},
                        {"uid", name + Ago()},
                        {"creationTimestamp", Ago()},
                        {"ownerReferences", Json::array({owner})}};
  }
  if (!changes.is_null()) item.merge_patch(changes);
  simdjson::dom::parser parser;
  const Element json = parser.parse(Dump(item));
  if (!changes.is_null()) return cluster_.Put(resource, json);
  cluster_.Remove(resource, json);
  item = {};
}

void Watched::Look() {
  if (!reporter_ && adopted) reporter_ = NewAdoptedReporter(*cluster_.Find(id_), state);
  if (!reporter_) {
    reporter_ = resource_ == Resource::kCronJob
                    ? NewCronJobReporter(state, {}, kNever)
                    : NewWorkloadReporter(state, nodes_, !behind_.empty());
  }
  Reports reports = reporter_->Report(*cluster_.Find(id_), cluster_, state, rig.wall());
  std::vector<std::string> behind;
  for (const std::string& node : nodes_.NodesOf(id_)) {
    behind.push_back(AgentOfNode(node, options_));
    reports.Reached(nodes_.FailsAt(node), rig.wall());
  }
  if (std::exchange(behind_, behind) != behind) {
    Declare(id_, DeclarationOf(*cluster_.Find(id_), {}, state, options_, behind));
  }
  for (const Json& packet : reports.packets) Send(id_, packet);
  for (const auto& [node, packet] : nodes_.Report(cluster_, rig.wall())) {
    const std::string id = AgentOfNode(node, options_);
    if (packet.is_null()) {
      EXPECT_TRUE(rig.core().Archive(id, rig.now(), "").ok());
      continue;
    }
    Declare(id, DeclarationOfNode(node, options_));
    Send(id, packet);
  }
  cluster_.ForgetDeletedJobs(id_);
  again_ = std::max(reports.again, rig.wall() + 100ms);
}

void Watched::RunTo(Duration elapsed) {
  if (!cluster_.TakeChanged().empty() || !reporter_) Look();
  while (again_ <= kMidnight + elapsed) {
    rig.RunTo(again_ - kMidnight);
    Look();
  }
  rig.RunTo(elapsed);
}

std::string Watched::Events() const {
  return Replace(Replace(rig.Events(id_), "0s declared; ", ""), "0s declared", "");
}

}  // namespace heartwatch::kubernetes
