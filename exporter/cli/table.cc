#include "exporter/cli/table.h"

#include <fmt/format.h>

#include "evaluator/base/text.h"

namespace heartwatch {

void PrintTable(const std::vector<Row>& rows) {
  constexpr size_t kWidest = 60;  // One long cell should not push every row aside.
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(row[i].size(), kWidest));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += fmt::format("{:{}}  ", row[i].empty() ? "-" : OneLine(row[i]), widths[i]);
    }
    fmt::print("{}\n", Trim(line));
  }
}

}  // namespace heartwatch
