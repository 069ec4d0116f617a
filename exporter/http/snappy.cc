#include "exporter/http/snappy.h"

#include <snappy.h>

#include <array>

// libsnappy expands the blocks, and knows nothing of the frames around them.

namespace heartwatch {
namespace {

constexpr std::string_view kStreamStart("\xff\x06\0\0sNaPpY", 10);
constexpr uint8_t kCompressedFrame = 0;
constexpr uint8_t kPlainFrame = 1;
constexpr uint8_t kFirstSkippableFrame = 0x80;
constexpr size_t kLargestBlock = 64 << 10;

uint32_t LittleEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (size_t i = bytes.size(); i-- > 0;) number = number << 8 | static_cast<uint8_t>(bytes[i]);
  return number;
}

// CRC-32C, masked as a frame has it.
uint32_t ChecksumOf(std::string_view block) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      uint32_t& crc = table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82F63B78);
    }
    return table;
  }();
  uint32_t crc = ~0U;
  for (const char byte : block)
    crc = kTable[(crc ^ static_cast<uint8_t>(byte)) & 0xFF] ^ (crc >> 8);
  return (~crc >> 15 | ~crc << 17) + 0xA282EAD8;
}

bool AppendFrame(uint8_t type, std::string_view frame, std::string& text) {
  if (type > kPlainFrame || frame.size() < 4) return false;
  const std::string_view data = frame.substr(4);
  std::string block(type == kPlainFrame ? data : "");
  size_t size = 0;
  if (type == kCompressedFrame &&
      (!snappy::GetUncompressedLength(data.data(), data.size(), &size) || size > kLargestBlock ||
       !snappy::Uncompress(data.data(), data.size(), &block))) {
    return false;
  }
  text += block;
  return ChecksumOf(block) == LittleEndian(frame.substr(0, 4));
}

}  // namespace

absl::StatusOr<std::string> ExpandSnappy(std::string_view frames, size_t limit) {
  std::string text;
  bool sound = frames.starts_with(kStreamStart);
  while (sound && !frames.empty() && text.size() <= limit) {
    const auto type = static_cast<uint8_t>(frames[0]);
    const size_t size = 4 + LittleEndian(frames.substr(1, 3));
    sound = size <= frames.size() &&
            (type >= kFirstSkippableFrame || AppendFrame(type, frames.substr(4, size - 4), text));
    if (sound) frames.remove_prefix(size);
  }
  if (sound) return text;
  return absl::InvalidArgumentError(
      "the body is not the framed snappy that its Content-Encoding says");
}

}  // namespace heartwatch
