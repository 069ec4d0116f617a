#include "evaluator/base/terminal.h"

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::string_view kStringOpeners = "]PX^_";  // OSC, DCS, SOS, PM and APC.

// A control function, by the letter that follows ESC in its 7-bit form.
struct Control {
  char letter = 0;
  size_t length = 0;
};

// ESC and a letter, or the same function as one C1 code: in UTF-8, or as a bare byte.
Control ControlAt(std::string_view bytes) {
  if (bytes.size() > 1 && bytes[0] == kEscape) return {bytes[1], 2};
  const size_t at = bytes.size() > 1 && bytes[0] == '\xc2' ? 1 : 0;
  const auto code = static_cast<unsigned char>(bytes[at]);
  return code >= 0x80 && code <= 0x9f ? Control{static_cast<char>(code - 0x40), at + 1} : Control{};
}

// Bytes from space to `highest`, and then the final one, unless that is missing.
size_t EndOfParameters(std::string_view bytes, size_t at, char highest) {
  while (at < bytes.size() && bytes[at] >= ' ' && bytes[at] <= highest) ++at;
  return at < bytes.size() && bytes[at] > highest && bytes[at] <= '~' ? at + 1 : at;
}

// A control string with no terminator ends with its line, or it would swallow the rest of a log.
size_t EndOfString(std::string_view bytes, Control opener) {
  std::string_view rest = bytes.substr(opener.length);
  for (; !rest.empty(); TakeCharacter(rest)) {
    const size_t at = bytes.size() - rest.size();
    const Control control = ControlAt(rest);
    if (control.letter == '\\') return at + control.length;
    if (rest[0] == '\a' && opener.letter == ']') return at + 1;
    if (control.length > 0 || rest[0] == '\x18' || rest[0] == '\x1a') break;  // Cancelled.
  }
  if (opener.length == 1) return 0;  // More likely a letter of some other encoding.
  const std::string_view scanned = bytes.substr(0, bytes.size() - rest.size());
  return std::min(scanned.find('\n'), scanned.size());
}

}  // namespace

size_t ControlSequenceLength(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const Control control = ControlAt(bytes);
  if (control.length == 0) return 0;
  if (control.letter == '[') return EndOfParameters(bytes, control.length, '?');
  if (Contains(kStringOpeners, control.letter)) return EndOfString(bytes, control);
  return bytes[0] == kEscape ? EndOfParameters(bytes, 1, '/') : 0;
}

}  // namespace heartwatch
