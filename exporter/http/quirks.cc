#include "exporter/http/quirks.h"

#include <civetweb.h>
#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch::quirks {
namespace {

static_assert(RequestHead::kMostHeaders == MG_MAX_HEADERS);

constexpr bool kReadsChunkExtensions = CIVETWEB_VERSION_MAJOR * 100 + CIVETWEB_VERSION_MINOR >= 116;

}  // namespace

// civetweb has left `request_uri` running on to the end of the headers, and has read none of them.
std::optional<RequestHead> SalvageRawUtf8(const mg_request_info& info) {
  if (info.request_uri == nullptr || info.http_version != nullptr) return std::nullopt;
  const std::vector<std::string_view> lines = Split(info.request_uri, '\n');
  const size_t end = lines.front().rfind(" HTTP/1.");
  if (end == std::string_view::npos || !lines.front().starts_with('/')) return std::nullopt;
  const std::string_view target = lines.front().substr(0, end);

  RequestHead head;
  head.method = info.request_method;
  head.path = target.substr(0, target.find('?'));
  head.query = target.substr(std::min(head.path.size() + 1, target.size()));
  head.peer = info.remote_addr;
  for (std::string_view line : std::span(lines).subspan(1)) {
    line = line.substr(0, line.find('\r'));
    if (const size_t colon = line.find(':'); colon != std::string_view::npos)
      head.headers.emplace_back(line.substr(0, colon), Trim(line.substr(colon + 1)));
  }
  const std::string_view length = head.Header("Content-Length");
  head.has_body = (!length.empty() && length != "0") || !head.Header("Transfer-Encoding").empty();
  head.missing_body =
      absl::InvalidArgumentError("the URL has bytes that are not ASCII: percent-encode them");
  return head;
}

void NoteDroppedHeaders(RequestHead& head) {
  if (head.headers.size() < RequestHead::kMostHeaders) return;
  head.missing_headers = absl::InvalidArgumentError(
      fmt::format("too many headers: only the first {} are read", RequestHead::kMostHeaders));
  if (head.method == "GET" || head.body_length >= 0 || head.has_body) return;
  head.has_body = true;
  head.missing_body = head.missing_headers;
}

absl::Status CheckRead(int count, size_t wanted, bool chunked) {
  if (count >= 0 && (chunked || static_cast<size_t>(count) == wanted)) return absl::OkStatus();
  return absl::DeadlineExceededError(
      chunked && !kReadsChunkExtensions
          ? "the body stopped before its end, or has a chunk with more than a size: chunk "
            "extensions cannot be read"
          : "the body stopped before its end");
}

bool IsDroppedProxyRequest(const mg_request_info& info) {
  return info.http_version != nullptr && info.request_uri != nullptr &&
         info.local_uri_raw == nullptr && std::string_view(info.request_uri).starts_with("http");
}

std::string CauseBehind(std::string_view complaint) {
  if (complaint == "Malformed message") {
    return "the headers have a tab or a control character, are over 32 KiB, or took over 5 s";
  }
  if (complaint == "Bad request") {
    return "not a request that can be read: look for a space in the URL, a header without a colon, "
           "or a bad Content-Length or Transfer-Encoding";
  }
  return OneLine(complaint);
}

std::string ListeningPorts(const std::string& address) { return Replace(address, "[::]:", "+"); }

}  // namespace heartwatch::quirks
