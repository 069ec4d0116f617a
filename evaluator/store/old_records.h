#pragma once

#include <absl/container/btree_set.h>

#include "evaluator/core/changes.h"

// Reads agents and incidents as formats 1 and 2 had them, as well as today's. It is done on
// loading, since in a rolling upgrade the old leader goes on writing them after the tables have
// been migrated.

namespace heartwatch {

// The receiver and the incident of each page that is queued.
using QueuedPages = absl::btree_set<std::pair<std::string, int64_t>>;

// Both throw a StoreError if `json` is not such a record.
Agent DecodeAgent(std::string_view json);
Incident DecodeIncident(std::string_view json, const QueuedPages& queued);

}  // namespace heartwatch
