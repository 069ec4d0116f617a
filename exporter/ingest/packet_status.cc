#include "exporter/ingest/packet_status.h"

#include "exporter/ingest/status_words.h"

namespace heartwatch {
namespace {

// A failure in either counts. Agents put all sorts in `state`, so an unknown word there is none.
std::string_view DecidingWord(const PacketStatus& said) {
  if (said.state.empty()) return said.status;
  const std::optional<StatusWord> state = ParseStatusWord(said.state);
  const bool known = state || ParseName<Health>(Trim(said.state));
  return state == StatusWord::kFail || (known && said.status.empty()) ? said.state : said.status;
}

}  // namespace

absl::Status ApplyStatus(const PacketStatus& said, Heartbeat& beat) {
  const std::string_view text = DecidingWord(said);
  if (text.empty()) return absl::OkStatus();
  beat.status = ParseName<Health>(Trim(text));
  if (beat.status) return absl::OkStatus();

  const std::optional<StatusWord> word = ParseStatusWord(text);
  if (!word) {
    return absl::InvalidArgumentError("status: " + ExpectedNames<Health>() +
                                      "; or of other monitors' words: " + StatusWords());
  }
  if (word != StatusWord::kStart) {
    beat.status = word == StatusWord::kFail ? Health::kFailed : Health::kHealthy;
  } else if (beat.type == BeatType::kRunFinished) {
    return absl::InvalidArgumentError("status: a run that has finished is not in progress");
  }
  if (said.has_type) return absl::OkStatus();
  beat.may_end_run = word != StatusWord::kStart;
  if (word == StatusWord::kStart && !beat.SaysFailure()) beat.type = BeatType::kRunStarted;
  if (word == StatusWord::kComplete) beat.type = BeatType::kRunFinished;
  return absl::OkStatus();
}

}  // namespace heartwatch
