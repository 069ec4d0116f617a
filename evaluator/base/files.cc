#include "evaluator/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace heartwatch {

Pipe Pipe::Open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

absl::Status SystemError(std::string_view what) {
  const std::error_code error(errno, std::generic_category());
  return absl::UnavailableError(fmt::format("{}: {}", what, error.message()));
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return SystemError(path);
  std::string content;
  std::array<char, 16384> buffer;
  while (content.size() <= limit) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count < 0) return SystemError(path);
    if (count == 0) return content;
    content.append(buffer.data(), static_cast<size_t>(count));
  }
  return absl::OutOfRangeError(fmt::format("{}: larger than the limit of {} bytes", path, limit));
}

std::string_view ReadSome(int fd, std::string& buffer) {
  buffer.resize(64 << 10);
  const ssize_t count = read(fd, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

absl::Status ReplaceFile(const std::string& path, std::string_view content, mode_t mode) {
  const std::string draft = path + ".tmp";
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode));
  if (!file || !WriteAll(file.get(), content) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    absl::Status error = SystemError(path);
    unlink(draft.c_str());
    return error;
  }
  const std::filesystem::path parent = std::filesystem::path(path).parent_path() / ".";
  const Descriptor directory(open(parent.c_str(), O_RDONLY | O_CLOEXEC));
  return directory && fsync(directory.get()) != 0 ? SystemError(path) : absl::OkStatus();
}

}  // namespace heartwatch
