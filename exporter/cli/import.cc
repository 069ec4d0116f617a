#include "exporter/import/import.h"

#include <fmt/core.h>

#include "exporter/cli/subcommands.h"

namespace heartwatch {

absl::Status PrintImport(ImportKind kind, const ImportOptions& options) {
  const absl::StatusOr<Imported> imported = Import(kind, options);
  if (!imported.ok()) return imported.status();
  fmt::print("{}", imported->yaml);
  for (const std::string& note : imported->notes) fmt::print(stderr, "{}\n", note);
  if (imported->unreported > 0) {
    fmt::print(stderr,
               "Jobs that do not report to heartwatch yet: {}. Start each as 'heartwatch run ID -- "
               "COMMAND' before you load this, or it is paged as missed\n",
               imported->unreported);
  }
  fmt::print(stderr, "Agents imported: {}\n", imported->agents);
  return absl::OkStatus();
}

}  // namespace heartwatch
