#pragma once

#include <absl/status/statusor.h>

#include <csignal>
#include <string>

// A reload by SIGHUP that tells its sender how it went. It needs no token and no address: whoever
// may signal the process may reload it.
//
// The sender listens on an abstract Unix socket, and queues the signal with the number in that
// socket's name. The service connects to it, and writes the outcome.

namespace heartwatch {

// Returns what changed, or why the service refused its configuration.
absl::StatusOr<std::string> ReloadBySignal(pid_t service);

// Never blocks, and does nothing for a plain SIGHUP.
void AnswerReloadSignal(const siginfo_t& signal, const absl::StatusOr<std::string>& outcome);

}  // namespace heartwatch
