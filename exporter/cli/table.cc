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
  std::string line;
  for (const Row& row : rows) {
    line.clear();
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = row[i].empty() ? "-" : OneLine(row[i]);
      if (IsPrintableAscii(cell)) {
        line.append(cell).append(widths[i] - std::min(widths[i], cell.size()) + 2, ' ');
      } else {
        line += fmt::format("{:{}}  ", cell, widths[i]);  // Which knows how wide each character is.
      }
    }
    fmt::print("{}\n", Trim(line));
  }
}

}  // namespace heartwatch
