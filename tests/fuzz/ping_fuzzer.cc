// The parts of a ping, as ID/SIGNAL/RID/BODY with percent escapes. The last three also serve as the
// status, ping and message of a push, and the whole as a query.

#include "evaluator/base/url.h"
#include "exporter/ingest/ping.h"
#include "exporter/ingest/status_words.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

void CheckPing(PingUrl url, const std::string& rid, const std::string& body) {
  if (!rid.empty()) url.parameters.emplace_back("rid", rid);
  const bool failure = std::ranges::any_of(url.signals, &PingSignal::IsFailure);
  const absl::StatusOr<Heartbeat> beat = ReadPing(url, body);
  REQUIRE(beat.ok() || !failure);
  if (!beat.ok()) return CheckError(beat.status());
  CheckHeartbeat(*beat);
  // A parameter or the body can say so too.
  if (failure || (body.empty() && url.parameters.empty())) REQUIRE(beat->SaysFailure() == failure);
  if (IsUuid(rid)) REQUIRE(beat->run_id == Lower(rid));
}

void CheckPush(const std::string& status, const std::string& ping, const std::string& message) {
  const absl::StatusOr<Heartbeat> beat =
      ReadPush({{}, {{"status", status}, {"msg", message}, {"ping", ping}}}, "");
  const bool down =
      !status.empty() && ParseStatusWord(status).value_or(StatusWord::kFail) == StatusWord::kFail;
  if (const std::optional<double> millis = ParseNumber(ping)) {
    REQUIRE(beat.ok() == (down || (*millis >= 0 && *millis <= 1e11)));
  }
  if (!beat.ok()) return CheckError(beat.status());
  CheckHeartbeat(*beat);
  REQUIRE(beat->run_failed == down);
}

}  // namespace

void Fuzz(std::string_view input) {
  REQUIRE(PercentDecode(PercentEncode(input)) == input);
  std::vector<std::string> parts;
  for (const std::string_view part : Split(input, '/')) parts.push_back(PercentDecode(part));
  parts.resize(4);

  if (const absl::StatusOr<std::string> id = ParseAgentId(parts[0]); id.ok()) {
    REQUIRE(IsCleanText(*id, 200) && id->find('/') == std::string::npos);
    REQUIRE(ParseAgentId(*id).value() == *id);
  }
  if (const auto url = ParsePingUrl({&parts[1], 1}, "")) CheckPing(*url, parts[2], parts[3]);
  CheckPing(ParsePingUrl({}, input).value(), "", "");
  CheckPush(parts[1], parts[2], parts[3]);
}

}  // namespace heartwatch
