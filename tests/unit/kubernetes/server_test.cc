#include "exporter/kubernetes/server.h"

#include <gtest/gtest.h>

#include "exporter/kubernetes/plan.h"
#include "tests/unit/support/values.h"

namespace heartwatch::kubernetes {
namespace {

Server Answering(int status, const Json& body) {
  HttpAnswer answer;
  answer.status = status;
  answer.body = Dump(body);
  return Server([answer](auto&&...) { return answer; });
}

TEST(WatchersServer, GoesByAnErrorsCodeAndNotItsWording) {
  using enum absl::StatusCode;
  const struct {
    int status;
    const char* code;
    const char* error;
    absl::StatusCode want;
  } rows[] = {
      {503, "not-stored", "any words", kOk},
      {503, "unavailable", "applied, but not yet stored", kUnavailable},
      {404, "not-found", "no such route", kNotFound},
      {404, "no-such-route", "no such agent", kUnavailable},
      {400, "limit-reached", "max_agents is 1", kInvalidArgument},
  };
  for (const auto& row : rows) {
    Server server = Answering(row.status, {{"error", row.error}, {"code", row.code}});
    EXPECT_EQ(server.Do("a", "resume").code(), row.want) << row.code;
  }
}

TEST(WatchersServer, ReadsASuspensionFromItsLabelOrFromAReleasedWatchersDescription) {
  const auto suspended = [](const Json& agent) {
    return Must(Answering(200, agent).Get("a")).suspended;
  };
  Object cron_job;
  cron_job.resource = Resource::kCronJob;
  for (const bool suspend : {false, true}) {
    cron_job.suspended = suspend;
    EXPECT_EQ(suspended({{"declaration", DeclarationOf(cron_job, {}, {}, {})}}), suspend);
  }
  EXPECT_TRUE(suspended({{"description", "Suspended Kubernetes cronjob shop/it."}}));
  EXPECT_FALSE(suspended({{"description", "Suspended while we move"}}));
}

}  // namespace
}  // namespace heartwatch::kubernetes
