#include "evaluator/config/reload.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

Config FromFile(std::string_view yaml, Environment environment = {}) {
  return *Must(ParseConfig(yaml, {"hw.yml", std::move(environment), "", ""}));
}

TEST(Reload, RefusesAnEmptyFileButNotTheLackOfOne) {
  for (const char* yaml : {"", " \n\n", "# agents:\n", "---\n", "\uFEFF---\r\n# a\r\n...\r\n"}) {
    EXPECT_PRED2(Mentions, WhyNotReload(FromFile("burst: 2"), FromFile(yaml)).value_or(""),
                 "empty");
  }
  EXPECT_FALSE(WhyNotReload(FromFile("burst: 2"), FromFile("{}")));
  EXPECT_FALSE(WhyNotReload(*Must(LoadConfig({})), *Must(LoadConfig({}))));
}

TEST(Reload, KeepsAReceiverAndAToken) {
  const Config paging = FromFile("receivers: {a: {type: directory, path: p}}");
  const Config locked = FromFile("tokens: [{token: one, role: admin}]");
  const Config keyed = FromFile("agents: [{id: a, key: one}]");
  EXPECT_PRED2(Mentions, WhyNotReload(paging, locked).value_or(""), "last receiver");
  EXPECT_PRED2(Mentions, WhyNotReload(locked, keyed).value_or(""), "last token");
  EXPECT_FALSE(WhyNotReload(paging, FromFile("receivers: {b: {type: directory, path: p}}")));
  EXPECT_FALSE(WhyNotReload(locked, FromFile("{}", {{"HEARTWATCH_READ_TOKEN", "two"}})));
}

TEST(Reload, SaysWhatCameAndWent) {
  const Config before = FromFile(R"(
agents: [{id: kept, key: k1}, {id: old}, {match: "web-*"}]
receivers: {files: {type: directory, path: p}}
escalations: {slow: [{notify: files}]}
tokens: [{token: t1, role: admin}, {token: t2, role: read}])");
  const Config after = FromFile(R"(
agents: [{match: "db-*"}, {match: "web-*"}, {id: kept, key: k2}, {id: new}]
receivers: {tickets: {type: directory, path: p}}
tenants: {acme: {agents: "acme-*"}}
tokens: [{token: t1, role: admin}, {token: t2, role: ingest}, {token: t3, role: ingest}])");
  EXPECT_EQ(
      DescribeReload(before, after),
      "added agents [new], match entries [db-*], receivers [tickets], tenants [acme], "
      "1 agent key, 2 ingest tokens; "
      "removed agents [old], receivers [files], escalations [slow], 1 agent key, 1 read token");
  EXPECT_EQ(DescribeReload(after, after), "added nothing; removed nothing");
}

TEST(Reload, NamesOnlyThePartsThatChanged) {
  const std::string yaml = R"(
ack_timeout: 1h
defaults: {grace: 2m}
agents: [{id: a, interval: 3m}, {id: b, interval: "${EVERY}"}, {match: "web-*", early: 4m}]
receivers: {files: {type: directory, path: here}}
hours: {day: {from: "09:00"}}
escalations: {slow: [{notify: files, after: 5m}]}
tenants: {acme: {agents: "acme-*"}}
maintenance: [{match: a, cron: "@daily", duration: 6m}]
self: {interval: 7m})";
  const Environment environment{{"EVERY", "8m"}};
  const Config before = FromFile(yaml, environment);
  const std::tuple<const char*, const char*, const char*> rows[] = {
      {"1h", "2h", "the service's settings"},
      {"2m", "9m", "defaults"},
      {"3m", "9m", "agents [a]"},
      {"${EVERY}", "9m", "agents [b]"},
      {"4m", "9m", "match entries [web-*]"},
      {"here", "there", "receivers [files]"},
      {"09:00", "10:00", "hours [day]"},
      {"5m", "9m", "escalations [slow]"},
      {"acme-*", "shop-*", "tenants [acme]"},
      {"6m", "9m", "maintenance"},
      {"7m", "9m", "self"},
  };
  for (const auto& [from, to, changed] : rows) {
    EXPECT_EQ(DescribeReload(before, FromFile(Replace(yaml, from, to), environment)),
              std::string("added nothing; removed nothing; changed ") + changed);
  }
  EXPECT_EQ(DescribeReload(before, FromFile("# A comment\n" + yaml, environment)),
            "added nothing; removed nothing");
}

TEST(Reload, IsDescribedBrieflyHoweverMuchChanged) {
  std::string yaml = "agents:\n";
  for (int i = 0; i < 1000; ++i) yaml += fmt::format("- id: {}{}\n", i, Repeated("x", 190));
  const std::string line = DescribeReload(FromFile(yaml), FromFile("{}"));
  EXPECT_PRED2(Mentions, line, "and 995 more]");
  EXPECT_LT(line.size(), 400);
}

}  // namespace
}  // namespace heartwatch
