#pragma once

#include "evaluator/store/postgres.h"

namespace heartwatch {

// The format version of a store, 0 if there is none. Throws if it is newer than this build, or is
// not heartwatch's. Call it in a transaction.
int64_t CheckVersion(Postgres& database);

// Whether that version is this build's.
bool IsLatestPostgresFormat(int64_t version);

// Creates the tables or brings them up to date, in one transaction. Instances may race to do so.
std::unique_ptr<Postgres> OpenMigratedPostgres(const std::string& url);

}  // namespace heartwatch
