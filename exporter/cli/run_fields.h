#pragma once

#include "evaluator/base/files.h"
#include "evaluator/base/secrets.h"
#include "exporter/cli/subcommands.h"

// The fields of a report that `beat` and `run` fill alike.

namespace heartwatch {

// How much of either end of a job's output is sent to be searched. Even as binary, it then fits the
// 1 MiB that proxies allow by default.
inline constexpr size_t kSentEndBytes = 100'000;

struct SentOutput {
  std::string shown;
  std::string searched;  // Empty if `shown` has all its words.
};

std::string SearchedOf(const std::string& output, Secrets secrets);
void SetOutput(Parameters& fields, SentOutput output);

// Each of `texts` is as AddValues takes it, and a later value wins. Fails if one was left out.
absl::Status SetValues(Parameters& fields, const std::vector<std::string>& texts);

// A file for a job to write its values to, named by HEARTWATCH_VALUES. It is in memory, so it needs
// no writable directory, and nothing is left of it after a kill.
class ValuesFile {
 public:
  // Sets the variable. No other thread may exist yet.
  ValuesFile();

  [[nodiscard]] absl::StatusOr<std::string> Read() const;

 private:
  Descriptor file_;
  std::string path_;
};

}  // namespace heartwatch
