#include "evaluator/store/database.h"

#include <fmt/core.h>

#include <utility>

#include "evaluator/store/postgres_schema.h"
#include "evaluator/store/sqlite_schema.h"

namespace heartwatch {

void RefuseNewer(int64_t version, size_t known) {
  if (std::cmp_less_equal(version, known)) return;
  throw Unusable(fmt::format(
      "written by a newer heartwatch: its format is version {}, and this build knows up to {}",
      version, known));
}

std::unique_ptr<Database> OpenDatabase(const std::string& address, Database::Mode mode) {
  const bool to_read = mode == Database::Mode::kReadOnly;
  if (IsPostgres(address))
    return to_read ? std::make_unique<Postgres>(address) : OpenMigratedPostgres(address);
  return to_read ? std::make_unique<Sqlite>(address, mode) : OpenMigratedSqlite(address);
}

}  // namespace heartwatch
