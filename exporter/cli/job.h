#pragma once

#include <sys/types.h>

#include <future>
#include <string>
#include <vector>

#include "evaluator/base/time.h"
#include "exporter/cli/relay.h"

namespace heartwatch {

// A child process that behaves as if it had been started directly: its input, output, signals and
// exit status pass through. The tail of its output is kept on the way.
class Job {
 public:
  // Starts it. No other thread may exist yet.
  Job(std::vector<std::string> command, std::vector<std::string> secrets);

  // Returns the exit code as a shell gives it. A job whose output could not be written, as on a
  // full disk, has failed, just as it would have by itself.
  int Wait();

  [[nodiscard]] SentOutput output() const { return tail_.Sent(); }

  // After Wait: sleeps, unless a signal comes. Returns whether none did.
  bool Pause(Duration wait);

  // Ends this process the way the job ended.
  [[noreturn]] void ExitAlike() const;

 private:
  void ForwardSignalsUntilExit();

  Descriptor signals_;
  Descriptor ended_;
  OutputTail tail_;
  std::vector<std::future<absl::Status>> relays_;
  pid_t pid_ = -1;
  int status_ = 0;
  bool told_to_stop_ = false;
  Duration waited_since_told_{};
};

}  // namespace heartwatch
