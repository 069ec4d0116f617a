#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evaluator/base/time.h"
#include "exporter/runtime/clocks.h"

struct mg_connection;

namespace heartwatch {

class Request {
 public:
  // While it waits for the body, it keeps `deadline` at the time to give up.
  Request(mg_connection* connection, std::atomic<AwakeTime>& deadline);

  // Of one that civetweb could not read, so that only its path is known. None if not even that is.
  static std::optional<Request> Unreadable(mg_connection* connection,
                                           std::atomic<AwakeTime>& deadline);

  // Whether civetweb refused it only for raw UTF-8 in its URL. It then still has its URL and
  // headers, but CheckWhole fails, as its body is out of reach.
  static bool CanBeSalvaged(const mg_connection* connection);
  [[nodiscard]] absl::Status CheckWhole() const;

  [[nodiscard]] std::string_view method() const { return method_; }

  // Split first and decoded afterwards, so an escaped slash stays inside its segment.
  [[nodiscard]] const std::vector<std::string>& path() const { return path_; }

  // Of the other end of the connection.
  [[nodiscard]] std::string_view PeerAddress() const;

  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view name) const;

  using HeaderList = absl::InlinedVector<std::pair<std::string_view, std::string_view>, 8>;
  [[nodiscard]] const HeaderList& headers() const { return headers_; }

  [[nodiscard]] std::optional<std::string> Query(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> QueryNames() const;
  [[nodiscard]] const auto& query() const { return query_; }
  [[nodiscard]] std::string_view raw_path() const { return raw_path_; }
  [[nodiscard]] std::string_view raw_query() const { return raw_query_; }

  // A body over `limit` is refused as OutOfRange. With `shorten`, which is given the body each time
  // that it has grown, the limit is on what that leaves of up to 256 MiB. Gzip is expanded, to 32
  // MiB at most.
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
  [[nodiscard]] int64_t body_length() const { return length_; }
  [[nodiscard]] bool HasUnreadBody() const { return body_unread_; }

  // civetweb reads only so many, and says nothing of the rest.
  [[nodiscard]] bool HasLostHeaders() const { return has_lost_headers_; }

  // Closing on a client that is still sending resets the connection, and it never sees the answer.
  void DiscardBody();

  [[nodiscard]] bool IsHttp10() const;

 private:
  Request(mg_connection* connection, std::atomic<AwakeTime>& deadline, std::string_view path);

  void SetPath(std::string_view path);
  [[nodiscard]] bool MayHaveLostBody() const;
  [[nodiscard]] bool AwaitsContinue() const;
  absl::StatusOr<std::string> ReadGzipBody(size_t limit, const Shortener& shorten);

  // Appends the body to `to`, and refuses one of more than `most` bytes.
  absl::Status ReadPieces(std::string& to, size_t most,
                          absl::FunctionRef<absl::Status()> after_each);

  // The time allowed for each piece of a body. civetweb's own limit starts again with each byte.
  static constexpr Duration kReadTime = 10s;

  mg_connection* connection_;
  std::atomic<AwakeTime>& deadline_;
  std::string_view method_;
  std::string_view raw_path_;
  std::string_view raw_query_;
  std::vector<std::string> path_;
  std::vector<std::pair<std::string, std::string>> query_;
  HeaderList headers_;
  int64_t length_ = -1;
  size_t received_ = 0;
  std::string peeked_;
  std::optional<std::string> read_ahead_;
  Duration patience_ = kReadTime;
  bool body_unread_ = false;
  bool continued_ = false;
  bool broken_ = false;
  bool salvaged_ = false;
  bool has_lost_headers_ = false;
};

}  // namespace heartwatch
