#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "evaluator/base/status.h"
#include "evaluator/load/load.h"
#include "evaluator/load/read_database.h"
#include "evaluator/store/copy.h"
#include "exporter/cli/subcommands.h"
#include "exporter/service/data_dir.h"

namespace heartwatch {
namespace {

// With no file, the variables of receivers and tokens are none of these commands' business.
absl::StatusOr<ConfigPtr> LoadStoreConfig(const StoreOptions& options) {
  Environment environment = ProcessEnvironment();
  if (options.config.empty())
    std::erase_if(environment, [](const auto& entry) { return entry.first != kDatabaseVariable; });
  umask(S_IRWXG | S_IRWXO);  // The store can hold job output.
  return LoadConfig({options.config, environment, "", options.data_dir});
}

absl::Status NoStoreAt(const std::string& path) {
  return absl::NotFoundError(path + ": there is no store");
}

// The file has its name only once it is whole.
absl::Status WriteNewStore(const std::string& file,
                           const std::function<absl::Status(const std::string&)>& write) {
  for (const std::string& taken : {file, file + "-wal"}) {
    if (std::filesystem::exists(taken))
      return absl::AlreadyExistsError(taken + ": it already exists");
  }
  const std::string partial = fmt::format("{}.{}.partial", file, getpid());
  absl::Status written = write(partial);
  if (written.ok()) std::filesystem::rename(partial, file);
  for (const char* suffix : {"", "-wal", "-shm"}) std::filesystem::remove(partial + suffix);
  return written;
}

absl::Status Concluded(const absl::Status& copied, std::string_view from, std::string_view to) {
  if (!copied.ok()) return Explained(fmt::format("cannot copy {} to {}", from, to), copied);
  fmt::print("copied {} to {}\n", from, to);
  return copied;
}

}  // namespace

absl::Status Backup(const StoreOptions& options, const std::string& file) {
  const absl::StatusOr<ConfigPtr> config = LoadStoreConfig(options);
  if (!config.ok()) return config.status();
  const std::string& url = (*config)->database_url;
  const std::string path = StorePath((*config)->data_dir);
  if (url.empty() && !std::filesystem::exists(path)) return NoStoreAt(path);
  const auto write = [&](const std::string& to) {
    return BackUpStore(url.empty() ? path : url, to);
  };
  return Concluded(WriteNewStore(file, write), url.empty() ? path : "the database", file);
}

absl::Status CopyStore(const StoreOptions& options, bool to_postgres) {
  const absl::StatusOr<ConfigPtr> config = LoadStoreConfig(options);
  if (!config.ok()) return config.status();
  const std::string& url = (*config)->database_url;
  const std::string& data_dir = (*config)->data_dir;
  const std::string path = StorePath(data_dir);
  if (url.empty()) {
    return absl::InvalidArgumentError(fmt::format(
        "no database: give a --config with a database_url, or set {}", kDatabaseVariable));
  }
  if (to_postgres && !std::filesystem::exists(path)) return NoStoreAt(path);
  const absl::StatusOr<DataDir> directory = DataDir::Claim(data_dir);
  if (!directory.ok()) return directory.status();
  if (to_postgres)
    return Concluded(CopyToPostgres(path, url, directory->signing_key), path, "the database");

  const auto write = [&](const std::string& to) {
    const absl::StatusOr<std::string> key = CopyFromPostgres(url, to);
    return key.ok() ? WriteSigningKey(data_dir, *key) : key.status();
  };
  return Concluded(WriteNewStore(path, write), "the database", path);
}

}  // namespace heartwatch
