#pragma once

#include <memory>
#include <string_view>
#include <utility>

namespace heartwatch {

// Bytes that never change, and one object that they refer to, in a single allocation. Copies share
// it, and may go to other threads.
class SharedBytes {
 public:
  SharedBytes() = default;
  SharedBytes(std::string_view bytes, std::shared_ptr<const void> referent);
  SharedBytes(const SharedBytes& other);
  SharedBytes(SharedBytes&& other) noexcept : head_(std::exchange(other.head_, nullptr)) {}
  SharedBytes& operator=(SharedBytes other) noexcept {
    std::swap(head_, other.head_);
    return *this;
  }
  ~SharedBytes();

  explicit operator bool() const { return head_ != nullptr; }
  [[nodiscard]] const char* data() const;
  [[nodiscard]] const std::shared_ptr<const void>& referent() const;

 private:
  struct Head;

  Head* head_ = nullptr;
};

// A compact form for a record that only waits, as in a queue or a batch. It reads like a pointer to
// a constant, but each `*` and `->` unpacks a fresh copy: keep no reference into one.
template <class Record>
class Packed {
 public:
  Packed() = default;
  Packed(const Record& record);

  explicit operator bool() const { return static_cast<bool>(bytes_); }
  Record operator*() const;
  std::unique_ptr<const Record> operator->() const { return std::make_unique<Record>(**this); }

 private:
  SharedBytes bytes_;
};

}  // namespace heartwatch
