#pragma once

#include <absl/status/status.h>

#include "exporter/kubernetes/options.h"
#include "exporter/kubernetes/server.h"

namespace heartwatch::kubernetes {

// Reports a cluster to heartwatch. It returns only on an error that waiting cannot mend, such as a
// token with too few rights. It may be killed at any moment.
absl::Status Watch(const Options& options, Exchange heartwatch);

}  // namespace heartwatch::kubernetes
