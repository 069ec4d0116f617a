#pragma once

#include <absl/status/status.h>

#include <string>

#include "evaluator/base/files.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

// The start and the end of a job's output, from either stream.
class OutputTail {
 public:
  void Append(std::string_view bytes);
  [[nodiscard]] std::string Text() const;

 private:
  mutable Mutex mutex_;
  std::string text_ ABSL_GUARDED_BY(mutex_);
};

// Copies a job's output from a pipe to where it was meant to go, until the pipe ends or `job_ended`
// is readable. Fails if output was lost, unless that is because its reader has gone.
absl::Status Relay(Descriptor from, int to, int job_ended, OutputTail& tail);

}  // namespace heartwatch
