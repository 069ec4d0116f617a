#include "exporter/ingest/packet.h"

#include <gtest/gtest.h>

#include "evaluator/base/transcript.h"
#include "exporter/ingest/refused_agent.h"
#include "exporter/ingest/timeline.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

absl::StatusOr<Heartbeat> PacketWith(const std::string& members) {
  return ReadPacket(R"({"agent_id": "a", )" + members + "}");
}

// Each item's id, or "!" for a bad one. A body with no items to tell apart is "refused".
std::string ItemsOf(std::string_view body) {
  std::vector<std::string> items;
  const absl::Status status = ReadPackets(body, [&](absl::StatusOr<Heartbeat>&& beat) {
    items.push_back(beat.ok() ? beat->agent_id : "!");
  });
  if (!status.ok()) items.emplace_back("refused");
  return Join(items, " ");
}

TEST(Packet, ReadsTheSameHoweverItIsSpelt) {
  for (const char* json : {
           R"({"agent_id": "etl", "type": "run-finished", "status": "degraded",
               "timestamp": "2027-01-05T00:00:00Z", "last_success": "2027-01-04 23:00:00",
               "consecutive_failures": 2, "version": "7", "message": "slow", "boot_id": "12",
               "run_id": "34", "exit_code": -1, "output": "a\nb", "busy": true, "snooze": "1h"})",
           "\uFEFF"
           R"({"agentId": " etl ", "TYPE": "RUN_FINISHED", "Status": "Degraded",
               "timestamp": 1799107200000, "lastSuccess": "1799103600",
               "consecutiveFailures": "2.0", "version": 7, "message": " slow\r\n", "bootId": 12,
               "runId": 34, "exitCode": "-1", "output": "a\r\nb", "busy": "yes", "snooze": 3600,
               "unknown": {"status": "failed"}})",
       }) {
    SCOPED_TRACE(json);
    const Heartbeat beat = Must(ReadPacket(json));
    EXPECT_EQ(beat.agent_id, "etl");
    EXPECT_EQ(beat.type, BeatType::kRunFinished);
    EXPECT_EQ(beat.status, Health::kDegraded);
    EXPECT_EQ(beat.timestamp.value().time, kMidnight);
    EXPECT_EQ(beat.last_success, kMidnight - 1h);
    EXPECT_EQ(beat.consecutive_failures, 2);
    EXPECT_EQ(beat.version, "7");
    EXPECT_EQ(beat.message, "slow");
    EXPECT_EQ(beat.boot_id, "12");
    EXPECT_EQ(beat.run_id, "34");
    EXPECT_EQ(beat.exit_code, -1);
    EXPECT_EQ(beat.output, "a\nb");
    EXPECT_TRUE(beat.busy);
    EXPECT_EQ(beat.snooze, 1h);
  }
  EXPECT_EQ(Must(PacketWith(R"("type": "AGENT_STARTED")")).type, BeatType::kStarted);
}

TEST(Packet, TakesOtherMonitorsWords) {
  const std::pair<const char*, const char*> rows[] = {
      {R"("status": "OK")", "heartbeat healthy"},
      {R"("state": "up")", "heartbeat healthy"},
      {R"("status": "Error")", "heartbeat failed"},
      {R"("status": "in_progress")", "run-started"},
      {R"("status": "run", "type": "")", "run-started"},
      {R"("status": "success")", "run-finished healthy"},
      {R"("status": "start", "exit_code": 1)", "heartbeat"},
      {R"("status": "run", "type": "heartbeat")", "heartbeat"},
      {R"("status": "complete", "type": "stopped")", "stopped healthy"},
      {R"("status": "ok", "type": "run-finished")", "run-finished healthy"},
      {R"("status": "down", "type": "run-finished")", "run-finished failed"},
      {R"("status": "run", "type": "run-finished")", "refused"},
      {R"("status": "run", "type": "run-finished", "exit_code": 1)", "run-finished"},
      {R"("status": "purple")", "refused"},
      {R"("status": "purple", "state": "fail")", "heartbeat failed"},
      {R"("status": "ok", "state": "fail")", "heartbeat failed"},
      {R"("status": "degraded", "state": "run")", "heartbeat degraded"},
      {R"("state": "Oregon")", "heartbeat"},
      {R"("state": {"queue": 3})", "heartbeat"},
      {R"("type": "log")", "log"},
  };
  for (const auto& [members, meaning] : rows) {
    const absl::StatusOr<Heartbeat> beat = PacketWith(members);
    std::string read(beat.ok() ? Name(beat->type) : "refused");
    if (beat.ok() && beat->status) read.append(" ").append(Name(*beat->status));
    EXPECT_EQ(read, meaning) << members;
  }
}

