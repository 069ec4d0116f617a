// The Kubernetes watcher's client, against the real routes.

#include <gtest/gtest.h>

#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/server.h"
#include "tests/unit/api/served.h"

namespace heartwatch::kubernetes {
namespace {

TEST(WatchersServer, DeclaresANodeAgainOnlyOnceItsAgentHasGone) {
  Served served;
  int declarations = 0;
  Server server([&](const std::string& method, const std::string& path, const Json& body, auto&&) {
    declarations += method == "PUT" ? 1 : 0;
    const Reply reply =
        served.Ask({method + " " + path, "admin", body.is_null() ? "" : Dump(body)});
    HttpAnswer answer;
    answer.status = reply.status;
    answer.body = reply.text;
    return answer;
  });
  Options options;
  options.id = "watcher";
  served.Do("PUT /api/agents/watcher");
  for (const int expected : {1, 2}) {
    for (int report = 0; report < 3; ++report)
      EXPECT_EQ(server.Declare("node", DeclarationOfNode("a", options)), absl::OkStatus());
    EXPECT_EQ(declarations, expected);
    served.Do("DELETE /api/agents/node");
  }
}

}  // namespace
}  // namespace heartwatch::kubernetes
