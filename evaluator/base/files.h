#pragma once

#include <absl/status/statusor.h>
#include <sys/types.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace heartwatch {

// Owns a file descriptor; negative means none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Both ends are closed on exec. If Open fails, neither is open.
struct Pipe {
  static Pipe Open();

  Descriptor read_end;
  Descriptor write_end;
};

std::string HostName();

// "what: " and the text for errno.
absl::Status SystemError(std::string_view what);

// Refuses a file of more than `limit` bytes, without reading the rest of it.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit);

// Reads once into `buffer`, and returns what was read: nothing at the end of the input.
std::string_view ReadSome(int fd, std::string& buffer);

bool WriteAll(int fd, std::string_view bytes);

// Readers see the old content or the new, and the new is on disk when this returns.
absl::Status ReplaceFile(const std::string& path, std::string_view content, mode_t mode);

}  // namespace heartwatch
