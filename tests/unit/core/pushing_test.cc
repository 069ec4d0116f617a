// How people push, and who is paged for it.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "exporter/pushgateway/parsed.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

class Pushers : public testing::Test {
 protected:
  void Configure(std::string_view agents) { rig_.Reload(Yaml(agents)); }

  static std::string Yaml(std::string_view agents) {
    return fmt::format(
        "receivers: {{chat: {{type: slack, url: 'http://127.0.0.1/'}}}}\nagents: [{}]", agents);
  }

  // `path` is what follows /metrics/job/.
  static push::GroupNamePtr NameIn(const std::string& path) {
    const std::string whole = "job/" + path;
    const std::vector<std::string_view> parts = Split(whole, '/');
    return push::NameGroup(
        "", Must(push::ParseGroupLabels(std::vector<std::string>(parts.begin(), parts.end()))));
  }

  Core::Receipt Post(Duration at, const std::string& path, const std::string& body = "took 1") {
    rig_.RunTo(at);
    const push::GroupNamePtr name = NameIn(path);
    push::Parsed parsed;
    Must(ParseText(body, parsed));
    return Must(rig_.core().Push({name, Render(parsed, name->labels), false}, rig_.now()));
  }

  void Delete(Duration at, const std::string& path) {
    rig_.RunTo(at);
    rig_.core().DeleteGroup(*NameIn(path), true, "", rig_.now());
  }

  void Stream(Duration from, Duration until, const std::string& path) {
    for (Duration at = from; at <= until; at += 10s) Post(at, path);
  }

  // The agents that have been paged by then, once for each page.
  std::string PagedBy(Duration end) {
    rig_.RunTo(end);
    std::vector<std::string> agents;
    for (const Attempt& attempt : rig_.attempts()) {
      for (const PackedNotification& member : attempt.delivery.members) {
        if (IsPage(member->notice)) agents.push_back(member->event.agent);
      }
    }
    return Join(agents, " ");
  }

  std::string FirstPage() { return rig_.attempts().at(0).Text(); }
  static std::string Pod(int64_t run) {
    return fmt::format("etl/pod/etl-{}-x7k2p", 29000000 + run);
  }

  Rig rig_{Yaml("")};
};

TEST_F(Pushers, OneGroupOnAScheduleIsPagedOnceWhenItStops) {
  for (int hour = 0; hour <= 72; ++hour) Post(hour * 1h, "backup");
  EXPECT_EQ(PagedBy(73h), "");
  EXPECT_EQ(PagedBy(73h + 90min), "backup");
  EXPECT_EQ(PagedBy(200h), "backup");
}

TEST_F(Pushers, TheHostThatStopsIsPagedByName) {
  for (int day = 0; day < 12; ++day) {
    for (const int host : {1, 2, 3}) {
      if (host != 1 || day < 9)
        Post(day * 24h + host * 1h, fmt::format("backup/instance/db{}", host));
    }
    if (day == 9) {
      EXPECT_EQ(PagedBy(9 * 24h + 4h), "backup@db1");
    }
  }
  EXPECT_EQ(PagedBy(12 * 24h), "backup@db1");
  EXPECT_EQ(rig_.attempts().at(0).delivery.first().labels,
            (Labels{{"instance", "db1"}, {"job", "backup"}}));
}

TEST_F(Pushers, AllHostsStoppingIsOneMessageAndAllComingBackAnother) {
  const auto all_push = [&](Duration at) {
    for (int host = 0; host < 8; ++host)
      Post(at + host * 1min, fmt::format("backup/instance/db{}", host));
  };
  for (int hour = 0; hour <= 72; ++hour) {
    all_push(hour * 1h);
    if (hour == 30) {
      rig_.Save();
      rig_.Boot();
    }
  }
  for (Duration at = 73h; at < 78h; at += 1min) {
    rig_.RunTo(at);
    rig_.Beat("bystander");
  }
  EXPECT_EQ(PagedBy(78h), "backup");
  EXPECT_PRED2(Mentions, FirstPage(), "8 agents are");
  Must(rig_.core().Archive("bystander", rig_.now()));
  for (int hour = 78; hour <= 82; ++hour) all_push(hour * 1h);
  EXPECT_EQ(rig_.attempts().size(), 2) << rig_.Messages();
}

TEST_F(Pushers, AGivenScheduleAppliesFromAHostsFirstPush) {
  Configure("{match: 'backup*', interval: 1h, grace: 10m}");
  Post(0h, "backup/instance/db1");
  for (int hour = 0; hour <= 1; ++hour) Post(hour * 1h + 1s, "backup/instance/db2");
  EXPECT_EQ(PagedBy(70min), "backup@db1");
}

