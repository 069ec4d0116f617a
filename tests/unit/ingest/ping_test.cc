#include "exporter/ingest/ping.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Ping, EachSignalIsARunReport) {
  using enum BeatType;
  const struct {
    const char* signal;
    BeatType type;
    std::optional<int64_t> exit_code;
    bool failed;
  } rows[] = {
      {"", kRunFinished, {}, false},    {"start", kRunStarted, {}, false},
      {"fail", kRunFinished, {}, true}, {"0", kRunFinished, 0, false},
      {"007", kRunFinished, 7, false},  {"255", kRunFinished, 255, false},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.signal);
    ASSERT_TRUE(IsPingSignal(row.signal));
    const Heartbeat beat = Must(ReadPing(row.signal, std::nullopt, "body"));
    EXPECT_EQ(beat.type, row.type);
    EXPECT_EQ(beat.exit_code, row.exit_code);
    EXPECT_EQ(beat.run_failed, row.failed);
    EXPECT_EQ(beat.output, "body");
    EXPECT_FALSE(beat.output_only);
  }
  EXPECT_TRUE(Must(ReadPing("log", std::nullopt, "body")).output_only);
  for (const char* signal : {"Start", "ok", "-1", "1.0"})
    EXPECT_FALSE(IsPingSignal(signal)) << signal;
}

TEST(Ping, IsRefusedInHealthchecksWords) {
  const std::string uuid = "0123abcd-0000-4000-8000-00000000beef";
  const std::array<std::string, 3> rows[] = {
      {"256", uuid, "invalid url format"},
      {"99999999999999999999", uuid, "invalid url format"},
      {"256", "bad", "invalid url format"},
      {"", "", "invalid uuid format"},
      {"", Replace(uuid, "-", ""), "invalid uuid format"},
      {"", Replace(uuid, "f", "g"), "invalid uuid format"},
      {"", uuid + "0", "invalid uuid format"},
  };
  for (const auto& row : rows) EXPECT_EQ(Cause(ReadPing(row[0], row[1], "").status()), row[2]);
  EXPECT_EQ(Must(ReadPing("", Replace(uuid, "beef", "BEEF"), "")).run_id, uuid);
}

TEST(Ping, ALongOrBinaryBodyIsCutAndCleaned) {
  const std::string output = Must(ReadPing("", {}, Repeated("\xff", 100'000) + "\aend")).output;
  EXPECT_EQ(output, Repeated("\uFFFD", 3332) + "end");
}

TEST(Push, IsUpOnlyForExactlyUpOrNothing) {
  const std::pair<const char*, bool> rows[] = {
      {"", false}, {"up", false}, {"UP", true}, {"down", true}};
  for (const auto& [status, failed] : rows) {
    const Heartbeat beat = Must(ReadPush(status, "disk full", ""));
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
  for (const auto& [ping, ok] : rows) EXPECT_EQ(ReadPush("up", "OK", ping).ok(), ok) << ping;
}

}  // namespace
}  // namespace heartwatch
