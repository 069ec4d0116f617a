#include "exporter/ingest/free_text.h"

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"
#include "evaluator/base/transcript.h"

namespace heartwatch {
namespace {

// Nearly every heartbeat has a version, so a plain one is not copied.
std::string CleanVersion(std::string version, Secrets secrets) {
  version = Redact(std::move(version), secrets);
  if (!IsPrintableAscii(version)) version = Redact(OneLine(version), secrets);
  version.resize(Head(version, kMaxVersionBytes).size());
  return version;
}

// Searching forward for one byte is far quicker than `rfind`.
size_t LastDroppedMiddle(std::string_view bytes) {
  const bool any = bytes.find(kDroppedMiddle[1]) != std::string_view::npos;
  return any ? bytes.rfind(kDroppedMiddle) : std::string_view::npos;
}

}  // namespace

bool MayLoseWords(std::string_view bytes) {
  return bytes.size() > kMaxOutputBytes || MayOverwrite(bytes);
}

std::string CleanMessage(std::string_view bytes, Secrets secrets) {
  bytes = Trim(bytes);
  std::string message;
  if (MayOverwrite(bytes)) {
    constexpr size_t kWhole = 1 << 30;
    Transcript shown(kWhole, secrets);
    shown.Append(bytes);
    message = shown.Text();
  } else {
    message = Scrub(std::string(bytes), secrets);
  }
  message.resize(Head(message, kMaxMessageBytes).size());
  return message;
}

std::string CleanOutput(std::string_view bytes, Secrets secrets) {
  if (!MayLoseWords(bytes)) {
    std::string output = Scrub(std::string(bytes), secrets);
    CutStart(output, kMaxOutputBytes);
    return output;
  }
  Transcript shown(kMaxOutputBytes, secrets);
  if (const size_t at = LastDroppedMiddle(bytes); at != std::string_view::npos) {
    shown.Restart();
    bytes.remove_prefix(at + kDroppedMiddle.size());
  }
  shown.Append(bytes);
  return shown.Text();
}

void CleanFreeText(Heartbeat& beat, SecretsOf secrets_of) {
  const Secrets secrets = secrets_of(beat.agent_id);
  if (!beat.version.empty()) beat.version = CleanVersion(std::move(beat.version), secrets);
  if (!beat.instance.empty()) beat.instance = Redact(std::move(beat.instance), secrets);
  // A word counts even where it was overwritten.
  if (beat.full_output.empty() && MayLoseWords(beat.output)) beat.full_output = beat.output;
  if (MayOverwrite(beat.message))
    beat.full_output.append("\n").append(Head(beat.message, kMaxMessageBytes));
  if (!beat.message.empty()) beat.message = CleanMessage(beat.message, secrets);
  if (!beat.full_output.empty()) beat.full_output = CleanText(beat.full_output);
  if (!beat.output.empty()) beat.output = CleanOutput(beat.output, secrets);
  std::erase_if(beat.values,
                [&](const auto& value) { return Redact(value.first, secrets) != value.first; });
}

void NoteLeftOut(Heartbeat& beat, const absl::Status& error, Secrets secrets) {
  beat.Remark(CleanMessage("Left out of the report: " + Cause(error), secrets));
}

}  // namespace heartwatch
