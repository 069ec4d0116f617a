#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace heartwatch {

// The moves: bytes that move the cursor within a line, or erase some of it. Clean text has none.
inline constexpr char kToStart = '\r';
inline constexpr char kBack = '\b';
inline constexpr char kEraseRest = '\v';
inline constexpr char kEraseLine = '\f';
inline constexpr std::string_view kMoves = "\r\b\v\f";

// As much of a terminal as a progress bar needs. A line that is finished never changes.
class Screen {
 public:
  // Takes clean text, which may also contain kMoves.
  void Write(std::string_view text);

  // The text that the cursor can no longer reach. The caller may change it.
  std::string& settled() { return settled_; }

  // Moves the current line to settled().
  void Flush();

 private:
  void Put(std::string_view character);

  std::string settled_;
  std::vector<std::array<char, 4>> row_;  // A character in each, padded with zeros.
  size_t column_ = 0;
};

}  // namespace heartwatch
