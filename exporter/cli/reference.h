#pragma once

#include <string>
#include <vector>

// The manual page and the shells' completion, made from the definitions that --help uses.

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

std::string BashCompletion(const std::vector<CommandHelp>& commands);
std::string ZshCompletion(const std::vector<CommandHelp>& commands);

}  // namespace heartwatch
