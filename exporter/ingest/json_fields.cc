#include "exporter/ingest/json_fields.h"

#include <fmt/core.h>

#include <cmath>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "exporter/ingest/exit_status.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet_status.h"
#include "exporter/ingest/refused_agent.h"
#include "exporter/ingest/unknown_name.h"
#include "exporter/ingest/values.h"

namespace heartwatch {
namespace {

using Element = simdjson::dom::element;

constexpr size_t kMaxDepth = 32;
constexpr size_t kLongestKeptId = 64;
constexpr double kLargestCount = 1e15;

absl::Status Expected(std::string_view what) {
  return absl::InvalidArgumentError(fmt::format("expected {}", what));
}

// Boot and run ids are only ever compared, so a long one is kept as its digest.
absl::Status ReadOpaqueId(std::string_view text, std::string& to) {
  text = Trim(text);
  to = text.size() > kLongestKeptId ? Hex(Sha256(text)) : std::string(text);
  return absl::OkStatus();
}

absl::Status ReadCount(std::string_view text, std::optional<int64_t>& to) {
  const std::optional<double> number = ParseNumber(text);
  if (!number || *number != std::floor(*number) || *number < 0 || *number > kLargestCount) {
    return Expected("a whole number, 0 or more");
  }
  to = static_cast<int64_t>(*number);
  return absl::OkStatus();
}

absl::Status ReadTime(std::string_view text, std::optional<Timestamp>& to) {
  to = ParseTimestamp(text);
  if (!to) return Expected("RFC 3339, such as 2027-01-05T10:00:00Z, or Unix seconds");
  if (to->time <= Time()) to.reset();  // Zero is how many languages spell "never".
  return absl::OkStatus();
}

absl::Status ReadType(std::string_view text, Heartbeat& beat) {
  text = Trim(text);
  const auto type = ParseName<BeatType>(SameWord(text, "AGENT_STARTED") ? "started" : text);
  if (!type) return absl::InvalidArgumentError(ExpectedNames<BeatType>());
  beat.type = *type;
  return absl::OkStatus();
}

// For the fields that ApplyStatus reads together.
absl::Status ReadLater(std::string_view /*text*/, Heartbeat& /*beat*/) { return absl::OkStatus(); }

struct Field {
  std::string_view name;
  absl::Status (*read)(std::string_view text, Heartbeat& beat);
};

constexpr std::array<Field, 19> kFields{{
    {"agent_id",
     [](std::string_view text, Heartbeat& beat) {
       absl::StatusOr<std::string> id = ParseAgentId(text);
       if (id.ok()) beat.agent_id.swap(*id);
       return id.status();
     }},
    {"status", ReadLater},
    {"version",
     [](auto text, auto& beat) {
       beat.version = Trim(text);
       return absl::OkStatus();
     }},
    {"consecutive_failures",
     [](auto text, auto& beat) { return ReadCount(text, beat.consecutive_failures); }},
    {"last_success",
     [](auto text, auto& beat) {
       std::optional<Timestamp> success;
       absl::Status status = ReadTime(text, success);
       if (success) beat.last_success = success->time;
       return status;
     }},
    {"timestamp", [](auto text, auto& beat) { return ReadTime(text, beat.timestamp); }},
    {"type", ReadType},
    {"message",
     [](auto text, auto& beat) {
       beat.message = text;
       return absl::OkStatus();
     }},
    {"instance",
     [](auto text, auto& beat) {
       std::string instance = Composed(OneLine(text));
       if (instance.size() > kMaxInstanceBytes) return Expected("at most 253 bytes");
       beat.instance = std::move(instance);
       return absl::OkStatus();
     }},
    {"boot_id", [](auto text, auto& beat) { return ReadOpaqueId(text, beat.boot_id); }},
    {"run_id", [](auto text, auto& beat) { return ReadOpaqueId(text, beat.run_id); }},
    {"exit_code",
     [](auto text, auto& beat) {
       beat.exit_code = ParseExitStatus(text);
       return beat.exit_code ? absl::OkStatus() : Expected("a whole number, or a signal's name");
     }},
    {"values", [](auto text, auto& beat) { return AddValues(text, beat.values); }},
    {"declare",
     [](auto text, auto& beat) {
       beat.declare = text;
       return absl::OkStatus();
     }},
    {"full_output",
     [](auto text, auto& beat) {
       beat.full_output = text;
       return absl::OkStatus();
     }},
    {"output",
     [](auto text, auto& beat) {
       beat.output = text;
       return absl::OkStatus();
     }},
    {"busy",
     [](auto text, auto& beat) {
       const std::optional<bool> busy = ParseBool(text);
       beat.busy = busy.value_or(false);
       return busy ? absl::OkStatus() : Expected("true or false");
     }},
    {"snooze",
     [](auto text, auto& beat) {
       const absl::StatusOr<Duration> snooze = ParseDuration(text);
       if (!snooze.ok()) return snooze.status();
       if (*snooze > kMaxSnooze) return Expected("at most 7d");
       beat.snooze = *snooze;
       return absl::OkStatus();
     }},
    {"state", ReadLater},
}};

// A packet's members, by their places in kFields.
using Given = std::array<std::optional<Element>, kFields.size()>;

consteval size_t PlaceOf(std::string_view name) {
  return static_cast<size_t>(std::ranges::find(kFields, name, &Field::name) - kFields.begin());
}

// A string as it is, and any other value as JSON, so that `7` and `"7"` read the same.
std::string_view AsText(Element value, std::string& scratch) {
  if (value.is_string()) return value.get_string().value_unsafe();
  scratch =
      value.is_int64() ? std::to_string(value.get_int64().value_unsafe()) : simdjson::minify(value);
  return scratch;
}

const Field* FindField(std::string_view key) {
  const Field* exact = std::ranges::find(kFields, key, &Field::name);
  if (exact != kFields.end()) return exact;
  return std::ranges::find_if(kFields,
                              [&](const Field& field) { return SameWord(key, field.name); });
}

absl::Status ReadStatus(const Given& given, Heartbeat& beat) {
  // What is not text is no word that heartwatch knows.
  const auto word = [&](size_t place) -> std::string_view {
    const std::optional<Element>& value = given[place];
    if (!value) return "";
    return value->is_string() ? value->get_string().value_unsafe() : "?";
  };
  return ApplyStatus(
      {word(PlaceOf("status")), word(PlaceOf("state")), !word(PlaceOf("type")).empty()}, beat);
}

bool HasFraction(Element value) {
  if (value.is_array()) {
    for (const Element item : value) {
      if (HasFraction(item)) return true;
    }
  } else if (value.is_object()) {
    for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
      if (HasFraction(member.value)) return true;
    }
  }
  return value.is_double();
}

// simdjson keeps no digits, so `1.10` would read as `1.1`. Fractions are common in other fields,
// and those must not cost a second parse.
bool HasFractionAsText(Element packet) {
  constexpr auto kTexts = Names("version", "agent_id", "message", "instance", "boot_id", "run_id",
                                "output", "full_output", "declare");
  if (!packet.is_object()) return false;
  for (const simdjson::dom::key_value_pair member : simdjson::dom::object(packet)) {
    if (member.value.is_string() || member.value.is_int64()) continue;
    const auto is_key = [&](std::string_view name) { return SameWord(member.key, name); };
    if (HasFraction(member.value) && std::ranges::any_of(kTexts, is_key)) return true;
  }
  return false;
}

bool LosesDigits(Element document) {
  if (!document.is_array()) return HasFractionAsText(document);
  for (const Element packet : document) {
    if (HasFractionAsText(packet)) return true;
  }
  return false;
}

}  // namespace

