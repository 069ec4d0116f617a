#include "exporter/ingest/long_strings.h"

#include "exporter/ingest/packet.h"

namespace heartwatch {

// An escape takes up to six bytes for one.
static_assert(kSearchedEndBytes >= 6 * kMaxOutputBytes && 3 * kSearchedEndBytes < kMaxBodyBytes);

void StringShortener::operator()(std::string& json) {
  if (scanned_ == 0 && json.size() <= kMaxBodyBytes) return;
  const std::string fresh = json.substr(scanned_);
  json.resize(scanned_);
  for (const char byte : fresh) Append(byte, json);
  scanned_ = json.size();
}

void StringShortener::Append(char byte, std::string& json) {
  json += byte;
  if (escape_left_ > 0) {
    escape_left_ = byte == 'u' ? 4 : escape_left_ - 1;
  } else if (byte == '\\') {
    escape_left_ = 1;
  } else if (byte == '"') {
    in_string_ = !in_string_;
    piece_start_ = json.size();
    head_end_ = 0;
  }
  if (!in_string_ || escape_left_ > 0 || json.size() - piece_start_ < kSearchedEndBytes) return;
  if (head_end_ == 0) {
    head_end_ = json.size();
  } else if (piece_start_ > head_end_) {
    json.replace(head_end_, piece_start_ - head_end_, R"(\n\u0018\n)");  // kDroppedMiddle.
  }
  piece_start_ = json.size();
}

}  // namespace heartwatch
