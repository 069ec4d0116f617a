#pragma once

#include "evaluator/core/changes.h"
#include "evaluator/store/database.h"

namespace heartwatch {

// All that a core starts from. Throws if it does not fit together.
Changes ReadState(Database& database);

}  // namespace heartwatch
