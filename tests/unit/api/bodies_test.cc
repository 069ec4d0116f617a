// Bodies that are too large, or do not arrive whole.

#include <gtest/gtest.h>

#include "exporter/api/bulk.h"
#include "exporter/http/gzip.h"
#include "tests/unit/api/served.h"

namespace heartwatch {
namespace {

std::string PaddedTo(size_t bytes, std::string json) {
  json.resize(bytes, ' ');
  return json;
}

TEST(Bodies, AreTakenUpToTheirLimitAndRefusedOneBytePastIt) {
  const struct {
    const char* line;
    const char* json;
    size_t limit;
  } rows[] = {
      {"POST /api/heartbeats", R"({"agent_id": "a"})", kMaxBodyBytes},
      {"POST /api/heartbeats/alertmanager/a", R"({"status": "firing"})", kMaxBodyBytes},
      {"PUT /api/agents/a", "{}", kMaxBodyBytes},
      {"POST /api/declarations", R"({"agents": []})", kMaxBodyBytes},
      {"POST /api/agents/a/pause", "{}", kMaxBodyBytes},
      {"POST /api/v3/checks", "{}", kMaxBodyBytes},
      {"POST /api/acknowledgements", R"({"agents": ["a"]})", kMaxListBytes},
  };
  Served served;
  for (const auto& row : rows) {
    for (const bool chunked : {false, true}) {
      Asking asking{row.line, "admin", PaddedTo(row.limit, row.json), {}, chunked};
      EXPECT_LT(served.Ask(asking).status, 300) << row.line;
      asking.body += ' ';
      const Reply refusal = served.Ask(asking);
      EXPECT_EQ(refusal.Outcome(), "413 too-large") << row.line;
      EXPECT_PRED2(Mentions, refusal.text, std::to_string(row.limit >> 20) + " MiB");
    }
  }
}

TEST(Bodies, AreNotReadIfTheirLengthOrTheirTokenRefusesThem) {
  Served served;
  const std::string large(kMaxBodyBytes + 1, ' ');
  EXPECT_EQ(served.Ask({"PUT /api/agents/a", "admin", large}).body_read, 0);
  EXPECT_EQ(served.Ask({"POST /api/heartbeats", "wrong", large}).body_read, 0);
  EXPECT_LE(served.Ask({"PUT /api/agents/a", "admin", large + large, {}, true}).body_read,
            kMaxBodyBytes + Request::kPeekedBytes);
}

TEST(Bodies, InGzipAreLimitedByWhatTheyExpandTo) {
  Served served;
  const auto put_packed = [&](size_t bytes) {
    std::string packed;
    const Sink sink = [&](std::string_view piece) {
      packed += piece;
      return true;
    };
    Gzip gzip(sink);
    gzip.Write(PaddedTo(bytes, "{}"));
    gzip.Finish();
    return served.Ask({"PUT /api/agents/a", "admin", packed, {{"Content-Encoding", "gzip"}}})
        .Outcome();
  };
  EXPECT_EQ(put_packed(kMaxBodyBytes), "201");
  EXPECT_EQ(put_packed(kMaxBodyBytes + 1), "413 too-large");
}

TEST(Bodies, ThatAreOutOfReachRefuseAllButAFailure) {
  for (const bool breaks_off : {false, true}) {
    Served served;
    const auto send = [&](const char* line) {
      Asking asking{line, "admin", R"({"agent_id": "a"})"};
      if (breaks_off) asking.breaks_off_at = 5;
      if (!breaks_off) asking.missing_body = absl::InvalidArgumentError("out of reach");
      return served.Ask(asking).status;
    };
    EXPECT_EQ(send("POST /api/heartbeats"), breaks_off ? 408 : 400);
    EXPECT_EQ(send("POST /ping/ingest/a?create=1"), breaks_off ? 408 : 400);
    EXPECT_EQ(send("POST /ping/ingest/a/fail?create=1"), 201);
    EXPECT_EQ(served.Do("GET /api/agents/a")["state"], "down");
  }
}

TEST(Bodies, MissingHeadersAreNamedInPlaceOfTheTokenThatMayBeAmongThem) {
  Asking asking{"GET /api/agents"};
  asking.missing_headers = absl::InvalidArgumentError("too many headers");
  EXPECT_EQ(Served().Ask(asking).json()["error"], "too many headers");
}

}  // namespace
}  // namespace heartwatch
