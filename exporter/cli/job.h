#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "evaluator/base/files.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// A child process that behaves as if it had been started directly: its input, output, signals and
// exit status pass through. The tail of its output is kept on the way.
class Job {
 public:
  // Starts it. No other thread may exist yet.
  explicit Job(std::vector<std::string> command);

  // Returns the exit code as a shell gives it.
  int Wait();

  [[nodiscard]] const std::string& output() const { return tail_; }

  // After Wait: sleeps, unless a signal comes. Returns whether none did.
  bool Pause(Duration wait);

  // Ends this process the way the job ended.
  [[noreturn]] void ExitAlike() const;

 private:
  struct Stream {
    Descriptor from;
    int to;
  };

  Descriptor Capture(int to);
  void Relay(Stream& stream);
  void Drain(Stream& stream);
  bool HandleSignal();

  Descriptor signals_;
  std::vector<Stream> streams_;
  pid_t pid_ = -1;
  int status_ = 0;
  bool told_to_stop_ = false;
  int pauses_since_told_ = 0;
  std::string tail_;
};

}  // namespace heartwatch