TEST(Packet, ANumberInAFieldOfTextKeepsItsDigits) {
  for (const std::string number : {"1.10", "1.1", "2.0", "1e3", "20270105.100"}) {
    const std::string packet =
        Replace(R"({"agent_id": N, "Version": N, "boot_id": N, "run_id": N, "instance": N,)"
                R"( "message": N, "output": N)",
                "N", number);
    const std::string padding = R"(, "x": ")" + Repeated("x", 5000) + "\"}";
    for (const std::string& body : {packet + "}", packet + R"(, "load": NaN})", packet + padding,
                                    "[" + packet + "}]", "{\n" + packet + "}"}) {
      std::vector<std::string> texts;
      const absl::Status read = ReadPackets(body, [&](absl::StatusOr<Heartbeat>&& beat) {
        if (!beat.ok()) return;
        texts = {beat->agent_id, beat->version, beat->boot_id, beat->run_id,
                 beat->instance, beat->message, beat->output};
      });
      EXPECT_EQ(texts, std::vector(7, number)) << Head(body, 200) << read;
    }
  }
  EXPECT_EQ(
      Must(PacketWith(R"("declare": {"grace": 60, "early": 0.5, "start_words": [1.10]})")).declare,
      R"({"grace":60,"early":0.5,"start_words":["1.10"]})");
}

