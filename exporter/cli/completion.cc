#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "exporter/cli/reference.h"

namespace heartwatch {
namespace {

std::string SingleQuoted(const std::string& text) {
  return "'" + Replace(text, "'", "'\\''") + "'";
}

std::string ZshSpecOf(const ArgumentHelp& argument) {
  std::string text;
  for (const char letter : argument.text) {
    if (Contains(std::string_view("\\[]:"), letter)) text += '\\';
    text += letter;
  }
  const std::string values =
      argument.choices.empty() ? "_files" : "(" + Join(argument.choices, " ") + ")";
  if (!argument.IsFlag()) return fmt::format(":{}:{}", text, values);
  if (!argument.takes_value) return fmt::format("{}[{}]", argument.name, text);
  return fmt::format("*{}=[{}]:value:{}", argument.name, text, values);
}

}  // namespace

// Where it offers nothing, bash offers files.
std::string BashCompletion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    std::string flags;
    std::string words;
    for (const ArgumentHelp& argument : command.arguments) {
      const std::string choices = Join(argument.choices, " ");
      if (!argument.IsFlag()) {
        words += choices + " ";
        continue;
      }
      flags += argument.name + " ";
      if (!argument.takes_value) continue;
      cases += fmt::format("    '{} {}') words={} ;;\n", command.name, argument.name,
                           SingleQuoted(choices));
    }
    cases += fmt::format("    '{} '*) flags='{}--help' words={} ;;\n", command.name, flags,
                         SingleQuoted(std::string(Trim(words))));
  }
  return fmt::format(R"bash(# shellcheck shell=bash
_heartwatch() {{
  local flags='' words=''
  # What follows -- is a job's own command.
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
  case "${{COMP_WORDS[1]}} $3" in
{}  esac
  ((COMP_CWORD == 1)) && flags='--help --version' words='{}'
  [[ $2 == -* ]] && words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _heartwatch heartwatch
)bash",
                     cases, Trim(names));
}

std::string ZshCompletion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += fmt::format("    {}\n", SingleQuoted(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments -S --help", command.name);
    for (const ArgumentHelp& argument : command.arguments) {
      cases += " \\\n    " + SingleQuoted(ZshSpecOf(argument));
    }
    cases += " '*:argument:_files' ;;\n";
  }
  return fmt::format(R"zsh(#compdef heartwatch
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)zsh",
                     names, cases);
}

}  // namespace heartwatch
