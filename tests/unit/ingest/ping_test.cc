#include "exporter/ingest/ping.h"

#include <gtest/gtest.h>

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

absl::StatusOr<Heartbeat> Pushed(const std::string& query) {
  return ReadPush(UrlEnding("?" + query).value());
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
      {"?a=b/Start", kRunStarted, {}, false},
      {"0?a=b/fail/", kRunFinished, {}, true},
      {"?a=b%2Ffail", kRunFinished, {}, false},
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
  for (const char* signal : {"ok", "-", "1.5", "SIG"}) EXPECT_FALSE(UrlEnding(signal)) << signal;
  EXPECT_EQ(Cause(Pinged("start/0").status()), "invalid url format: more than one signal");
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
  EXPECT_EQ(output, Repeated("\uFFFD", 3332) + "end");
}

TEST(Push, IsUpOnlyForExactlyUpOrNothing) {
  const std::pair<const char*, bool> rows[] = {
      {"", false}, {"up", false}, {"UP", true}, {"down", true}};
  for (const auto& [status, failed] : rows) {
    const Heartbeat beat = Must(Pushed(std::string("msg=disk+full&status=") + status));
    EXPECT_EQ(beat.type, BeatType::kRunFinished);
    EXPECT_EQ(beat.run_failed, failed) << status;
    EXPECT_EQ(beat.message, "disk full");
  }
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