TEST(Packet, NullEmptyAndZeroTimesAreAbsent) {
  const Heartbeat beat = Must(PacketWith(
      R"("type": null, "status": null, "exit_code": "", "timestamp": 0,
         "last_success": "0001-01-01T00:00:00Z")"));
  EXPECT_EQ(beat.type, BeatType::kHeartbeat);
  EXPECT_FALSE(beat.status || beat.exit_code || beat.timestamp || beat.last_success);
}

TEST(Packet, AnErrorNamesTheFieldAndTheCause) {
  const std::pair<const char*, const char*> rows[] = {
      {R"("agentId": "b")", "agent_id: given twice"},
      {R"("type": "ping")", "type: expected one of heartbeat, started"},
      {R"("status": ["failed"])", "status: expected one of healthy, degraded, failed"},
      {R"("timestamp": "yesterday")", "timestamp: expected RFC 3339"},
      {R"("lastSuccess": true)", "last_success: expected RFC 3339"},
      {R"("consecutive_failures": -1)", "consecutive_failures: expected a whole number, 0 or more"},
      {R"("consecutive_failures": 1e300)", "consecutive_failures: expected a whole number"},
      {R"("exit_code": 1.5)", "exit_code: expected a whole number"},
      {R"("busy": "very")", "busy: expected true or false"},
      {R"("snooze": "soon")", "snooze: expected a duration"},
      {R"("snooze": "7d1ms")", "snooze: expected at most 7d"},
  };
  for (const auto& [member, error] : rows) {
    EXPECT_PRED2(Mentions, Cause(PacketWith(member).status()), error);
    EXPECT_EQ(RefusedAgent(PacketWith(member).status()), "a");
  }
  EXPECT_EQ(Must(PacketWith(R"("snooze": "7d")")).snooze, 168h);
}

TEST(Packet, NeedsAnAgentIdInAJsonObject) {
  const std::pair<std::string, const char*> rows[] = {
      {"{}", "agent_id: required"},
      {R"({"agent_id": null})", "agent_id: required"},
      {R"({"agent_id": ""})", "agent_id: must not be empty"},
      {R"({"agent_id": ["a"]})", "agent_id: expected text"},
      {R"({"agent_id": "a/b"})", "agent_id: must not contain a slash"},
      {"{\"agent_id\": \"caf\xe9\"}", "agent_id: must be valid UTF-8"},
      {"7", "expected a JSON object"},
      {"", "empty"},
      {R"({"agent_id": "a")", "not valid JSON"},
      {std::string("{\0}\0", 4), "UTF-16"},
  };
  for (const auto& [json, error] : rows) {
    EXPECT_PRED2(Mentions, Cause(ReadPacket(json).status()), error);
  }
}

TEST(Packet, LongTextIsCutAndStrayBytesAreRepaired) {
  const auto with = [](const std::string& key, const std::string& text) {
    return Must(PacketWith('"' + key + "\": \"" + text + '"'));
  };
  const std::string output = Repeated("o", 10'000);
  EXPECT_EQ(with("output", output).output, output);
  EXPECT_EQ(with("output", "!" + output).output,
            std::string(kCutMark) + output.substr(kCutMark.size()));
  const std::string rest = output.substr(kCutMark.size() + 1);
  EXPECT_EQ(with("output", output + "é" + rest).output, std::string(kCutMark) + rest);
  EXPECT_EQ(with("message", Repeated("m", 1000) + "!").message, Repeated("m", 1000));
  EXPECT_EQ(with("message", Repeated("m", 999) + "é").message, Repeated("m", 999));
  EXPECT_EQ(with("version", Repeated("v", 100) + "!").version, Repeated("v", 100));
  EXPECT_EQ(with("message", "caf\xe9").message, "caf\uFFFD");

  const std::string boot = with("boot_id", output + "1").boot_id;
  EXPECT_LE(boot.size(), 64U);
  EXPECT_NE(boot, with("boot_id", output + "2").boot_id);
}

TEST(Packet, SurvivesWhatCommonEncodersWrite) {
  EXPECT_EQ(Must(PacketWith(R"("output": "cut \ud83d")")).output, "cut \uFFFD");
  EXPECT_EQ(Must(PacketWith(R"("boot_id": 123456789012345678901234567890)")).boot_id,
            "123456789012345678901234567890");
  EXPECT_EQ(Must(PacketWith(R"("load": NaN, "message": "NaN")")).message, "NaN");
}

TEST(Packet, MayNest32Deep) {
  // Large bodies get a parser of their own, so both kinds are tried.
  for (const std::string& leaf : {std::string("1"), '"' + Repeated("x", 5000) + '"'}) {
    const auto nested = [&](size_t depth) {
      return PacketWith(R"("x": )" + Repeated("[", depth - 1) + leaf + Repeated("]", depth - 1));
    };
    EXPECT_EQ(Cause(nested(32).status()), "");
    EXPECT_PRED2(Mentions, Cause(nested(33).status()), "limit of 32");
    EXPECT_PRED2(Mentions, Cause(nested(100'000).status()), "limit of 32");
  }
}

TEST(Packets, ABadItemSpoilsNoOther) {
  const std::pair<const char*, const char*> rows[] = {
      {"<a>", "a"},
      {"{\n  \"agent_id\": \"a\"\n}\n", "a"},
      {"[]", ""},
      {"[<a>, {}, 7, [<c>], <b>]", "a ! ! ! b"},
      {"<a>\n<b>\n", "a b"},
      {"\uFEFF<a>\r\n\r\n<b>\r\n", "a b"},
      {"{oops\n<a>\n{}\n<b>\n{\"agent_id\":", "! a ! b !"},
      {"", "refused"},
      {"agent_id=a", "refused"},
      {"[<a>, <b>", "refused"},
      {"{\n  \"agent_id\": \"a\",\n}", "refused"},
  };
  for (const auto& [body, want] : rows) {
    EXPECT_EQ(ItemsOf(Replace(Replace(body, "<", R"({"agent_id": ")"), ">", "\"}")), want) << body;
  }
}

TEST(AlertmanagerWebhook, CountsOnlyWhileFiring) {
  EXPECT_TRUE(Must(ReadAlertmanagerWebhook(R"({"status": "firing"})")));
  EXPECT_FALSE(
      Must(ReadAlertmanagerWebhook(R"({"alerts": [{"status": "firing"}], "status": "resolved"})")));
  EXPECT_PRED2(Mentions, Cause(ReadAlertmanagerWebhook("{}").status()), "status: expected");
}

TEST(TimelineLine, IsAHeartbeatOrAControlLine) {
  const TimelineLine beat = Must(ReadTimelineLine(R"({"at": 1799107200, "agent_id": "a"})"));
  EXPECT_EQ(beat.at, kMidnight);
  EXPECT_FALSE(beat.action);
  EXPECT_EQ(beat.beat.agent_id, "a");

  const TimelineLine silence =
      Must(ReadTimelineLine(R"({"At": 1, "do": "Silence", "match": "a*", "duration": "1h"})"));
  EXPECT_EQ(silence.action, Action::kSilence);
  EXPECT_EQ(silence.match, "a*");
  EXPECT_EQ(silence.silence.duration, 1h);
}

TEST(TimelineLine, AnErrorNamesTheField) {
  const std::pair<const char*, const char*> rows[] = {
      {"[]", "one JSON object"},
      {R"({"do": "wait"})", "at: expected"},
      {R"({"at": 1, "do": "sleep"})", "do: expected one of wait"},
      {R"({"at": 1, "do": "ack"})", "agent_id: required"},
      {R"({"at": 1, "do": "silence", "duration": "1h"})", "match: required"},
      {R"({"at": 1, "do": "silence", "match": "*"})", "duration: expected"},
  };
  for (const auto& [json, error] : rows) {
    EXPECT_PRED2(Mentions, Cause(ReadTimelineLine(json).status()), error);
  }
}

}  // namespace
}  // namespace heartwatch
