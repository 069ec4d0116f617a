#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evaluator/base/secrets.h"
#include "evaluator/incidents/command_queue.h"

namespace heartwatch {

// Runs a program with no shell and no input, and gives the scrubbed tail of its output. Its whole
// process group is killed if it outlasts `timeout`, floods its output, or `why_cut_off` gives
// a reason.
CommandResult RunSubprocess(std::vector<std::string> arguments, Duration timeout, Secrets secrets,
                            const std::function<std::string_view()>& why_cut_off);

// The null-terminated array that exec takes. It points into `arguments`.
std::vector<char*> ArgumentArray(std::vector<std::string>& arguments);

}  // namespace heartwatch
