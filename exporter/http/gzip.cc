#include "exporter/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kGzipOrZlibWindow = MAX_WBITS + 32;
constexpr int kMemoryLevel = 8;
constexpr size_t kBufferBytes = 64 << 10;

}  // namespace

bool AcceptsGzip(std::string_view accept_encoding) {
  return std::ranges::any_of(Split(accept_encoding, ','), [](std::string_view offer) {
    const size_t weight = offer.find('=');
    return SameWord(Trim(offer.substr(0, offer.find(';'))), "gzip") &&
           (weight == std::string_view::npos || ParseNumber(offer.substr(weight + 1)) > 0);
  });
}

Response CompressedFor(const Request& request, Response response) {
  if (!AcceptsGzip(request.Header("Accept-Encoding"))) return response;
  response.headers += "Content-Encoding: gzip\r\n";
  response.stream = [body = std::exchange(response.body, ""),
                     stream = response.stream](const Sink& sink) {
    Gzip compressor(sink);
    const Sink compress = [&](std::string_view text) { return compressor.Write(text); };
    stream ? stream(compress) : void(compress(body));
    compressor.Finish();
  };
  return response;
}

// On an exposition, higher levels take twice as long for the same size.
Gzip::Gzip(const Sink& sink)
    : sink_(sink), stream_(std::make_unique<z_stream>()), buffer_(kBufferBytes, '\0') {
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

bool Gzip::Write(std::string_view text) { return Deflate(text, Z_NO_FLUSH); }

void Gzip::Finish() { Deflate("", Z_FINISH); }

bool Gzip::Deflate(std::string_view text, int flush) {
  stream_->next_in = reinterpret_cast<const Bytef*>(text.data());
  stream_->avail_in = static_cast<uInt>(text.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(buffer_.data());
    stream_->avail_out = kBufferBytes;
    deflate(stream_.get(), flush);
    if (!sink_({buffer_.data(), kBufferBytes - stream_->avail_out})) return false;
  } while (stream_->avail_out == 0);
  return true;
}

Gunzip::Gunzip() : stream_(std::make_unique<z_stream>()), buffer_(kBufferBytes, '\0') {
  if (inflateInit2(stream_.get(), kGzipOrZlibWindow) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(stream_.get()); }

absl::Status Gunzip::Write(std::string_view bytes,
                           absl::FunctionRef<absl::Status(std::string_view)> take) {
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  absl::Status status;
  while (status.ok() && (stream_->avail_in > 0 || (!whole_ && stream_->avail_out == 0))) {
    if (whole_) inflateReset(stream_.get());  // Files that were joined follow one another.
    stream_->next_out = reinterpret_cast<Bytef*>(buffer_.data());
    stream_->avail_out = kBufferBytes;
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      return absl::InvalidArgumentError("the body is not the gzip that its Content-Encoding says");
    }
    whole_ = result == Z_STREAM_END;
    status = take({buffer_.data(), kBufferBytes - stream_->avail_out});
  }
  return status;
}

absl::Status Gunzip::Finish() const {
  return whole_ ? absl::OkStatus() : absl::InvalidArgumentError("the body's gzip is cut off");
}

}  // namespace heartwatch
