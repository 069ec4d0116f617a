#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>
#include <string_view>

#include "exporter/http/errors.h"

namespace heartwatch {

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kTextType = "text/plain; charset=utf-8";
inline constexpr std::string_view kHtmlType = "text/html; charset=utf-8";

// Takes the next piece of a body, and returns false once the client has gone.
using Sink = std::function<bool(std::string_view)>;

// Thrown by a stream that cannot go on, so that the client does not take a part for the whole.
struct BrokenOff {};

struct Response {
  Response(int status, std::string_view content_type, std::string body = "")
      : status(status), content_type(content_type), body(std::move(body)) {}

  int status;
  std::string_view content_type;
  std::string body;
  std::string headers;                      // Whole lines, and never with a user's text in them.
  std::function<void(const Sink&)> stream;  // In place of `body`.
  bool relayed = false;  // Another instance made it, so `headers` has all but those of the framing.
};

// `{"error": "...", "code": "..."}`, with the HTTP status that fits.
Response ErrorResponse(const absl::Status& error);

// A 503 with this header says that nothing was done, so another instance may be given the request.
inline constexpr std::string_view kUntakenHeader = "Heartwatch-Untaken: 1\r\n";
Response Untaken(const std::string& why);

}  // namespace heartwatch
