#include "tests/unit/support/engines.h"

#include <fmt/core.h>

#include <cstdio>

#include "evaluator/store/sqlite.h"

namespace heartwatch {
namespace {

// The server ends when its output is closed, so it does even if the tests crash.
std::string StartPostgres() {
  static const std::unique_ptr<FILE, int (*)(FILE*)> kServer(
      popen("cd '" HEARTWATCH_TESTS_DIRECTORY "' && /usr/bin/python3 -B -m harness.postgres", "re"),
      &pclose);
  std::array<char, 256> url{};
  if (!kServer || std::fgets(url.data(), url.size(), kServer.get()) == nullptr)
    throw std::runtime_error("PostgreSQL did not start");
  return std::string(Trim(url.data()));
}

}  // namespace

std::string EmptyPostgres() {
  static const std::string kUrl = StartPostgres();
  Tamper(kUrl, "DROP SCHEMA IF EXISTS heartwatch CASCADE");
  return kUrl;
}

void Tamper(const std::string& address, const std::string& sql) {
  if (!IsPostgres(address)) return Sqlite(address, Database::Mode::kReadWrite).Execute(sql);
  Postgres database(address);
  database.Transact(Database::Mode::kReadWrite,
                    [&] { database.Prepare(fmt::format("DO $$ BEGIN {}; END $$", sql)).Run(); });
}

int64_t CountRows(const std::string& address, std::string_view table) {
  return Must(ReadStore(address, [&](Database& database) {
    return database.Number(fmt::format("SELECT count(*) FROM {}", table));
  }));
}

}  // namespace heartwatch
