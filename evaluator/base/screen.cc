#include "evaluator/base/screen.h"

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// A terminal wraps a longer line, and a carriage return then reaches only its last row.
constexpr size_t kColumns = 4096;

bool IsMoveOrNewline(char byte) { return byte >= kBack && byte <= kToStart && byte != '\t'; }

}  // namespace

void Screen::Write(std::string_view text) {
  // Most text has no move, and needs no row.
  const auto settle_plain_text = [&] {
    while (row_.empty()) {
      const auto end =
          static_cast<size_t>(std::ranges::find_if(text, IsMoveOrNewline) - text.begin());
      const std::string_view rest = text.substr(end);
      if (!rest.starts_with('\n') && !rest.starts_with("\r\n")) {
        const std::string_view rows = Head(text, end - end % kColumns);
        settled_ += rows;
        text.remove_prefix(rows.size());
        return;
      }
      settled_.append(text.substr(0, end)) += '\n';
      text = rest.substr(rest.find('\n') + 1);
    }
  };
  for (settle_plain_text(); !text.empty();) {
    const std::string_view character = TakeCharacter(text).second;
    switch (character[0]) {
      case '\n':
        Flush();
        settled_ += '\n';
        settle_plain_text();
        break;
      case kToStart:
        column_ = 0;
        break;
      case kBack:
        column_ -= std::min<size_t>(column_, 1);
        break;
      case kEraseLine:
        column_ = 0;
        [[fallthrough]];
      case kEraseRest:
        row_.resize(column_);
        break;
      default:
        Put(character);
        if (column_ < kColumns) break;
        Flush();
        settle_plain_text();
    }
  }
}

void Screen::Put(std::string_view character) {
  if (column_ == row_.size()) row_.emplace_back();
  std::array<char, 4>& cell = row_[column_++] = {};
  character.copy(cell.data(), cell.size());
}

void Screen::Flush() {
  for (const auto& cell : row_) {
    for (const char byte : cell) {
      if (byte != 0) settled_ += byte;
    }
  }
  row_.clear();
  column_ = 0;
}

}  // namespace heartwatch
