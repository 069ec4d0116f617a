#pragma once

#include <absl/status/statusor.h>
#include <simdjson.h>

#include <span>
#include <string>
#include <string_view>

#include "evaluator/policy/heartbeat.h"
#include "exporter/ingest/free_text.h"

namespace heartwatch {

// Parses JSON as people save it: with a byte-order mark, or with stray bytes in its text. A number
// in a packet's field of text, such as `version`, keeps its digits.
class JsonReader {
 public:
  JsonReader();

  // The element lasts until the next call.
  absl::StatusOr<simdjson::dom::element> Parse(std::string_view json);

 private:
  simdjson::dom::parser parser_;
};

// Refuses an object with any member but `keys`, and names it. Null has none.
absl::Status CheckMemberNames(simdjson::dom::element item, std::span<const std::string> keys);

// A member as trimmed text, whatever the letter case of its name. Empty if there is none.
std::string MemberText(simdjson::dom::object object, std::string_view name);

absl::StatusOr<Heartbeat> ToHeartbeat(simdjson::dom::element item,
                                      SecretsOf secrets_of = NoSecrets);

}  // namespace heartwatch
