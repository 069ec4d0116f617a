#include <gtest/gtest.h>

#include "tests/unit/kubernetes/watched.h"

namespace heartwatch::kubernetes {
namespace {

Json Readiness(const Watched& it, const char* status) {
  const Json condition{{"type", "Ready"}, {"status", status}, {"lastTransitionTime", it.Ago()}};
  return {{"status", {{"phase", "Running"}, {"conditions", Json::array({condition})}}}};
}

// A StatefulSet with one Pod on each node, both of which have the same name.
class Spread : public Watched {
 public:
  explicit Spread(const std::vector<std::string>& nodes)
      : Watched(Resource::kStatefulSet, {{"replicas", nodes.size()}}) {
    for (const std::string& name : nodes) {
      SetPod(name, {{"spec", {{"nodeName", name}}}});
      Revive(name);
      SetReady(name, true);
    }
    RunTo(1h);
  }

  void Kill(const std::string& node) {
    SetNode(node, Readiness(*this, "Unknown"));
    SetReady(node, false);
  }
  void Revive(const std::string& node) { SetNode(node, Readiness(*this, "True")); }
  void SetReady(const std::string& pod, bool ready) {
    SetPod(pod, Readiness(*this, ready ? "True" : "False"));
    ready_.erase(pod);
    if (ready) ready_.insert(pod);
    SetObject({{"status", {{"readyReplicas", ready_.size()}}}});
  }

  // Each incident that people were told of, and when.
  [[nodiscard]] std::string Pages() const {
    std::vector<std::string> pages;
    for (const heartwatch::Attempt& attempt : rig.attempts()) {
      const Notification told = *attempt.delivery.members.front();
      if (told.notice != Notice::kDown) continue;
      pages.push_back(FormatDuration(attempt.at) + " " + told.event.agent);
    }
    return Join(pages, "; ");
  }

 private:
  std::set<std::string> ready_;
};

TEST(DeadNode, IsPagedWhenItsWorkloadWouldHaveBeen) {
  Spread one({"a"});
  Spread two({"a", "b"});
  for (Spread* it : {&one, &two}) {
    it->Kill("a");
    it->RunTo(1h + 20min);
    it->Restart();
    it->RunTo(1h + 50min);
  }
  EXPECT_EQ(one.Pages(), "1h9m30s node.watcher.a");
  EXPECT_EQ(two.Pages(), "1h14m30s node.watcher.a");
  EXPECT_TRUE(
      two.rig.core()
          .fleet()
          .Get("node.watcher.a")
          .symptoms->message.ends_with("It leaves short: statefulset shop/it (1 of 2 ready)."));
}

TEST(DeadNode, PagesNobodyIfItsPodsAreSoonReplaced) {
  Spread it({"a", "b"});
  it.Kill("a");
  it.RunTo(1h + 6min);
  it.SetPod("a", {{"metadata", {{"deletionTimestamp", it.Ago()}}}});
  it.SetReady("c", true);
  it.RunTo(3h);
  EXPECT_EQ(it.Pages(), "");
  EXPECT_EQ(it.rig.core().fleet().Find("node.watcher.a"), nullptr);
}

TEST(DeadNode, AWorkloadHasItsWholeTimeOnceTheNodeIsBackOrGone) {
  for (const bool deleted : {false, true}) {
    Spread it({"a"});
    it.Kill("a");
    it.RunTo(1h + 30min);
    deleted ? it.SetNode("a", {}) : it.Revive("a");
    it.RunTo(1h + 50min);
    EXPECT_EQ(it.Pages(), "1h9m30s node.watcher.a; 1h40m statefulset.shop.it") << deleted;
  }
}

TEST(DeadNode, OneThatFlapsHidesNothing) {
  for (const auto& nodes : {std::vector<std::string>{"a"}, {"a", "b"}}) {
    Spread it(nodes);
    for (Duration at = 1h; at < 1h + 24min; at += 4min) {
      it.Kill("a");
      it.RunTo(at + 3min);
      it.Revive("a");
      it.RunTo(at + 4min);
    }
    EXPECT_TRUE(it.Pages().ends_with("statefulset.shop.it")) << it.Pages();
  }
}

TEST(DeadNode, ExplainsNoOtherTroubleAndNoSecondDeath) {
  Spread broken({"a", "b"});
  Spread bereft({"a", "b"});
  for (Spread* it : {&broken, &bereft}) {
    it->Kill("a");
    it->RunTo(1h + 30min);
  }
  broken.SetReady("b", false);
  bereft.Kill("b");
  broken.RunTo(1h + 50min);
  bereft.RunTo(1h + 50min);
  EXPECT_EQ(broken.Pages(), "1h14m30s node.watcher.a; 1h40m statefulset.shop.it");
  EXPECT_EQ(bereft.Pages(), "1h14m30s node.watcher.a; 1h39m30s node.watcher.b");
}

}  // namespace
}  // namespace heartwatch::kubernetes
