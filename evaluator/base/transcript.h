#pragma once

#include <string>
#include <string_view>

#include "evaluator/base/screen.h"
#include "evaluator/base/secrets.h"

namespace heartwatch {

// The first line of a text whose start was cut. The status page's script knows this text too.
inline constexpr std::string_view kCutMark = "[earlier output was cut]\n";

// Leaves at most `keep` bytes of the end of `text`, the mark included.
void CutStart(std::string& text, size_t keep);

// Whether the bytes may move the cursor. If not, Scrub does all that a Transcript would.
bool MayOverwrite(std::string_view bytes);

// The end of a program's output as a terminal would show it: clean, with what was overwritten gone,
// blanked of secrets, and only then cut. It takes a stream of any length, in pieces of any size, in
// linear time and bounded space.
class Transcript {
 public:
  // `secrets` must outlive it.
  Transcript(size_t keep, Secrets secrets);

  void Append(std::string_view bytes);

  // Says that some of the stream is missing here, so it may resume in the middle of a secret.
  void Restart();

  // `cut_off` says that the stream may have ended in the middle of a secret.
  [[nodiscard]] std::string Text(bool cut_off = false) const;

 private:
  bool SkipToEndOf(std::string_view bytes, size_t held);
  void Show(size_t held);
  void Decode(size_t held);
  void Trim();

  size_t keep_;
  Secrets secrets_;
  size_t longest_secret_ = 0;

  // A byte passes through these in turn.
  std::string raw_;
  std::string decoded_;  // Clean text, except for kMoves.
  Screen screen_;

  size_t doubtful_ = 0;  // How much text is still to be dropped after a restart.
  bool cut_ = false;
};

}  // namespace heartwatch
