#pragma once

#include "evaluator/config/reading.h"

namespace heartwatch {

inline constexpr const char* kDatabaseVariable = "HEARTWATCH_DATABASE_URL";

// `database_url` and `advertise_url`, from the file or else from the environment. `listen` has been
// read.
void ReadDatabase(Reading& reading);

}  // namespace heartwatch
