#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "evaluator/base/json.h"

// JSON straight into text, for what is written a million times. Building a `Json` first takes
// several times as long.

namespace heartwatch {

inline void AppendQuoted(std::string& json, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, is_plain)) {
    json += Dump(text);
    return;
  }
  ((json += '"') += text) += '"';
}

// Starts a member of the object that `json` ends in. Its name needs no escapes.
inline void AppendName(std::string& json, std::string_view name) {
  const std::string_view opening = json.back() == '{' ? R"(")" : R"(,")";
  json.append(opening).append(name).append(R"(":)");
}

// As the API shows each type: a time in RFC 3339, and a duration in seconds.
template <class Value>
void AppendValue(std::string& json, const Value& value) {
  if constexpr (std::same_as<Value, bool>) {
    json += value ? "true" : "false";
  } else if constexpr (std::integral<Value>) {
    const fmt::format_int digits(value);
    json.append(digits.data(), digits.size());
  } else if constexpr (std::same_as<Value, Time>) {
    AppendQuoted(json, FormatTime(value));
  } else if constexpr (std::same_as<Value, Duration>) {
    fmt::format_to(std::back_inserter(json), "{}", Seconds(value));
    if (value % 1s == 0s) json += ".0";
  } else if constexpr (std::same_as<Value, Json>) {
    json += value.is_null() ? "null" : Dump(value);
  } else if constexpr (std::convertible_to<Value, std::string_view>) {
    AppendQuoted(json, value);
  } else if constexpr (requires { value.has_value(); }) {
    value ? AppendValue(json, *value) : void(json += "null");
  } else if constexpr (requires { value.begin()->first; }) {
    json += value.empty() ? "{}" : Dump(value);
  } else {
    json += '[';
    for (const auto& item : value) AppendValue(json.back() == '[' ? json : json += ',', item);
    json += ']';
  }
}

template <class Value>
void AppendMember(std::string& json, std::string_view name, const Value& value) {
  AppendName(json, name);
  AppendValue(json, value);
}

// For values that are null where they say nothing. The view lasts as long as `text`.
inline std::optional<std::string_view> UnlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}
inline std::optional<Time> UnlessNever(Time time) {
  return time == kNever ? std::nullopt : std::optional(time);
}

}  // namespace heartwatch
