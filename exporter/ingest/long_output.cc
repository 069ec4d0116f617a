#include "exporter/ingest/long_output.h"

#include "evaluator/base/text.h"

namespace heartwatch {

void OutputShortener::operator()(std::string& output) {
  if (output.size() <= 3 * ends_) return;
  shown_.Append(std::string_view(output).substr(seen_));
  KeepEnds(output, ends_);
  seen_ = output.size();
}

std::string OutputShortener::Clean(std::string_view output) const {
  Transcript whole = shown_;
  whole.Append(output.substr(seen_));
  return whole.Text();
}

}  // namespace heartwatch
