#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

void Heartbeat::Remark(std::string_view remark) {
  message =
      Shorten(std::string(remark) + (message.empty() ? "" : ". ") + message, kMaxMessageBytes);
}

absl::StatusOr<std::string> ParseAgentId(std::string_view text) {
  text = Trim(text);
  if (text.empty()) return absl::InvalidArgumentError("must not be empty");
  if (text.size() > kMaxAgentIdBytes)
    return absl::InvalidArgumentError("must be at most 200 bytes");
  if (text[0] == '-' || text[0] == '.') {
    return absl::InvalidArgumentError("must not start with '-' or '.'");
  }
  if (std::ranges::any_of(text, [](char byte) { return byte == '/' || byte == '\\'; })) {
    return absl::InvalidArgumentError("must not contain a slash");
  }
  if (IsPrintableAscii(text)) return std::string(text);

  // Repaired ids could collide, and one live agent would then hide a dead one.
  if (RepairUtf8(text).find("\uFFFD") != std::string::npos) {
    return absl::InvalidArgumentError("must be valid UTF-8");
  }
  if (OneLine(text) != text) {
    return absl::InvalidArgumentError("must not contain control characters");
  }
  std::string id = Composed(text);
  if (id.size() > kMaxAgentIdBytes) return absl::InvalidArgumentError("must be at most 200 bytes");
  return id;
}

}  // namespace heartwatch
