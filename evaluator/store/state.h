#pragma once

#include "evaluator/core/changes.h"
#include "evaluator/store/run_journal.h"

namespace heartwatch {

// All that a core starts from. Throws if it does not fit together.
Changes ReadState(Database& database);

// The same, for a caller that has read the journal already.
Changes ReadStateWith(const RunJournal& journal, Database& database);

}  // namespace heartwatch
