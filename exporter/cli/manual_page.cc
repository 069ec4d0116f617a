#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "exporter/cli/reference.h"

namespace heartwatch {
namespace {

// Flags and examples must come out as they are typed.
std::string Roff(std::string text) {
  for (const auto& [from, to] : {std::pair{"\\", "\\e"},
                                 {"-", "\\-"},
                                 {"'", "\\(aq"},
                                 {"`", "\\(ga"},
                                 {"\n", "\n.br\n\\&"}}) {
    text = Replace(text, from, to);
  }
  return "\\&" + text;
}

std::string SectionOf(const CommandHelp& command) {
  std::string usage = "heartwatch " + command.name;
  std::string list;
  for (const ArgumentHelp& argument : command.arguments) {
    if (!argument.IsFlag()) {
      usage += argument.required ? " " + argument.name : " [" + argument.name + "]";
    }
    const std::string value = argument.choices.empty() ? "VALUE" : Join(argument.choices, " | ");
    const bool shows_value = argument.IsFlag() ? argument.takes_value : !argument.choices.empty();
    list += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", Roff(argument.name),
                        shows_value ? " \\fI" + Roff(value) + "\\fR" : "", Roff(argument.text));
  }
  return fmt::format(".SS {}\n{}.\n{}.PP\n{}\n", Roff(usage), Roff(command.summary), list,
                     Roff(command.footer));
}

}  // namespace

std::string ManualPage(const std::string& summary, const std::vector<CommandHelp>& commands) {
  std::string sections;
  for (const CommandHelp& command : commands) sections += SectionOf(command);
  return fmt::format(R"(.TH HEARTWATCH 1 "" "heartwatch {}" "User Commands"
.nh
.ad l
.SH NAME
heartwatch \- a dead man's switch for agents, pods and scheduled jobs
.SH SYNOPSIS
.B heartwatch
.I COMMAND
.RI [ ARGUMENT ]...
.SH DESCRIPTION
{}
Each command takes \fB\-\-help\fR.
.SH COMMANDS
{}.SH EXIT STATUS
0, 1 for a failure, or 2 for bad usage.
\fBrun\fR exits as its job did.
.SH FILES
.TP
.I /etc/heartwatch/heartwatch.yaml
The configuration of the packaged service.
.TP
.I /etc/heartwatch/environment
Its tokens and webhook URLs.
.SH SEE ALSO
The whole manual is in \fI/usr/share/doc/heartwatch\fR.
)",
                     HEARTWATCH_VERSION, Roff(summary), sections);
}

}  // namespace heartwatch
