#include "tests/unit/kubernetes/watched.h"

#include <gtest/gtest.h>

#include "evaluator/config/declarations.h"
#include "exporter/ingest/packet.h"

namespace heartwatch::kubernetes {

Watched::Watched(Resource resource, Json spec)
    : resource_(resource), id_(KeyOf(resource, "shop", "it")) {
  if (resource == Resource::kCronJob) standing.grace = 1h;
  SetObject({{"spec", std::move(spec)}});
  Options options;
  options.id = "watcher";
  const Json settings = DeclarationOf(*cluster_.Find(id_), {}, standing, options);
  const auto declaration = ReadDeclaration(Dump(settings), Source::kApi, id_);
  EXPECT_TRUE(rig.core().Declare(id_, declaration.value(), "", rig.now()).ok());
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
  if (!reporter_ && adopted) reporter_ = NewAdoptedReporter(*cluster_.Find(id_), standing);
  if (!reporter_) {
    reporter_ = resource_ == Resource::kCronJob ? NewCronJobReporter(standing, {}, kNever)
                                                : NewWorkloadReporter(standing);
  }
  Reports reports = reporter_->Report(*cluster_.Find(id_), cluster_, standing, rig.wall());
  for (Json& packet : reports.packets) {
    packet["agent_id"] = id_;
    EXPECT_TRUE(rig.core().Report(ReadPacket(Dump(packet)).value(), rig.now()).ok());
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
