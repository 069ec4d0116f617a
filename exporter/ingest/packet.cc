#include "exporter/ingest/packet.h"

#include <atomic>
#include <mutex>

#include "exporter/ingest/json_fields.h"

namespace heartwatch {
namespace {

// A reader holds on to many times what it has parsed, and there can be thousands of threads.
constexpr size_t kLargestForKeptReader = 2048;

// For the same reason, only a few large bodies are parsed at a time.
std::mutex& LargeParseTurn() {
  static std::array<std::mutex, 4> turns;
  static std::atomic<size_t> next = 0;
  return turns[next++ % turns.size()];
}

template <class Use>
auto WithReader(std::string_view json, Use use) {
  thread_local JsonReader kept;
  if (json.size() <= kLargestForKeptReader) return use(kept.Parse(json));
  const std::lock_guard turn(LargeParseTurn());
  return use(JsonReader().Parse(json));
}

// Whether a line starts and ends a JSON object, which no line of an indented document does.
bool LooksWhole(std::string_view line) {
  return line.starts_with('{') && Trim(line).ends_with('}');
}

}  // namespace

absl::StatusOr<Heartbeat> ReadPacket(std::string_view json, SecretsOf secrets_of) {
  return WithReader(json, [&](const auto& item) -> absl::StatusOr<Heartbeat> {
    if (!item.ok()) return item.status();
    return ToHeartbeat(*item, secrets_of);
  });
}

absl::Status ReadPackets(std::string_view body,
                         absl::FunctionRef<void(absl::StatusOr<Heartbeat>&&)> each,
                         SecretsOf secrets_of) {
  body = Trim(WithoutByteOrderMark(body));
  absl::Status whole = WithReader(body, [&](const auto& document) {
    if (!document.ok()) return document.status();
    if (document->is_array()) {
      for (const simdjson::dom::element item : *document) each(ToHeartbeat(item, secrets_of));
    } else {
      each(ToHeartbeat(*document, secrets_of));
    }
    return absl::OkStatus();
  });
  if (whole.ok()) return whole;

  // Each line is parsed alone, so that a bad one spoils no other.
  const std::vector<std::string_view> lines = Split(body, '\n');
  if (lines.size() == 1 || std::ranges::none_of(lines, LooksWhole)) return whole;
  for (const std::string_view line : lines) {
    if (!Trim(line).empty()) each(ReadPacket(line, secrets_of));
  }
  return absl::OkStatus();
}

absl::Status ReadObject(std::string_view json, absl::FunctionRef<absl::Status(MemberOf)> read) {
  return WithReader(json, [&](const auto& item) {
    if (!item.ok()) return item.status();
    if (!item->is_object()) return absl::InvalidArgumentError("expected a JSON object");
    return read([&](std::string_view key) { return MemberText(*item, key); });
  });
}

absl::StatusOr<std::vector<std::string>> ReadMembers(std::string_view json,
                                                     std::span<const std::string_view> keys) {
  std::vector<std::string> values;
  const absl::Status read = ReadObject(json, [&](MemberOf member) {
    std::ranges::transform(keys, std::back_inserter(values), member);
    return absl::OkStatus();
  });
  if (!read.ok()) return read;
  return values;
}

absl::Status CheckMembers(std::string_view json, std::span<const std::string> keys) {
  if (Trim(json).empty()) return absl::OkStatus();
  return WithReader(json, [&](const auto& item) {
    return item.ok() ? CheckMemberNames(*item, keys) : item.status();
  });
}

absl::StatusOr<bool> ReadAlertmanagerWebhook(std::string_view json) {
  const auto members = ReadMembers(json, Names("status"));
  if (!members.ok()) return members.status();
  const std::string status = Lower(members->front());
  if (status == "firing" || status == "resolved") return status == "firing";
  return absl::InvalidArgumentError("status: expected firing or resolved");
}

}  // namespace heartwatch
