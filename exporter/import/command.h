#pragma once

#include <string>
#include <string_view>

#include "exporter/import/job.h"

namespace heartwatch {

// What can safely be said about a command line. Any argument could be a secret, so a word is used
// only where it is certain to name a program, a script, a task or an agent.
struct CommandSummary {
  // Gives the job the id that the command reports as, and notes what else bears on its pages.
  void ApplyTo(FoundJob& job) const;

  std::string program;     // Empty if none could be identified.
  std::string reports_as;  // The id in its `heartwatch run` or `beat`.
  bool pings = false;      // It has a ping URL.
  bool guarded = false;    // A test decides whether it runs.
  // Set if it sleeps before its program: the longest sleep, or 0 if unknown.
  std::optional<Duration> sleeps;
};

CommandSummary SummarizeCommand(std::string_view line);

}  // namespace heartwatch
