#pragma once

#include "evaluator/policy/ended_run.h"
#include "evaluator/policy/pushes.h"
#include "evaluator/push/metrics.h"

// What pushed samples say of the run that pushed them.

namespace heartwatch::push {

// The values of a run: the samples that `expected` names, and then the gauges with a single series.
// If a name has several series, one that is out of bounds is preferred.
Values ValuesOf(const Metrics& metrics, const ExpectedValues& expected);

// The oldest time among the metrics that are named for a last success.
std::optional<LastSuccess> LastSuccessOf(const Metrics& metrics);

}  // namespace heartwatch::push
