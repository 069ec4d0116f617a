#pragma once

#include "evaluator/store/sqlite.h"

namespace heartwatch {

// The format version of a store, 0 if it is empty. Throws if it is newer than this build, or is
// not heartwatch's. Writes nothing.
int64_t CheckVersion(Sqlite& database);

// Creates the file if there is none, and brings it up to this build's version in one transaction.
std::unique_ptr<Sqlite> OpenMigratedSqlite(const std::string& path);

// The store in this build's version, with its file left as it is.
std::unique_ptr<Sqlite> ReadMigratedSqlite(const std::string& path);

}  // namespace heartwatch
