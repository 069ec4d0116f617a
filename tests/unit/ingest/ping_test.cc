#include "exporter/ingest/ping.h"

#include <gtest/gtest.h>

#include "evaluator/base/transcript.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

// From what follows the key, such as "fail?rid=1".
std::optional<PingUrl> UrlEnding(std::string_view end) {
  const std::string_view path = end.substr(0, end.find('?'));
  const std::vector<std::string_view> segments = Split(path, '/');
  return ParsePingUrl(std::vector<std::string>(segments.begin(), segments.end()),
                      end.substr(std::min(path.size() + 1, end.size())));
}

absl::StatusOr<Heartbeat> Pinged(std::string_view end, std::string_view body = "") {
  return ReadPing(UrlEnding(end).value(), body);
}

absl::StatusOr<Heartbeat> Pushed(const std::string& query, std::string_view body = "") {
  return ReadPush(UrlEnding("?" + query).value(), body);
}

// Such as "start", "failed 3" or "refused".
std::string MeaningOf(const absl::StatusOr<Heartbeat>& beat) {
  if (!beat.ok()) return "refused";
  if (beat->type != BeatType::kRunFinished) return beat->type == BeatType::kLog ? "log" : "start";
  return (beat->SaysFailure() ? "failed" : "good") +
         (beat->exit_code ? " " + std::to_string(*beat->exit_code) : "");
}

TEST(Ping, EachSignalIsARunReport) {
  using enum BeatType;
  const struct {
    const char* signal;
    BeatType type;
    std::optional<int64_t> exit_code;
    bool failed;
  } rows[] = {
      {"", kRunFinished, {}, false},
      {"start", kRunStarted, {}, false},
      {"fail", kRunFinished, {}, true},
      {"0", kRunFinished, 0, false},
      {"007", kRunFinished, 7, false},
      {"255", kRunFinished, 255, false},
      {"256", kRunFinished, 256, false},
      {"-1", kRunFinished, -1, false},
      {"TERM", kRunFinished, 143, false},
      {"sigkill", kRunFinished, 137, false},
      {"RTMIN+1", kRunFinished, 163, false},
      {"99999999999999999999", kRunFinished, {}, true},
      {"/FAIL//", kRunFinished, {}, true},
      {"start/3", kRunFinished, 3, false},
      {"?create=1/Start", kRunStarted, {}, false},
      {"0?create=1/fail/", kRunFinished, {}, true},
      {"?create=1%2Ffail", kRunFinished, {}, false},
      {"?a=b/c", kRunFinished, {}, false},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.signal);
    const Heartbeat beat = Must(Pinged(row.signal, "body"));
    EXPECT_EQ(beat.type, row.type);
    EXPECT_EQ(beat.exit_code, row.exit_code);
    EXPECT_EQ(beat.run_failed, row.failed);
    EXPECT_EQ(beat.output, "body");
  }
  EXPECT_EQ(Must(Pinged("log", "body")).type, BeatType::kLog);
  for (const char* signal : {"fine", "-", "1.5", "SIG"}) EXPECT_FALSE(UrlEnding(signal)) << signal;
  EXPECT_EQ(Cause(Pinged("start/0").status()), "invalid url format: more than one signal");
}

TEST(Ping, EachWordMeansTheSameWhereverItStands) {
  const std::pair<const char*, const char*> rows[] = {
      {"fail FAILED Failure error down", "failed"},
      {"run Start in_progress IN-PROGRESS", "start"},
      {"ok UP complete Success healthy", "good"},
  };
  for (const auto& [words, meaning] : rows) {
    for (const std::string& word : SplitWords(words)) {
      for (const absl::StatusOr<Heartbeat>& beat :
           {Pinged(word), Pinged("?state=" + word), Pinged("?Status=" + word),
            Pinged("", R"({"status": ")" + word + "\"}"), Pinged("", "msg=a b&state=" + word),
            Pushed("status=" + word), Pushed("state=" + word),
            Pushed("", R"({"status": ")" + word + "\"}")}) {
        EXPECT_EQ(MeaningOf(beat), meaning) << word;
      }
    }
  }
}