TEST_F(Pushers, AHostThatPushedOnceIsPagedOnceAnotherHasComeBack) {
  Configure("{match: 'backup*', interval: 1h, grace: 10m}");
  Post(0h, "backup/instance/db1");
  for (int hour = 0; hour <= 3; ++hour) Post(hour * 1h + 50min, "backup/instance/db2");
  EXPECT_EQ(PagedBy(4h), "backup@db1");
}

TEST_F(Pushers, AHostWhoseNameLooksMadeUpGetsItsAgentOnceItHasLasted) {
  for (int hour = 0; hour <= 80; ++hour) {
    if (hour <= 70) Post(hour * 1h, "backup/instance/i-0abc123def456");
    Post(hour * 1h, "backup/instance/i-0fed654cba321");
  }
  EXPECT_EQ(PagedBy(80h), "backup@i-0abc123def456");
}

TEST_F(Pushers, PodsComeAndGoAndTheirJobIsPagedWhenItStops) {
  for (int hour = 0; hour <= 72; ++hour) Post(hour * 1h, Pod(hour));
  EXPECT_EQ(rig_.core().fleet().size(), 1);
  EXPECT_EQ(PagedBy(73h), "");
  EXPECT_EQ(PagedBy(73h + 90min), "etl");
  EXPECT_EQ(PagedBy(200h), "etl");
}

class PlainlyNamedRuns : public Pushers, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, PlainlyNamedRuns,
                         testing::Values("", "{match: 'etl*', cron: '0 * * * *', grace: 20m}"));

TEST_P(PlainlyNamedRuns, AreToldFromHostsByNotComingBack) {
  Configure(GetParam());
  for (int hour = 0; hour <= 96; ++hour) {
    const std::string path = fmt::format("etl/instance/10.0.0.{}", hour);
    Post(hour * 1h, path);
    Post(hour * 1h + 5min, path);
  }
  EXPECT_EQ(PagedBy(97h), "");
  EXPECT_EQ(rig_.core().fleet().size(), 1);
  EXPECT_EQ(PagedBy(200h), "etl");
}

TEST_F(Pushers, AGroupOfTheJobAloneIsNotHiddenByItsHosts) {
  for (int hour = 0; hour <= 80; ++hour) {
    Post(hour * 1h, "backup/instance/db1");
    if (hour <= 70) Post(hour * 1h, "backup");
  }
  EXPECT_EQ(PagedBy(80h), "backup");
}

TEST_F(Pushers, ALastSuccessThatStandsStillIsPagedThoughPushesGoOn) {
  for (int hour = 0; hour <= 100; ++hour) {
    Post(hour * 1h, "backup", "duration_seconds 3");
    if (hour <= 72)
      Post(hour * 1h + 1s, "backup",
           fmt::format("backup_last_success {}", UnixSeconds(rig_.wall())));
    if (hour == 73 || hour == 75) {
      EXPECT_EQ(PagedBy(hour * 1h), hour == 73 ? "" : "backup");
    }
  }
  EXPECT_EQ(PagedBy(100h), "backup");
  EXPECT_PRED2(Mentions, FirstPage(), "has not moved");
}

TEST_F(Pushers, AJobThatHasNeverSucceededIsPagedButAFlagIsNoTime) {
  for (int hour = 0; hour <= 26; ++hour) {
    Post(hour * 1h, "backup", "last_success_unixtime 0");
    Post(hour * 1h, "flagged", fmt::format("last_success {}", std::min(hour, 1)));
  }
  EXPECT_EQ(PagedBy(26h), "backup");
}

TEST_F(Pushers, AStreamIsPagedOnlyIfItEndsWithoutADelete) {
  Stream(0h, 1h, "spark");
  Delete(1h, "spark");
  Stream(2h, 3h, "flink/instance/tm1");
  Delete(3h, "flink/instance/tm1");
  EXPECT_EQ(PagedBy(100h), "");
  Stream(100h, 101h, "spark");
  EXPECT_EQ(PagedBy(101h + 9min), "");
  EXPECT_EQ(PagedBy(101h + 10min), "spark");
  EXPECT_PRED2(Mentions, FirstPage(), "without deleting its group");
  EXPECT_LT(rig_.core().fleet().Get("spark").work->runs_ended, 130);
}

TEST_F(Pushers, AJobThatStreamsItsProgressEachNightIsPagedOnlyTheFirst) {
  for (int day = 0; day < 6; ++day) Stream(day * 24h, day * 24h + 20min, "backup");
  EXPECT_EQ(PagedBy(6 * 24h), "backup");
}

TEST_F(Pushers, RefusedPushesArePagedOnceWithTheirCause) {
  for (int hour = 0; hour < 30; ++hour) Post(hour * 1h, "backup", "rows 1 1700000000");
  EXPECT_EQ(PagedBy(30h), "backup");
  EXPECT_PRED2(Mentions, FirstPage(), "must not have timestamps");
  Post(31h, "backup");
  EXPECT_FALSE(rig_.core().fleet().Get("backup").IsDown());
}

