#include "evaluator/store/records.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "evaluator/base/json_writer.h"
#include "evaluator/store/database.h"
#include "evaluator/store/fields.h"

namespace heartwatch {
namespace {

using Element = simdjson::dom::element;

template <class Value>
concept Numeric = std::is_arithmetic_v<Value>;

template <class Value>
bool IsEmpty(const Value& value) {
  if constexpr (OptionalField<Value> || SparseField<Value>) {
    return !value;
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else if constexpr (std::equality_comparable<Value> && !std::is_enum_v<Value>) {
    return value == Value{};
  } else {
    return false;
  }
}

template <class Value>
void Append(const Value& value, std::string& json) {
  if constexpr (std::integral<Value> || std::same_as<Value, std::string> || MapField<Value>) {
    AppendValue(json, value);
  } else if constexpr (Numeric<Value>) {
    json += fmt::to_string(value);
  } else if constexpr (std::is_enum_v<Value>) {
    AppendQuoted(json, Name(value));
  } else if constexpr (std::same_as<Value, Time>) {
    Append(UnixMillis(value), json);
  } else if constexpr (std::same_as<Value, Duration>) {
    Append(value.count(), json);
  } else if constexpr (std::same_as<Value, absl::TimeZone>) {
    Append(value.name(), json);
  } else if constexpr (std::same_as<Value, Reasons>) {
    Append(value.List(), json);
  } else if constexpr (std::same_as<Value, learning::RunTimes>) {
    Append(ToNumbers(value), json);
  } else if constexpr (OptionalField<Value> || SharedField<Value> || SparseField<Value>) {
    Append(*value, json);
  } else if constexpr (ListField<Value>) {
    json += '[';
    for (const auto& item : value) {
      if (json.back() != '[') json += ',';
      Append(item, json);
    }
    json += ']';
  } else {
    const auto add = [&](std::string_view name, const auto& field) {
      if (IsEmpty(field)) return;
      AppendName(json, name);
      Append(field, json);
    };
    json += '{';
    ForEachField(value, add);
    if constexpr (HasParts<Value>) {
      ForEachPart(value, [&](const auto& part) {
        if (part) ForEachField(*part, add);
      });
    }
    json += '}';
  }
}

template <class Value>
void FromJson(Element json, Value& value);

// Returns whether there was any.
template <class Record>
bool ReadFields(Element json, Record& record) {
  bool any = false;
  for (const auto member : simdjson::dom::object(json)) {
    ForEachField(record, [&](std::string_view name, auto& field) {
      if (name != member.key) return;
      FromJson(member.value, field);
      any = true;
    });
  }
  return any;
}

template <class Value>
void FromJson(Element json, Value& value) {
  if constexpr (Numeric<Value>) {
    value = json.get<Value>();
  } else if constexpr (std::same_as<Value, std::string>) {
    value = std::string_view(json);
  } else if constexpr (std::is_enum_v<Value>) {
    value = ParseName<Value>(std::string_view(json)).value();
  } else if constexpr (std::same_as<Value, Time> || std::same_as<Value, Duration>) {
    value = Value(Duration(int64_t(json)));
  } else if constexpr (std::same_as<Value, absl::TimeZone>) {
    value = LoadZone(std::string(std::string_view(json))).value_or(absl::UTCTimeZone());
  } else if constexpr (MapField<Value>) {
    for (const auto member : simdjson::dom::object(json)) {
      FromJson(member.value, value[std::string(member.key)]);
    }
  } else if constexpr (std::same_as<Value, Reasons>) {
    for (const Element item : json)
      value.Set(ParseName<Reason>(std::string_view(item)).value(), true);
  } else if constexpr (std::same_as<Value, learning::RunTimes>) {
    std::vector<int64_t> numbers;
    FromJson(json, numbers);
    value = learning::FromNumbers(numbers);
  } else if constexpr (SharedField<Value>) {
    auto read = std::make_shared<std::remove_const_t<typename Value::element_type>>();
    FromJson(json, *read);
    value = std::move(read);
  } else if constexpr (OptionalField<Value>) {
    FromJson(json, value.emplace());
  } else if constexpr (SparseField<Value>) {
    FromJson(json, value.Edit());
  } else if constexpr (ListField<Value>) {
    for (const Element item : json) FromJson(item, value.emplace_back());
  } else {
    ReadFields(json, value);
    if constexpr (HasParts<Value>) {
      ForEachPart(value, [&]<class Part>(Sparse<Part>& part) {
        if (Part read; ReadFields(json, read)) part = Sparse(std::move(read));
      });
    }
  }
}

}  // namespace

template <class Record>
std::string Encode(const Record& record) {
  std::string json;
  json.reserve(512);
  Append(record, json);
  return json;
}

template <class Record>
Record Decode(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  Record record{};
  try {
    FromJson(parser.parse(json.data(), json.size()), record);
  } catch (const std::exception& error) {
    throw Unusable(std::string("damaged: a record cannot be read: ") + error.what());
  }
  return record;
}

template std::string Encode(const Agent&);
template std::string Encode(const EndedRun&);
template std::string Encode(const SidePing&);
template std::string Encode(const Escalation&);
template std::string Encode(const Incident&);
template std::string Encode(const Notification&);
template std::string Encode(const Silence&);
template std::string Encode(const Bookmark&);
template std::string Encode(const Spans&);
template std::string Encode(const GroupRecord&);
template std::string Encode(const std::vector<FeedCopy>&);
template std::string Encode(const Covers&);

template Agent Decode(std::string_view);
template EndedRun Decode(std::string_view);
template SidePing Decode(std::string_view);
template Incident Decode(std::string_view);
template Notification Decode(std::string_view);
template Silence Decode(std::string_view);
template Bookmark Decode(std::string_view);
template Spans Decode(std::string_view);
template GroupRecord Decode(std::string_view);
template std::vector<FeedCopy> Decode(std::string_view);
template Covers Decode(std::string_view);

}  // namespace heartwatch
