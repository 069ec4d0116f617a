#include "exporter/metrics/series.h"

#include <fmt/compile.h>

namespace heartwatch {

using namespace std::string_view_literals;

void SeriesText::AppendValue(std::string_view value) {
  text_.append("=\""sv);
  for (const char byte : value) {
    if (byte == '\\' || byte == '"' || byte == '\n') text_.push_back('\\');
    text_.push_back(byte == '\n' ? 'n' : byte);
  }
  text_.push_back('"');
}

SeriesText& SeriesText::Begin(std::string_view agent) {
  text_.append(family_);
  text_.append("{agent"sv);
  AppendValue(agent);
  return *this;
}

SeriesText& SeriesText::Label(std::string_view name, std::string_view value) {
  text_.push_back(',');
  text_.append(name);
  AppendValue(value);
  return *this;
}

void SeriesText::End(double value) {
  fmt::format_to(fmt::appender(text_), FMT_COMPILE("}} {}\n"), value);
}

}  // namespace heartwatch
