#pragma once

#include <absl/status/status.h>

#include "exporter/kubernetes/options.h"
#include "exporter/kubernetes/server.h"

namespace heartwatch::kubernetes {

// Reports a cluster to heartwatch. It returns only for what waiting cannot mend, such as too weak a
// token. It may be killed at any moment.
absl::Status Watch(const Options& options, Exchange heartwatch);

}  // namespace heartwatch::kubernetes
