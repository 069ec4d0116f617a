#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "evaluator/policy/heartbeat.h"
#include "exporter/ingest/free_text.h"

namespace heartwatch {

inline constexpr size_t kMaxBodyBytes = 1 << 20;

// A member of a JSON object as text, which is empty if there is none.
using MemberOf = absl::FunctionRef<std::string(std::string_view)>;

// Reads one JSON object, an array of them or JSON Lines, and gives `each` every item in turn: its
// heartbeat, or an error that names the field. Fails only if the body has no items to tell apart.
absl::Status ReadPackets(std::string_view body,
                         absl::FunctionRef<void(absl::StatusOr<Heartbeat>&&)> each,
                         SecretsOf secrets_of = NoSecrets);

// Reads exactly one JSON object.
absl::StatusOr<Heartbeat> ReadPacket(std::string_view json, SecretsOf secrets_of = NoSecrets);

// Whether Alertmanager's webhook says `firing`.
absl::StatusOr<bool> ReadAlertmanagerWebhook(std::string_view json);

// Refuses a body with any member but `keys`, and names it. An empty body has none.
absl::Status CheckMembers(std::string_view json, std::span<const std::string> keys);

// One JSON object, whose members `read` asks for by name, in any letter case.
absl::Status ReadObject(std::string_view json, absl::FunctionRef<absl::Status(MemberOf)> read);

// The members of one JSON object as text, by the names in `keys`, in any letter case.
absl::StatusOr<std::vector<std::string>> ReadMembers(std::string_view json,
                                                     std::span<const std::string_view> keys);

}  // namespace heartwatch
