#include "exporter/http/request.h"

#include <civetweb.h>
#include <fmt/core.h>
#include <strings.h>

#include <utility>

#include "evaluator/base/names.h"
#include "evaluator/base/url.h"
#include "exporter/http/gzip.h"

namespace heartwatch {
namespace {

constexpr size_t kReadBytes = 64 << 10;
constexpr size_t kMostShortened = 256 << 20;
constexpr size_t kMostExpanded = 32 << 20;
constexpr size_t kMostDiscarded = 32 << 20;

constexpr Duration kDiscardTime = 2s;

// civetweb gives up at the first byte of a URL that is not ASCII. It leaves `request_uri` running
// on to the end of the headers, none of which it has read.
std::optional<std::string_view> RefusedTarget(const mg_request_info& info) {
  if (info.request_uri == nullptr || info.http_version != nullptr) return std::nullopt;
  const std::string_view rest = info.request_uri;
  const size_t end = rest.substr(0, rest.find('\n')).rfind(" HTTP/1.");
  if (end == std::string_view::npos || !rest.starts_with('/')) return std::nullopt;
  return rest.substr(0, end);
}

Request::HeaderList HeadersOf(const mg_request_info& info) {
  Request::HeaderList headers;
  for (const mg_header& header :
       std::span(info.http_headers, static_cast<size_t>(info.num_headers)))
    headers.emplace_back(header.name, header.value);
  return headers;
}

Request::HeaderList RefusedHeadersOf(const mg_request_info& info) {
  Request::HeaderList headers;
  const std::vector<std::string_view> lines = Split(info.request_uri, '\n');
  for (std::string_view line : std::span(lines).subspan(1)) {
    line = line.substr(0, line.find('\r'));
    if (const size_t colon = line.find(':'); colon != std::string_view::npos)
      headers.emplace_back(line.substr(0, colon), Trim(line.substr(colon + 1)));
  }
  return headers;
}

absl::Status TooLarge(size_t most) {
  return absl::OutOfRangeError(fmt::format("the body is over the limit of {} MiB", most >> 20));
}

absl::Status TooManyHeaders() {
  return absl::InvalidArgumentError(
      fmt::format("too many headers: only the first {} are read", MG_MAX_HEADERS));
}

absl::Status Bound(std::string& body, size_t limit, const Request::Shortener& shorten) {
  if (shorten) shorten(body);
  return body.size() > limit ? TooLarge(limit) : absl::OkStatus();
}

}  // namespace

bool Request::CanBeSalvaged(const mg_connection* connection) {
  const mg_request_info* info = mg_get_request_info(connection);
  return info != nullptr && RefusedTarget(*info);
}

Request::Request(mg_connection* connection, std::atomic<AwakeTime>& deadline)
    : connection_(connection), deadline_(deadline) {
  const mg_request_info& info = *mg_get_request_info(connection);
  method_ = info.request_method;
  length_ = info.content_length;
  has_lost_headers_ = info.num_headers == MG_MAX_HEADERS;

  std::string_view path;
  if (const std::optional<std::string_view> target = RefusedTarget(info)) {
    path = target->substr(0, target->find('?'));
    raw_query_ = target->substr(std::min(path.size() + 1, target->size()));
    salvaged_ = broken_ = true;
    headers_ = RefusedHeadersOf(info);
    const std::string_view length = Header("Content-Length");
    body_unread_ = (!length.empty() && length != "0") || !Header("Transfer-Encoding").empty();
  } else {
    path = info.local_uri_raw;
    if (info.query_string != nullptr) raw_query_ = info.query_string;
    headers_ = HeadersOf(info);
    body_unread_ = length_ > 0 || (length_ < 0 && !Header("Transfer-Encoding").empty());
  }
  SetPath(path);

  if (raw_query_.empty()) return;
  for (const std::string_view parameter : Split(raw_query_, '&')) {
    if (!parameter.empty()) query_.push_back(DecodeParameter(parameter));
  }
}

Request::Request(mg_connection* connection, std::atomic<AwakeTime>& deadline, std::string_view path)
    : connection_(connection), deadline_(deadline), broken_(true), salvaged_(true) {
  SetPath(path);
}

std::optional<Request> Request::Unreadable(mg_connection* connection,
                                           std::atomic<AwakeTime>& deadline) {
  const mg_request_info* info = mg_get_request_info(connection);
  if (info == nullptr || info->request_uri == nullptr) return std::nullopt;
  const std::string_view target = info->request_uri;
  return Request(connection, deadline, target.substr(0, target.find_first_of("? \r\n")));
}

void Request::SetPath(std::string_view path) {
  raw_path_ = path;
  // A base URL with a slash at its end leaves two.
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  const std::vector<std::string_view> segments = Split(path, '/');
  path_.resize(segments.size());
  std::ranges::transform(segments, path_.begin(), PercentDecode);
}

std::string_view Request::PeerAddress() const {
  return mg_get_request_info(connection_)->remote_addr;
}

bool Request::MayHaveLostBody() const {
  return has_lost_headers_ && method_ != "GET" && length_ < 0 && !body_unread_;
}

absl::Status Request::CheckWhole() const {
  if (MayHaveLostBody()) return TooManyHeaders();
  if (!salvaged_) return absl::OkStatus();
  return absl::InvalidArgumentError("the URL has bytes that are not ASCII: percent-encode them");
}

std::string_view Request::Header(std::string_view name) const {
  for (const auto& [given, value] : headers_) {
    if (given.size() == name.size() && strncasecmp(given.data(), name.data(), name.size()) == 0)
      return value;
  }
  return {};
}

std::optional<std::string> Request::Query(std::string_view name) const {
  const auto found = std::ranges::find(query_, name, &decltype(query_)::value_type::first);
  return found == query_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Request::QueryNames() const { return KeysOf(query_); }

bool Request::IsHttp10() const {
  return salvaged_ || std::string_view(mg_get_request_info(connection_)->http_version) == "1.0";
}

bool Request::AwaitsContinue() const {
  return !continued_ && !Header("Expect").empty() && !IsHttp10();
}

absl::StatusOr<std::string> Request::ReadBody(size_t limit, const Shortener& shorten) {
  if (read_ahead_) return *std::exchange(read_ahead_, std::nullopt);
  if (MayHaveLostBody()) return TooManyHeaders();
  const std::string encoding = body_unread_ ? Lower(Trim(Header("Content-Encoding"))) : "";
  if (Contains(Names("gzip", "x-gzip", "deflate"), encoding)) return ReadGzipBody(limit, shorten);
  if (Contains(Names("br", "zstd", "compress", "snappy"), encoding)) {
    return absl::InvalidArgumentError("Content-Encoding: send gzip, or no " + encoding);
  }
  std::string body;
  const absl::Status read = ReadPieces(body, shorten ? kMostShortened : limit,
                                       [&] { return Bound(body, limit, shorten); });
  if (!read.ok()) return read;
  return body;
}

absl::StatusOr<std::string_view> Request::ReadBodyAhead(size_t limit) {
  absl::StatusOr<std::string> body = ReadBody(limit);
  if (!body.ok()) return body.status();
  return read_ahead_.emplace(*std::move(body));
}

std::string_view Request::GlimpseBody() {
  if (AwaitsContinue() || std::cmp_greater(length_, kPeekedBytes)) return "";
  patience_ = kDiscardTime;
  return PeekBody().value_or("");
}

absl::StatusOr<std::string> Request::ReadGzipBody(size_t limit, const Shortener& shorten) {
  std::string packed;
  std::string body;
  size_t expanded = 0;
  Gunzip gunzip;
  const auto take = [&](std::string_view piece) {
    body += piece;
    expanded += piece.size();
    return expanded > kMostExpanded ? TooLarge(kMostExpanded) : Bound(body, limit, shorten);
  };
  absl::Status read = ReadPieces(packed, kMostExpanded,
                                 [&] { return gunzip.Write(std::exchange(packed, {}), take); });
  read.Update(gunzip.Finish());
  if (!read.ok()) return read;
  return body;
}

absl::Status Request::ReadPieces(std::string& to, size_t most,
                                 absl::FunctionRef<absl::Status()> after_each) {
  if (length_ > static_cast<int64_t>(most)) return TooLarge(most);
  absl::Status status = PeekBody().status();
  for (to = std::move(peeked_); status.ok(); status = ReadMore(to, kReadBytes)) {
    status = received_ > most ? TooLarge(most) : after_each();
    if (!status.ok() || !body_unread_) break;
  }
  return status;
}

absl::StatusOr<std::string_view> Request::PeekBody() {
  if (body_unread_ && received_ == 0) {
    if (absl::Status read = ReadMore(peeked_, kPeekedBytes); !read.ok()) return read;
  }
  return peeked_;
}

absl::Status Request::ReadMore(std::string& body, size_t most) {
  if (salvaged_) return CheckWhole();
  if (AwaitsContinue()) mg_printf(connection_, "HTTP/1.1 100 Continue\r\n\r\n");
  continued_ = true;

  const size_t before = body.size();
  const size_t wanted =
      length_ < 0 ? most : std::min(most, static_cast<size_t>(length_) - received_);
  body.resize(before + wanted);
  deadline_ = AwakeClock::now() + patience_;
  const int count = broken_ ? -1 : mg_read(connection_, body.data() + before, wanted);
  deadline_ = AwakeTime::max();
  // A body that stalls reads as one that has ended.
  broken_ = count < 0 || (length_ >= 0 && static_cast<size_t>(count) < wanted);
  body.resize(before + (broken_ ? 0 : static_cast<size_t>(count)));
  if (broken_) {
    return absl::DeadlineExceededError(
        length_ >= 0 ? "the body stopped before its end"
                     : "the body stopped before its end, or has a chunk with more than a size: "
                       "chunk extensions cannot be read");
  }
  received_ += static_cast<size_t>(count);
  body_unread_ = count > 0 && std::cmp_not_equal(received_, length_);
  return absl::OkStatus();
}

void Request::DiscardBody() {
  if (!body_unread_ || broken_ || AwaitsContinue()) return;
  std::string sink(kReadBytes, '\0');
  deadline_ = AwakeClock::now() + kDiscardTime;
  for (size_t total = 0; total < kMostDiscarded && AwakeClock::now() < deadline_.load();) {
    const int count = mg_read(connection_, sink.data(), sink.size());
    if (count < std::ssize(sink)) break;
    total += sink.size();
  }
  deadline_ = AwakeTime::max();
}

}  // namespace heartwatch
