// A body that claims to be gzip, and one that is. Where the pieces are cut changes nothing.

#include "exporter/http/gzip.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

std::optional<std::string> Expanded(std::string_view packed, size_t at_a_time) {
  std::string text;
  const auto take = [&](std::string_view piece) {
    text += piece;
    return absl::OkStatus();
  };
  Gunzip gunzip;
  absl::Status status;
  for (size_t at = 0; at < packed.size() && status.ok(); at += at_a_time) {
    status = gunzip.Write(packed.substr(at, at_a_time), take);
  }
  status.Update(gunzip.Finish());
  if (status.ok()) return text;
  CheckError(status);
  return std::nullopt;
}

std::string Packed(std::string_view text) {
  std::string packed;
  const Sink sink = [&](std::string_view piece) {
    packed += piece;
    return true;
  };
  Gzip gzip(sink);
  gzip.Write(text);
  gzip.Finish();
  return packed;
}

}  // namespace

void Fuzz(std::string_view input) {
  AcceptsGzip(input);
  REQUIRE(Expanded(input, 3) == Expanded(input, input.size()));
  const std::string packed = Packed(input);
  REQUIRE(Expanded(packed, 3) == input);
  REQUIRE(Expanded(packed + packed, 7) == std::string(input).append(input));
  REQUIRE(!Expanded(std::string_view(packed).substr(0, packed.size() - 1), 5));
}

}  // namespace heartwatch
