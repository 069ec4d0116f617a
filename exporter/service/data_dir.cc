#include "exporter/service/data_dir.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <filesystem>

#include "evaluator/base/crypto.h"
#include "evaluator/base/text.h"
#include "evaluator/base/time.h"
#include "evaluator/notify/links.h"

namespace heartwatch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSmallFile = 4096;

std::string DescribeThisProcess() {
  return fmt::format("pid {} on {}, since {}\n", getpid(), HostName(), FormatTime(WallNow()));
}

std::string KeyPath(const std::string& data_dir) { return fs::path(data_dir) / "link.key"; }

absl::StatusOr<std::string> SigningKey(const std::string& data_dir) {
  const std::string path = KeyPath(data_dir);
  if (std::error_code unreadable; !fs::exists(path, unreadable)) {
    const absl::Status written = WriteSigningKey(data_dir, RandomHex(Links::kKeyBytes));
    if (!written.ok()) return written;
  }
  absl::StatusOr<std::string> key = ReadFile(path, kSmallFile);
  if (key.ok() && key->size() < Links::kKeyBytes) {
    return absl::DataLossError(path + ": damaged; remove it, and a new key will be made");
  }
  return key;
}

}  // namespace

std::string StorePath(const std::string& data_dir) { return fs::path(data_dir) / "heartwatch.db"; }

absl::Status WriteSigningKey(const std::string& data_dir, const std::string& key) {
  return ReplaceFile(KeyPath(data_dir), key, 0600);
}

absl::StatusOr<DataDir> DataDir::Claim(const std::string& path) {
  std::error_code error;
  // The store can hold job output.
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (error) return absl::UnavailableError(fmt::format("{}: {}", path, error.message()));

  const std::string lock_path = fs::path(path) / "lock";
  Descriptor lock(open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) return SystemError(lock_path);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return SystemError(lock_path);
    return absl::FailedPreconditionError(
        fmt::format("{} is in use by another heartwatch ({})", path,
                    OneLine(ReadFile(lock_path, kSmallFile).value_or("unknown"))));
  }
  // Only for the message above, so a full disk is no reason to stop here.
  if (ftruncate(lock.get(), 0) == 0) WriteAll(lock.get(), DescribeThisProcess());

  absl::StatusOr<std::string> key = SigningKey(path);
  if (!key.ok()) return key.status();
  return DataDir{std::move(lock), *std::move(key)};
}

}  // namespace heartwatch
