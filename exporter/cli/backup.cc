#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "evaluator/base/status.h"
#include "evaluator/store/store.h"
#include "exporter/cli/commands.h"
#include "exporter/service/data_dir.h"

namespace heartwatch {

absl::Status Backup(const std::string& data_dir, const std::string& file) {
  const std::string path = StorePath(data_dir.empty() ? Config().data_dir : data_dir);
  if (!std::filesystem::exists(path)) return absl::NotFoundError(path + ": there is no store");
  if (std::filesystem::exists(file)) return absl::AlreadyExistsError(file + ": it already exists");
  umask(S_IRWXG | S_IRWXO);  // The store can hold job output.
  if (const absl::Status copied = Store::Backup(path, file); !copied.ok()) {
    std::filesystem::remove(file);
    return Explained(fmt::format("cannot copy {} to {}", path, file), copied);
  }
  fmt::print("copied {} to {}\n", path, file);
  return absl::OkStatus();
}

}  // namespace heartwatch
