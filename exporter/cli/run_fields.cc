#include "exporter/cli/run_fields.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "evaluator/base/json.h"
#include "exporter/ingest/free_text.h"
#include "exporter/ingest/values.h"

namespace heartwatch {

std::string SearchedOf(const std::string& output, Secrets secrets) {
  return MayLoseWords(output) ? Scrub(output, secrets) : "";
}

void SetOutput(Parameters& fields, SentOutput output) {
  fields["output"] = std::move(output.shown);
  if (!output.searched.empty()) fields["full_output"] = std::move(output.searched);
}

absl::Status SetValues(Parameters& fields, const std::vector<std::string>& texts) {
  Values values;
  absl::Status status;
  for (const std::string& text : texts) status.Update(AddValues(text, values));
  if (!values.empty()) fields["values"] = Dump(Json(values));
  return status;
}

ValuesFile::ValuesFile()
    : file_(memfd_create("values", MFD_CLOEXEC)),
      path_(fmt::format("/proc/{}/fd/{}", getpid(), file_.get())) {
  // Without /proc the values are lost, but the job must not fail for writing them.
  if (access(path_.c_str(), W_OK) != 0) path_ = "/dev/null";
  setenv("HEARTWATCH_VALUES", path_.c_str(), 1);
}

absl::StatusOr<std::string> ValuesFile::Read() const { return ReadFile(path_, kMaxValuesBytes); }

}  // namespace heartwatch
