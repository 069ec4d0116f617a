#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// All of a request but its body. Whoever makes one keeps its text alive.
struct RequestHead {
  static constexpr size_t kMostHeaders = 64;
  using HeaderList = absl::InlinedVector<std::pair<std::string_view, std::string_view>, 8>;

  std::string_view method;
  std::string_view path;  // As it was sent, like the query.
  std::string_view query;
  std::string_view peer;  // The address of the other end of the connection.
  HeaderList headers;
  int64_t body_length = -1;  // Negative if not given.
  bool has_body = false;

  absl::Status missing_headers;  // Why `headers` may not be all that were sent.
  absl::Status missing_body;     // Why a body, if one was sent, cannot be read.

  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view name) const;
};

// Where the bytes of a body come from.
class BodyReader {
 public:
  virtual ~BodyReader() = default;

  // Fills `into`, or as much of it as the body has left, within `patience`. Returns how much.
  virtual absl::StatusOr<size_t> Read(std::span<char> into, Duration patience) = 0;

  // Whether the client sends the body only once it is read.
  [[nodiscard]] virtual bool MustBeAsked() const = 0;
};

// A request as handlers see it, whatever server has taken it.
class Request {
 public:
  Request(RequestHead head, BodyReader& body);

  // These fail, and say why, if a part of what was sent is out of reach.
  [[nodiscard]] const absl::Status& CheckHeaders() const { return head_.missing_headers; }
  [[nodiscard]] const absl::Status& CheckBody() const { return head_.missing_body; }

  [[nodiscard]] std::string_view method() const { return head_.method; }

  // Split first and decoded afterwards, so an escaped slash stays inside its segment.
  [[nodiscard]] const std::vector<std::string>& path() const { return path_; }

  [[nodiscard]] std::string_view PeerAddress() const { return head_.peer; }

  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view name) const { return head_.Header(name); }
  [[nodiscard]] const RequestHead::HeaderList& headers() const { return head_.headers; }

  [[nodiscard]] std::optional<std::string> Query(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> QueryNames() const;
  [[nodiscard]] const auto& query() const { return query_; }
  [[nodiscard]] std::string_view raw_path() const { return head_.path; }
  [[nodiscard]] std::string_view raw_query() const { return head_.query; }

  // A body over `limit` is refused as OutOfRange. With `shorten`, which is given the body each time
  // that it has grown, the limit is on what that leaves of up to 256 MiB. Gzip is expanded, to 32
  // MiB at most, and snappy to `limit`.
  using Shortener = std::function<void(std::string&)>;
  absl::StatusOr<std::string> ReadBody(size_t limit, const Shortener& shorten = nullptr);

  // The whole body, which ReadBody then gives again.
  absl::StatusOr<std::string_view> ReadBodyAhead(size_t limit);

  // For a request that is refused: its body if that is short and on its way, and else nothing.
  std::string_view GlimpseBody();

  // The start of the body. ReadBody still gives it.
  static constexpr size_t kPeekedBytes = 64 << 10;
  absl::StatusOr<std::string_view> PeekBody();

  // Appends up to `most` bytes of what follows. ReadBody cannot be used afterwards.
  absl::Status ReadMore(std::string& body, size_t most);

  // Negative if not given.
  [[nodiscard]] int64_t body_length() const { return head_.body_length; }
  [[nodiscard]] bool HasUnreadBody() const { return body_unread_; }

 private:
  absl::StatusOr<std::string> ReadGzipBody(size_t limit, const Shortener& shorten);
  absl::StatusOr<std::string> ReadSnappyBody(size_t limit, const Shortener& shorten);

  // Appends the body to `to`, and refuses one of more than `most` bytes.
  absl::Status ReadPieces(std::string& to, size_t most,
                          absl::FunctionRef<absl::Status()> after_each);

  RequestHead head_;
  BodyReader& reader_;
  std::vector<std::string> path_;
  std::vector<std::pair<std::string, std::string>> query_;
  size_t received_ = 0;
  std::string peeked_;
  std::optional<std::string> read_ahead_;
  Duration patience_ = 10s;  // For each piece of the body.
  bool body_unread_;
};

}  // namespace heartwatch
