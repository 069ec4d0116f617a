#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string body;
  std::string authorities{};  // PEM certificates to trust in place of the system's.
  Duration timeout = 15s;
  size_t max_answer_bytes = 64 << 10;
  bool follow_redirects = false;
  bool compressed = false;  // Accept gzip. The limit counts the expanded bytes.
  bool direct = false;      // Ignore any proxy that the environment names.

  // If set, it gets the body of a 200 in pieces as they come, and returns whether to go on. Its
  // first piece is empty, and comes with the headers.
  std::function<bool(std::string_view)> stream{};
};

struct HttpAnswer {
  int64_t status = 0;                          // 0 if none came.
  std::map<std::string, std::string> headers;  // Names in lower case.
  std::string body;
  std::string error;     // Why the answer is missing or cut short. It never quotes the URL.
  bool sent = false;     // Some of the request went out.
  bool refused = false;  // The host is there, and nothing listens on the port.

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  [[nodiscard]] std::string_view Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }
};

}  // namespace heartwatch
