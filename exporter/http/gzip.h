#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>
#include <string_view>

#include "exporter/http/request.h"
#include "exporter/http/response.h"

struct z_stream_s;

namespace heartwatch {

bool AcceptsGzip(std::string_view accept_encoding);

// Makes it a stream of gzip, if the client takes that.
Response CompressedFor(const Request& request, Response response);

// Compresses a streamed body on its way to a sink.
class Gzip {
 public:
  explicit Gzip(const Sink& sink);
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip();

  bool Write(std::string_view text);
  void Finish();

 private:
  bool Deflate(std::string_view text, int flush);

  const Sink& sink_;
  std::unique_ptr<z_stream_s> stream_;
  std::string buffer_;
};

// Expands a body in gzip or zlib form, as it arrives.
class Gunzip {
 public:
  Gunzip();
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  // Gives `take` what `bytes` expand to, a piece at a time, and stops at its first error.
  absl::Status Write(std::string_view bytes,
                     absl::FunctionRef<absl::Status(std::string_view)> take);

  // Fails if the body was cut off.
  [[nodiscard]] absl::Status Finish() const;

 private:
  std::unique_ptr<z_stream_s> stream_;
  std::string buffer_;
  bool whole_ = true;
};

}  // namespace heartwatch
