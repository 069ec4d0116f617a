#include "exporter/http/request.h"

#include <fmt/core.h>
#include <strings.h>

#include <utility>

#include "evaluator/base/names.h"
#include "evaluator/base/url.h"
#include "exporter/http/gzip.h"
#include "exporter/http/snappy.h"

namespace heartwatch {
namespace {

constexpr size_t kReadBytes = 64 << 10;
constexpr size_t kMostShortened = 256 << 20;
constexpr size_t kMostExpanded = 32 << 20;
constexpr Duration kGlimpseTime = 2s;

absl::Status TooLarge(size_t most) {
  return absl::OutOfRangeError(fmt::format("the body is over the limit of {} MiB", most >> 20));
}

absl::Status Bound(std::string& body, size_t limit, const Request::Shortener& shorten) {
  if (shorten) shorten(body);
  return body.size() > limit ? TooLarge(limit) : absl::OkStatus();
}

}  // namespace

Request::Request(RequestHead head, BodyReader& body)
    : head_(std::move(head)), reader_(body), body_unread_(head_.has_body) {
  // A base URL with a slash at its end leaves two.
  const size_t start = std::min(head_.path.find_first_not_of('/'), head_.path.size());
  const std::vector<std::string_view> segments = Split(head_.path.substr(start), '/');
  path_.resize(segments.size());
  std::ranges::transform(segments, path_.begin(), PercentDecode);

  if (head_.query.empty()) return;
  for (const std::string_view parameter : Split(head_.query, '&')) {
    if (!parameter.empty()) query_.push_back(DecodeParameter(parameter));
  }
}

std::string_view RequestHead::Header(std::string_view name) const {
  for (const auto& [given, value] : headers) {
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

absl::StatusOr<std::string> Request::ReadBody(size_t limit, const Shortener& shorten) {
  if (read_ahead_) return *std::exchange(read_ahead_, std::nullopt);
  const std::string encoding = body_unread_ ? Lower(Trim(Header("Content-Encoding"))) : "";
  if (Contains(Names("gzip", "x-gzip", "deflate"), encoding)) return ReadGzipBody(limit, shorten);
  if (encoding == "snappy") return ReadSnappyBody(limit, shorten);
  if (Contains(Names("br", "zstd", "compress"), encoding)) {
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
  if (reader_.MustBeAsked() || std::cmp_greater(body_length(), kPeekedBytes)) return "";
  patience_ = kGlimpseTime;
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

absl::StatusOr<std::string> Request::ReadSnappyBody(size_t limit, const Shortener& shorten) {
  std::string packed;
  absl::Status read = ReadPieces(packed, limit, [] { return absl::OkStatus(); });
  if (!read.ok()) return read;
  absl::StatusOr<std::string> body = ExpandSnappy(packed, limit);
  if (!body.ok()) return body;
  read = body->size() > limit ? TooLarge(limit) : Bound(*body, limit, shorten);
  return read.ok() ? std::move(body) : read;
}

absl::Status Request::ReadPieces(std::string& to, size_t most,
                                 absl::FunctionRef<absl::Status()> after_each) {
  if (body_length() > static_cast<int64_t>(most)) return TooLarge(most);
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
  if (!CheckBody().ok()) return CheckBody();
  const int64_t length = body_length();
  const size_t before = body.size();
  const size_t wanted = length < 0 ? most : std::min(most, static_cast<size_t>(length) - received_);
  body.resize(before + wanted);
  const absl::StatusOr<size_t> count = reader_.Read(std::span(body).last(wanted), patience_);
  body.resize(before + count.value_or(0));
  if (!count.ok()) return count.status();
  received_ += *count;
  body_unread_ = *count > 0 && std::cmp_not_equal(received_, length);
  return absl::OkStatus();
}

}  // namespace heartwatch
