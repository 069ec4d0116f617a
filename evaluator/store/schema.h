#pragma once

#include "evaluator/store/sqlite.h"

namespace heartwatch {

// The format version of a store, 0 if it is empty. Throws if it is newer than this build, or is
// not heartwatch's. Writes nothing.
int64_t CheckVersion(Database& database);

// Throws if the file is damaged. Writes nothing.
void CheckIntegrity(Database& database);

// Brings a store up to this build's version, in one transaction.
void Migrate(Database& database);

}  // namespace heartwatch
