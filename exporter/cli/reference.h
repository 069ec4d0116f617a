#pragma once

#include <string>
#include <vector>

// The manual page, the shells' completion and the reference's tables, made from the definitions
// that --help uses.

namespace heartwatch {

struct ArgumentHelp {
  std::string name;  // "--flag", or the NAME of a positional.
  std::string text;
  bool takes_value = false;
  bool required = false;
  std::vector<std::string> choices;

  [[nodiscard]] bool IsFlag() const { return name.starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<ArgumentHelp> arguments;
};

// heartwatch(1), in roff.
std::string ManualPage(const std::string& summary, const std::vector<CommandHelp>& commands);

// The code's tables of settings, commands, routes and metrics, as JSON. tests/reference makes the
// manual's generated pages of it.
std::string ReferenceTables(const std::vector<CommandHelp>& commands);

std::string BashCompletion(const std::vector<CommandHelp>& commands);
std::string ZshCompletion(const std::vector<CommandHelp>& commands);

}  // namespace heartwatch
