#pragma once

#include <atomic>

#include "exporter/http/request.h"
#include "exporter/runtime/clocks.h"

struct mg_connection;

namespace heartwatch {

// The request that civetweb has taken on a connection, as a head and a body.
class Incoming final : public BodyReader {
 public:
  // While it waits for the body, it keeps `deadline` at the time to give up.
  Incoming(mg_connection* connection, std::atomic<AwakeTime>& deadline)
      : connection_(connection), deadline_(deadline) {}

  // Of a request that civetweb has read. Call it once, before the body is read.
  RequestHead ReadHead();

  // Of one that it could not read: only the path and the peer. None if not even those are known.
  [[nodiscard]] std::optional<RequestHead> BrokenHead() const;

  absl::StatusOr<size_t> Read(std::span<char> into, Duration patience) override;
  [[nodiscard]] bool MustBeAsked() const override { return awaits_continue_; }

  // Closing on a client that is still sending resets the connection, and it never sees the answer.
  void DiscardBody();

  // Whether the client takes chunks, and keeps its connection unless it says otherwise.
  [[nodiscard]] bool IsHttp11() const { return http11_; }

 private:
  mg_connection* connection_;
  std::atomic<AwakeTime>& deadline_;
  bool http11_ = false;
  bool chunked_ = false;
  bool awaits_continue_ = false;
  bool readable_ = false;
};

}  // namespace heartwatch
