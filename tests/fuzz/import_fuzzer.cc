// A source of each kind. Whatever it holds, the output loads, and each note is one line.

#include <filesystem>
#include <fstream>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "evaluator/load/load.h"
#include "evaluator/store/sqlite.h"
#include "exporter/import/import.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

struct ScratchFile {
  ~ScratchFile() { std::filesystem::remove(path); }
  std::string path = std::filesystem::temp_directory_path() / ("heartwatch-" + RandomHex(8));
};

// One monitor for each line, with `|` between its columns.
void WriteMonitors(const std::string& path, std::string_view input) {
  Sqlite kuma(path, Sqlite::Mode::kReadWrite);
  kuma.Execute(
      "PRAGMA synchronous = OFF; BEGIN; CREATE TABLE monitor (id INTEGER PRIMARY KEY, type, name, "
      "push_token, interval INT, active INT, maxretries INT, retry_interval INT, description)");
  Statement insert = kuma.Prepare("INSERT INTO monitor VALUES (NULL, 'push', ?, ?, ?, ?, ?, ?, ?)");
  for (const std::string_view line : Split(input, '\n')) {
    std::vector<std::string_view> row = Split(line, '|');
    row.resize(7);
    insert.Run(row[0], row[1], row[2], row[3], row[4], row[5], row[6]);
  }
  kuma.Execute("COMMIT");
}

void CheckImport(ImportKind kind, const std::string& path, const std::string& zone) {
  const absl::StatusOr<Imported> imported = Import(kind, {{path}, "", zone});
  if (!imported.ok()) {
    CheckError(imported.status());
    REQUIRE(Cause(imported.status()).starts_with(path));  // The source is at fault, not the output.
    return;
  }
  const absl::StatusOr<ConfigPtr> config = ParseConfig(imported->yaml);
  REQUIRE(config.ok() && (*config)->declared.size() == imported->agents);
  REQUIRE(IsCleanText(imported->yaml, SIZE_MAX));
  for (const std::string& note : imported->notes) {
    REQUIRE(IsCleanText(note, SIZE_MAX) && note.find('\n') == std::string::npos);
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  const ScratchFile text;
  std::ofstream(text.path) << input;
  CheckImport(ImportKind::kCrontab, text.path, "UTC");
  CheckImport(ImportKind::kSystemd, text.path, "UTC");
  CheckImport(ImportKind::kHealthchecks, text.path, "");
  if (input.find('|') == std::string_view::npos) return;
  const ScratchFile kuma;
  WriteMonitors(kuma.path, input);
  CheckImport(ImportKind::kUptimeKuma, kuma.path, "");
}

}  // namespace heartwatch
