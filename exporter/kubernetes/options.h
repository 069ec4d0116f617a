#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace heartwatch::kubernetes {

struct Options {
  std::string server;
  std::string token_file;
  std::string ca_file;
  std::vector<std::string> namespaces;  // None means all.
  std::string selector;
  std::string prefix;
  std::string id;  // Of the watcher's own agent. The prefix goes before it.
  std::string timezone = "UTC";
  std::string log_format = "text";
};

// Checks options from the command line, and fills in the rest: the id, and in a pod the server.
absl::StatusOr<Options> Complete(Options options);

}  // namespace heartwatch::kubernetes
