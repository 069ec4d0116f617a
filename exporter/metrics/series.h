#pragma once

#include <fmt/format.h>

#include <string_view>

namespace heartwatch {

// The lines of one family's series, in Prometheus' text format. prometheus-cpp's serializer puts
// each character through a stream, which would be most of the time of a large scrape.
class SeriesText {
 public:
  void Restart(std::string_view family) { family_ = family; }

  // A series is Begin, any number of Label, and End.
  SeriesText& Begin(std::string_view agent);
  SeriesText& Label(std::string_view name, std::string_view value);
  void End(double value);

  [[nodiscard]] std::string_view text() const { return {text_.data(), text_.size()}; }
  void Clear() { text_.clear(); }

 private:
  void AppendValue(std::string_view value);

  std::string_view family_;
  fmt::memory_buffer text_;
};

}  // namespace heartwatch
