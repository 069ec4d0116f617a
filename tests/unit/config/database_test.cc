#include <gtest/gtest.h>

#include "evaluator/config/reload.h"
#include "evaluator/load/load.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(DatabaseUrl, EachOfLibpqsFormsGivesTheSameUrl) {
  for (const char* text : {"postgresql://u:p%40%20w@a:1,b:2/d?sslmode=require",
                           "postgres://a:1,b:2/d?user=u&password=p%40%20w&sslmode=require",
                           "host=a,b port=1,2 dbname=d user=u password='p@ w' sslmode=require"}) {
    const ConfigPtr config =
        Must(ParseConfig("", {"", {{"HEARTWATCH_DATABASE_URL", text}}, "", ""}));
    EXPECT_EQ(
        config->database_url,
        "postgresql://?user=u&password=p%40%20w&dbname=d&host=a%2Cb&port=1%2C2&sslmode=require");
    EXPECT_TRUE(Contains(config->secrets, "p@ w"));
  }
}

TEST(DatabaseUrl, ABadOneIsRefusedWithoutAWordOfIt) {
  for (const char* text : {"postgresql://u:a@s3cret@host/d", "postgresql://u:s3cret/a@host/d",
                           "postgresql://u:12/s3cret@host", "postgresql://u:s3cret%zz@host/d",
                           "postgresql://host/d?s3cret=1", "mysql://u:s3cret@host/d",
                           "password=a s3cret", "s3cret", "''"}) {
    const std::string cause = Cause(ParseConfig(std::string("database_url: ") + text).status());
    EXPECT_PRED2(Mentions, cause, "database_url: ");
    EXPECT_FALSE(Mentions(cause, "s3cret")) << cause;
  }
}

TEST(DatabaseUrl, ChangingItOrTheAddressNeedsARestart) {
  const ConfigPtr running = Must(ParseConfig("max_agents: 5"));
  EXPECT_TRUE(WhyNotReload(*running, *Must(ParseConfig("database_url: postgresql://a"))));
  EXPECT_TRUE(WhyNotReload(*running, *Must(ParseConfig("advertise_url: http://a"))));
  EXPECT_FALSE(ParseConfig("advertise_url: http://a/path").ok());
  for (const auto& [address, url] :
       {std::pair{"10.0.0.7", "http://10.0.0.7:81"}, {"fd00::7", "http://[fd00::7]:81"}}) {
    EXPECT_EQ(Must(ParseConfig(std::string("listen: 127.0.0.1:81\nadvertise_url: ") + address))
                  ->advertise_url,
              url);
  }
}

TEST(ConfigDigest, CoversWhatInstancesShouldAgreeOn) {
  const auto digest = [](const std::string& yaml, const char* token = "one") {
    return Must(ParseConfig(yaml, {"", {{"HEARTWATCH_READ_TOKEN", token}}, "", ""}))->digest;
  };
  const std::string yaml = "agents: [{id: a, interval: 1m}, {id: b, interval: 2m}]\n";
  EXPECT_EQ(digest(yaml),
            digest("# Why\nagents:\n- {interval: 1m, id: a}\n- {id: 'b', interval: 2m}"));
  EXPECT_EQ(digest(yaml), digest(yaml + "listen: :1\ndata_dir: d\nadvertise_url: http://a\n"
                                        "database_url: postgresql://a"));
  EXPECT_NE(digest(yaml), digest("agents: [{id: a, interval: 2m}, {id: b, interval: 1m}]"));
  EXPECT_NE(digest(yaml), digest(yaml, "two"));
}

}  // namespace
}  // namespace heartwatch
