#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>
#include <string_view>

namespace heartwatch {

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kTextType = "text/plain; charset=utf-8";
inline constexpr std::string_view kHtmlType = "text/html; charset=utf-8";

// Takes the next piece of a body, and returns false once the client has gone.
using Sink = std::function<bool(std::string_view)>;

struct Response {
  Response(int status, std::string_view content_type, std::string body = "")
      : status(status), content_type(content_type), body(std::move(body)) {}

  int status;
  std::string_view content_type;
  std::string body;
  std::string headers;                      // Whole lines, and never with a user's text in them.
  std::function<void(const Sink&)> stream;  // In place of `body`.
};

int HttpStatusOf(const absl::Status& error);

// `{"error": "..."}`, with the HTTP status that fits.
Response ErrorResponse(const absl::Status& error);

}  // namespace heartwatch
