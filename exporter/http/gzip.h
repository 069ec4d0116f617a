#pragma once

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

}  // namespace heartwatch
