// The parts of a ping, as ID/SIGNAL/RID/BODY with percent escapes. The last three also serve as the
// status, ping and message of a push.

#include "evaluator/base/url.h"
#include "exporter/ingest/ping.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

void CheckPing(const std::string& signal, const std::string& rid, const std::string& body) {
  const absl::StatusOr<Heartbeat> beat =
      ReadPing(signal, rid.empty() ? std::nullopt : std::optional(rid), body);
  const std::string code = signal.substr(std::min(signal.find_first_not_of('0'), signal.size()));
  const bool too_high = IsDigits(code) && (code.size() > 3 || (code.size() == 3 && code > "255"));
  REQUIRE(beat.ok() == (!too_high && (rid.empty() || IsUuid(rid))));
  if (!beat.ok()) return CheckError(beat.status());
  CheckHeartbeat(*beat);
  REQUIRE(beat->run_id == Lower(rid));
  REQUIRE((beat->type == BeatType::kRunStarted) == (signal == "start"));
  REQUIRE((beat->exit_code.value_or(0) != 0) == IsDigits(code));
}

void CheckPush(const std::string& status, const std::string& ping, const std::string& message) {
  const absl::StatusOr<Heartbeat> beat = ReadPush(status, message, ping);
  if (const std::optional<double> millis = ParseNumber(ping)) {
    REQUIRE(beat.ok() == (*millis >= 0 && *millis <= 1e11));
  }
  if (!beat.ok()) return CheckError(beat.status());
  CheckHeartbeat(*beat);
  REQUIRE(beat->run_failed == !(status.empty() || status == "up"));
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
    if (IsSlug(parts[0])) REQUIRE(*id == parts[0]);
  }
  if (IsPingSignal(parts[1])) CheckPing(parts[1], parts[2], parts[3]);
  CheckPush(parts[1], parts[2], parts[3]);
}

}  // namespace heartwatch