TEST(Ping, AFailureInAnyPartPrevails) {
  const struct {
    const char* url;
    const char* body;
    const char* meaning;
  } rows[] = {
      {"?s=0", "", "good 0"},
      {"?s=2", "", "failed 2"},
      {"?state=complete&status_code=TERM", "", "failed 143"},
      {"?state=fail&s=0", "", "failed"},
      {"?state=&s=", "", "good"},
      {"start?status=up", "", "start"},
      {"log?state=error", "", "failed"},
      {"?state=crashed", "", "refused"},
      {"?s=soon", "", "refused"},
      {"start?state=crashed", "", "refused"},
      {"?state=crashed&s=1", "", "failed 1"},
      {"fail?state=crashed", "", "failed"},
      {"?state=crashed", R"({"exit_code": 4})", "failed 4"},
      {"0", R"({"status": "error"})", "failed"},
      {"", "\uFEFF {\"exitCode\": \"7\"}", "failed 7"},
      {"", "s=5", "failed 5"},
      {"0", R"({"status": "in_progress"})", "good 0"},
      {"start", R"({"status": "ok", "exit_code": 0})", "start"},
      {"log", R"({"status": "error"})", "log"},
      {"", R"({"status": "purple", "exit_code": "n/a", "status_code": 200})", "good"},
      {"", R"({"items": [{"status": "error"}]})", "good"},
      {"", R"({"status": "error")", "good"},
      {"", "got http://host/?a=1&s=20", "good"},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(MeaningOf(Pinged(row.url, row.body)), row.meaning) << row.url << " " << row.body;
  }
  EXPECT_PRED2(Mentions, Cause(Pinged("?STATE=crashed").status()), "state: expected one of");
  EXPECT_PRED2(Mentions, Must(Pinged("1?state=crashed")).message, "state: expected one of");
}

TEST(Ping, ASignalStandsOnlyBehindItsOwnParameters) {
  const std::pair<const char*, const char*> rows[] = {
      {"?day=2027/03/04", "good"},
      {"?path=/srv/log", "good"},
      {"?file=out/error", "good"},
      {"?page=/find?s=1", "good"},
      {"?__s=abc", "good"},
      {"?msg=3/4", "good"},
      {"?host=a&create=1/2", "failed 2"},
      {"?values.rows=7/3", "failed 3"},
      {"?state=ok/fail", "failed"},
      {"?host=a&/start", "start"},
      {"?host=a?state=fail", "failed"},
      {"?msg=OK/5", "failed 5"},
  };
  for (const auto& [url, meaning] : rows) EXPECT_EQ(MeaningOf(Pinged(url)), meaning) << url;
}

TEST(Ping, ABadRunIdIsRefusedUnlessItIsAFailure) {
  const std::string uuid = "0123abcd-0000-4000-8000-00000000beef";
  for (const std::string& rid :
       {std::string(), Replace(uuid, "-", ""), Replace(uuid, "f", "g"), uuid + "0"}) {
    EXPECT_EQ(Cause(Pinged("?rid=" + rid).status()), "invalid uuid format");
    EXPECT_TRUE(Must(Pinged("fail?rid=" + rid)).run_failed);
  }
  EXPECT_EQ(Must(Pinged("?rid=" + Replace(uuid, "beef", "BEEF"))).run_id, uuid);
  EXPECT_EQ(Must(Pinged("?rid=" + uuid + "/1")).run_id, uuid);
}

TEST(Ping, ALongOrBinaryBodyIsCutAndCleaned) {
  const std::string output = Must(Pinged("", Repeated("\xff", 100'000) + "\aend")).output;
  EXPECT_EQ(output, std::string(kCutMark) + Repeated("\uFFFD", 3324) + "end");
}

TEST(Push, IsDownForAStatusThatItDoesNotKnow) {
  const std::pair<const char*, bool> rows[] = {
      {"", false}, {"up", false}, {"UP", false}, {"pending", true}, {"down", true}};
  for (const auto& [status, failed] : rows) {
    const Heartbeat beat = Must(Pushed(std::string("msg=disk+full&status=") + status));
    EXPECT_EQ(beat.type, BeatType::kRunFinished);
    EXPECT_EQ(beat.run_failed, failed) << status;
    EXPECT_EQ(beat.message, "disk full");
  }
}

TEST(Push, TakesAFailureAndItsMessageFromTheBody) {
  const Heartbeat beat = Must(Pushed("status=up&msg=OK&ping=", R"({"status":"down","msg":"hot"})"));
  EXPECT_TRUE(beat.run_failed);
  EXPECT_EQ(beat.message, "hot");
}

TEST(Push, RefusesOnlyAPingOutOfRange) {
  const std::pair<const char*, bool> rows[] = {
      {"", true},     {"0", true},     {"12.5ms", true},          {"fast", true},
      {"1e11", true}, {"-0.1", false}, {"100000000001ms", false},
  };
  for (const auto& [ping, ok] : rows) {
    EXPECT_EQ(Pushed(std::string("ping=") + ping).ok(), ok) << ping;
    EXPECT_TRUE(Pushed(std::string("status=down&ping=") + ping).ok()) << ping;
  }
}

}  // namespace
}  // namespace heartwatch
