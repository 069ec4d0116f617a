#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heartwatch {

using ShellWords = std::vector<std::string>;

// The simple commands of a shell line, unquoted and without redirections. `$(...)` and the like
// stay inside their word, unexpanded.
std::vector<ShellWords> SplitCommands(std::string_view line);

}  // namespace heartwatch
