#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

namespace heartwatch {

// What a JSON pointer such as "/alert/reason" leads to: a string as it is, and any other value as
// JSON. Empty for null, or if there is nothing there.
std::string TextOf(simdjson::dom::element value, std::string_view pointer);

// The same for an answer from outside, which may not be JSON at all.
std::string TextIn(const std::string& json, std::string_view pointer);

}  // namespace heartwatch
