#pragma once

#include <absl/status/status.h>

#include <string>

#include "evaluator/base/files.h"
#include "exporter/cli/run_fields.h"
#include "exporter/ingest/long_output.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

// A job's output, from either stream.
class OutputTail {
 public:
  explicit OutputTail(std::vector<std::string> secrets);

  void Append(std::string_view bytes);
  [[nodiscard]] SentOutput Sent() const;

 private:
  const std::vector<std::string> secrets_;
  mutable Mutex mutex_;
  std::string ends_ ABSL_GUARDED_BY(mutex_);
  OutputShortener shortener_ ABSL_GUARDED_BY(mutex_);
};

// Copies a job's output from a pipe to where it was meant to go, until the pipe ends or `job_ended`
// is readable. Fails if output was lost, unless that is because its reader has gone.
absl::Status Relay(Descriptor from, int to, int job_ended, OutputTail& tail);

}  // namespace heartwatch
