#include "exporter/ingest/timeline.h"

#include "exporter/ingest/json_fields.h"

namespace heartwatch {

absl::StatusOr<TimelineLine> ReadTimelineLine(std::string_view json) {
  thread_local JsonReader reader;
  const absl::StatusOr<simdjson::dom::element> item = reader.Parse(json);
  if (!item.ok()) return item.status();
  if (!item->is_object())
    return absl::InvalidArgumentError("expected one JSON object on each line");

  TimelineLine line;
  const std::optional<Timestamp> at = ParseTimestamp(MemberText(*item, "at"));
  if (!at) return absl::InvalidArgumentError("at: expected RFC 3339 or Unix seconds");
  line.at = at->time;
  if (const std::string action = MemberText(*item, "do"); !action.empty()) {
    line.action = ParseName<Action>(action);
    if (!line.action) return absl::InvalidArgumentError("do: " + ExpectedNames<Action>());
  }
  const auto member = [&](std::string_view name) { return MemberText(*item, name); };
  if (!line.action || line.action == Action::kAck || line.action == Action::kUnack ||
      line.action == Action::kArchive) {
    absl::StatusOr<Heartbeat> beat = ToHeartbeat(*item);
    if (!beat.ok()) return beat.status();
    line.beat = *std::move(beat);
  } else if (line.action == Action::kSilence) {
    line.match = Composed(MemberText(*item, "match"));
    if (line.match.empty()) return absl::InvalidArgumentError("match: required");
    const absl::StatusOr<SilenceTerms> terms = SilenceTerms::Read(member);
    if (!terms.ok()) return terms.status();
    line.silence = *terms;
  } else if (line.action == Action::kCover) {
    line.rotation = Composed(member("rotation"));
    line.cover = CoverTerms::Read(member);
  } else if (line.action == Action::kReload) {
    line.config = member("config");
  } else if (line.action >= Action::kRefuse && line.action <= Action::kAccept) {
    line.receiver = Composed(member("receiver"));
  }
  return line;
}

}  // namespace heartwatch