JsonReader::JsonReader() {
  // simdjson counts the document itself as a level.
  if (parser_.allocate(0, kMaxDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

absl::StatusOr<Element> JsonReader::Parse(std::string_view json) {
  json = WithoutByteOrderMark(json);
  if (json.empty()) return absl::InvalidArgumentError("empty: expected a JSON object");
  Element element;
  simdjson::error_code error = parser_.parse(json.data(), json.size()).get(element);
  // By exclusion, as the code for a number that is too big differs between versions of simdjson.
  const bool misshapen = error == simdjson::DEPTH_ERROR || error == simdjson::TAPE_ERROR;
  if (error == simdjson::SUCCESS ? LosesDigits(element) : !misshapen || MentionsNonNumber(json)) {
    error = parser_.parse(Mend(json)).get(element);
  }
  if (error == simdjson::SUCCESS) return element;
  if (error == simdjson::DEPTH_ERROR) {
    return absl::InvalidArgumentError("JSON nested deeper than the limit of 32");
  }
  if (json.starts_with("\x1f\x8b")) {
    return absl::InvalidArgumentError("not valid JSON: it is gzip; send Content-Encoding: gzip");
  }
  if (json.find('=') < json.find_first_of("{[\" \n") || json.starts_with("--")) {
    return absl::InvalidArgumentError(
        R"(not valid JSON: it is a form; send an object such as {"agent_id": "etl"})");
  }
  if (json.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("not valid JSON: it has NUL bytes; send UTF-8, not UTF-16");
  }
  if (json.find("}{") != std::string_view::npos) {
    return absl::InvalidArgumentError(
        "not valid JSON: put each object on a line of its own (curl -d removes line ends; "
        "--data-binary keeps them)");
  }
  return absl::InvalidArgumentError(
      fmt::format("not valid JSON: {}", simdjson::error_message(error)));
}

absl::Status CheckMemberNames(Element item, std::span<const std::string> keys) {
  if (item.is_null()) return absl::OkStatus();
  if (!item.is_object()) return absl::InvalidArgumentError("expected a JSON object");
  for (const simdjson::dom::key_value_pair member : simdjson::dom::object(item)) {
    const auto is_key = [&](const std::string& key) { return SameWord(member.key, key); };
    if (std::ranges::none_of(keys, is_key)) return UnknownName("field", member.key, keys);
  }
  return absl::OkStatus();
}

std::string MemberText(simdjson::dom::object object, std::string_view name) {
  std::string scratch;
  for (const simdjson::dom::key_value_pair member : object) {
    if (!SameWord(member.key, name) || member.value.is_null()) continue;
    return std::string(Trim(AsText(member.value, scratch)));
  }
  return "";
}

absl::StatusOr<Heartbeat> ToHeartbeat(Element item, SecretsOf secrets_of) {
  simdjson::dom::object object;
  if (item.get(object) != simdjson::SUCCESS) return Expected("a JSON object with an agent_id");
  absl::StatusOr<Heartbeat> beat(absl::in_place);
  Given given;
  std::string scratch;
  absl::Status bad_field;
  absl::Status bad_value;
  for (const simdjson::dom::key_value_pair member : object) {
    const Field* field = FindField(member.key);
    if (field == kFields.end() || member.value.is_null()) continue;
    const auto refuse = [&](std::string_view cause) {
      return absl::InvalidArgumentError(fmt::format("{}: {}", field->name, cause));
    };
    const bool is_id = field == kFields.begin();
    if (is_id && !member.value.is_string() && !member.value.is_number())
      return refuse("expected text");
    const std::optional<Element> earlier =
        std::exchange(given[static_cast<size_t>(field - kFields.begin())], member.value);
    if (earlier && simdjson::minify(*earlier) != simdjson::minify(member.value)) {
      return RefusedFor(beat->agent_id, refuse("given twice, with different values"));
    }
    const std::string_view text = AsText(member.value, scratch);
    if (text.empty() && !is_id) continue;  // As an unset shell variable leaves it.
    if (const absl::Status read = field->read(text, *beat); !read.ok()) {
      if (is_id) return refuse(Cause(read));
      (field->name == "values" ? bad_value : bad_field).Update(refuse(Cause(read)));
    }
  }
  bad_field.Update(ReadStatus(given, *beat));
  if (!bad_field.ok() && !beat->SaysFailure()) return RefusedFor(beat->agent_id, bad_field);
  if (beat->agent_id.empty()) return absl::InvalidArgumentError("agent_id: required");
  CleanFreeText(*beat, secrets_of);
  if (beat->type == BeatType::kRunFinished) bad_field.Update(bad_value);
  if (!bad_field.ok()) NoteLeftOut(*beat, bad_field, secrets_of(beat->agent_id));
  return beat;
}

}  // namespace heartwatch