TEST_F(Pushers, ExpectValuesJudgesTheWorstSampleOfOneHost) {
  Configure("{match: 'backup*', expect_values: {rows: {min: 1}}}");
  Post(0h, "backup/instance/db1", "rows{table=\"a\"} 5\nrows{table=\"b\"} 7\ntook 2");
  EXPECT_EQ(rig_.core().fleet().Get("backup@db1").work->values, (Values{{"rows", 5}, {"took", 2}}));
  Post(1s, "backup/instance/db1", "took 3");
  EXPECT_EQ(PagedBy(1s), "");
  Post(2s, "backup/instance/db1", "rows{table=\"a\"} 5\nrows{table=\"b\"} 0");
  Delete(3s, "backup/instance/db1");
  EXPECT_EQ(PagedBy(1h), "backup@db1");
  EXPECT_TRUE(rig_.core().fleet().Get("backup@db1").IsDown());
}

TEST_F(Pushers, AScriptThatDeletesOldGroupsDoesNotEndTheWatch) {
  for (int day = 0; day < 10; ++day) {
    Post(day * 24h, "backup");
    Delete(day * 24h + 2h, "backup");
  }
  EXPECT_EQ(PagedBy(10 * 24h), "");
  EXPECT_EQ(PagedBy(12 * 24h), "backup");
}

TEST_F(Pushers, ADeclaredAgentKeepsItsSlotsAfterADeleteButNotItsThreshold) {
  Configure("{id: nightly, cron: '0 0 * * *'}, {id: spark, threshold: 1m}");
  for (const char* job : {"nightly", "spark"}) {
    Post(0h, job);
    Delete(0h, job);
  }
  EXPECT_EQ(PagedBy(26h), "nightly");
}

TEST_F(Pushers, ExpiryDropsTheSeriesAndNeitherAPageNorAnIncident) {
  Post(0h, "backup");
  Post(0h, Pod(1));
  Configure("{match: 'backup', expire_after: 1h}, {id: etl, interval: never, expire_after: 2h}");
  rig_.RunTo(1h - 1s);
  EXPECT_NE(rig_.core().groups().Find(*NameIn("backup")), nullptr);
  rig_.RunTo(1h);
  EXPECT_EQ(rig_.core().groups().Find(*NameIn("backup")), nullptr);
  EXPECT_NE(rig_.core().groups().Find(*NameIn(Pod(1))), nullptr);
  EXPECT_EQ(PagedBy(26h), "backup");
  EXPECT_EQ(rig_.core().groups().After(""), nullptr);
  EXPECT_TRUE(rig_.core().fleet().Get("backup").IsDown());
}

TEST_F(Pushers, OnlyAPushThatFollowsAnotherWithinAMinuteMayBeStoredLater) {
  const Batch first = Post(0s, "backup").must_store;
  EXPECT_TRUE(rig_.core().HasUrgentChanges());
  EXPECT_EQ(first, rig_.core().LatestBatch());
  EXPECT_EQ(Post(59s, "backup").must_store, first);
  EXPECT_FALSE(rig_.core().HasUrgentChanges());
  EXPECT_GT(Post(119s, "backup", "took 2").must_store, first);
  rig_.RunTo(120s);
  rig_.Boot();
  EXPECT_EQ(rig_.core().groups().Find(*NameIn("backup"))->metrics->Find("took")->lines,
            "took{instance=\"\",job=\"backup\"} 2\n");
}

TEST(GroupNames, AreReadableAndNeverTheSameForTwoGroups) {
  const struct {
    Labels labels;
    const char* agent;  // Up to its digest.
    const char* job;
  } rows[] = {
      {{{"job", "backup"}}, "backup", ""},
      {{{"job", "backup"}, {"instance", ""}}, "backup", ""},
      {{{"job", "backup"}, {"instance", "db1"}}, "backup@db1", "backup"},
      {{{"job", "backup"}, {"instance", "db1"}, {"disk", "a"}}, "backup@db1,disk=a", "backup"},
      {{{"job", "backup"}, {"instance", "db1"}, {"run", "7"}}, "backup@db1,run=7", "backup@db1"},
      {{{"job", "backup"}, {"path", "/var/db"}}, "backup,path=_var_db~", "backup"},
      {{{"job", "backup@db1"}}, "backup@db1~", ""},
      {{{"job", "heartwatch"}}, "heartwatch~", ""},
      {{{"job", ".hidden"}}, "_.hidden~", ""},
      {{{"job", "etl-29000001-x7k2p"}}, "etl-29000001-x7k2p", "etl"},
  };
  for (const auto& row : rows) {
    const push::GroupNamePtr name = push::NameGroup("", row.labels);
    const size_t digest = name->agent.find('~');
    EXPECT_EQ(name->agent.substr(0, digest == std::string::npos ? digest : digest + 1), row.agent);
    EXPECT_EQ(name->job, row.job) << row.agent;
  }
}

}  // namespace
}  // namespace heartwatch
