#pragma once

#include <string>
#include <vector>

namespace heartwatch {

using Row = std::vector<std::string>;

// In aligned columns on standard output, with "-" for an empty cell and no control characters.
void PrintTable(const std::vector<Row>& rows);

}  // namespace heartwatch
