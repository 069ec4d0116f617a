#pragma once

#include "evaluator/base/json.h"
#include "evaluator/config/config.h"
#include "evaluator/policy/agent.h"

// A check's fields, and the declaration that they stand for.

namespace heartwatch::healthchecks {

inline constexpr int64_t kUsualTimeout = 86'400;
inline constexpr int64_t kUsualGrace = 3'600;

// The fields of an agent. Text is as it was sent. `declaration` is the one in force, if any.
Json FieldsOf(const Settings& settings, const Declaration* declaration, const Paging& paging);

// Changes `declaration` so that FieldsOf gives what was `sent`. `before` is what it gave until now.
absl::Status ApplyFields(const Json& sent, const Json& before, const Paging& paging,
                         Declaration& declaration);

}  // namespace heartwatch::healthchecks
