#include "evaluator/base/transcript.h"

#include <utility>

#include "evaluator/base/terminal.h"
#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr size_t kBatchBytes = 1 << 20;

// Each stage holds back a secret's length plus this, as the rest of a secret may be yet to come.
constexpr size_t kHeldBytes = 4096;

constexpr size_t kLongestColourCode = 64;

// The move that a control sequence is, if any.
std::string_view MoveOf(std::string_view sequence) {
  if (!sequence.starts_with("\x1b[")) return "";
  sequence.remove_prefix(2);
  if (sequence == "K" || sequence == "0K") return {&kEraseRest, 1};
  if (sequence == "2K") return {&kEraseLine, 1};
  if (sequence == "G" || sequence == "0G" || sequence == "1G") return {&kToStart, 1};
  return "";
}

bool NeedsNoDecoding(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == kToStart || byte == kBack;
}

void MarkAsCut(std::string& text, size_t keep) {
  text = std::string(kCutMark).append(Tail(text, keep - kCutMark.size()));
}

}  // namespace

bool MayOverwrite(std::string_view bytes) {
  const auto any = [&](char first, auto holds) {
    for (size_t at = bytes.find(first); at != std::string_view::npos;
         at = bytes.find(first, at + 1)) {
      if (holds(bytes.substr(at))) return true;
    }
    return false;
  };
  const auto is_move = [](std::string_view rest) {
    return !MoveOf(rest.substr(0, 3)).empty() || !MoveOf(rest.substr(0, 4)).empty();
  };
  return bytes.find(kBack) != std::string_view::npos || any('\x1b', is_move) ||
         any(kToStart, [](std::string_view rest) { return !rest.starts_with("\r\n"); });
}

void CutStart(std::string& text, size_t keep) {
  if (text.size() > keep) MarkAsCut(text, keep);
}

Transcript::Transcript(size_t keep, Secrets secrets) : keep_(keep), secrets_(secrets) {
  for (const std::string& secret : secrets)
    longest_secret_ = std::max(longest_secret_, secret.size());
}

void Transcript::Append(std::string_view bytes) {
  const size_t held = longest_secret_ + kHeldBytes;
  if (SkipToEndOf(bytes, held)) return;
  raw_ += bytes;
  if (raw_.size() >= kBatchBytes + held && !SkipToEndOf(raw_, held)) Show(held);
}

void Transcript::Restart() {
  raw_.clear();
  decoded_.clear();
  screen_ = {};
  doubtful_ = longest_secret_ == 0 ? 0 : longest_secret_ + kLongestColourCode;
  cut_ = true;
}

std::string Transcript::Text(bool cut_off) const {
  Transcript rest = *this;
  if (cut_off) {
    rest.Decode(0);
    rest.decoded_ = RedactCutEnd(RedactAround(rest.decoded_, kMoves, secrets_), secrets_);
  }
  if (!rest.SkipToEndOf(rest.raw_, 0)) rest.Show(0);
  rest.screen_.Flush();
  std::string text = Redact(std::move(rest.screen_.settled()), secrets_);
  if (cut_off) text = RedactCutEnd(std::move(text), secrets_);
  rest.cut_ ? MarkAsCut(text, keep_) : CutStart(text, keep_);
  return text;
}

// A shortcut: if the last bytes alone fill what is kept, as in any plain log, skips all before
// them.
bool Transcript::SkipToEndOf(std::string_view bytes, size_t held) {
  const size_t recent = keep_ + keep_ / 2 + 2 * held;
  if (bytes.size() <= recent + keep_ / 2) return false;
  Transcript end(keep_, secrets_);
  end.Restart();
  end.raw_ = Tail(bytes, recent);
  end.Show(held);
  if (end.screen_.settled().size() < keep_) return false;
  *this = std::move(end);
  return true;
}

// Overwriting can leave an unrecognisable part of a secret, or put a whole one together. So secrets
// are redacted before each stage, and after the last.
void Transcript::Show(size_t held) {
  Decode(held);
  decoded_ = RedactAround(std::move(decoded_), kMoves, secrets_);
  std::string_view ready = Head(decoded_, decoded_.size() - std::min(decoded_.size(), held));
  const size_t taken = ready.size();
  while (doubtful_ > 0 && !ready.empty()) {
    const std::string_view character = TakeCharacter(ready).second;
    if (!Contains(kMoves, character[0])) doubtful_ -= std::min(doubtful_, character.size());
  }
  screen_.Write(ready);
  decoded_.erase(0, taken);
  Trim();
}

void Transcript::Decode(size_t held) {
  raw_ = Redact(std::move(raw_), secrets_);
  std::string_view rest = raw_;
  while (rest.size() > held) {
    const std::string_view ready = rest.substr(0, rest.size() - held);
    const auto plain =
        static_cast<size_t>(std::ranges::find_if_not(ready, NeedsNoDecoding) - ready.begin());
    if (plain > 0) {
      decoded_ += rest.substr(0, plain);
      rest.remove_prefix(plain);
    } else if (const size_t length = ControlSequenceLength(rest); length > 0) {
      decoded_ += MoveOf(rest.substr(0, length));
      rest.remove_prefix(length);
    } else {
      decoded_ += TakeCleanCharacter(rest);
    }
  }
  raw_.erase(0, raw_.size() - rest.size());
}

void Transcript::Trim() {
  std::string& settled = screen_.settled();
  if (settled.size() <= 2 * (keep_ + longest_secret_)) return;
  settled = std::string(Tail(Redact(std::move(settled), secrets_), keep_ + longest_secret_));
  cut_ = true;
}

}  // namespace heartwatch
