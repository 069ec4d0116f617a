#pragma once

#include <string>

#include "evaluator/base/transcript.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

// Keeps an output bounded as it arrives. Its middle goes, but is first shown to a transcript:
// behind a long progress bar, the last lines on the screen may be from anywhere in it.
class OutputShortener {
 public:
  // `ends` is how much stays at either end, to be searched for words.
  OutputShortener(size_t ends, Secrets secrets) : ends_(ends), shown_(kMaxOutputBytes, secrets) {}

  // Call it whenever `output` has grown.
  void operator()(std::string& output);

  [[nodiscard]] bool shortened() const { return seen_ > 0; }

  // What CleanOutput would have made of the whole.
  [[nodiscard]] std::string Clean(std::string_view output) const;

 private:
  size_t ends_;
  size_t seen_ = 0;
  Transcript shown_;
};

}  // namespace heartwatch
