#pragma once

#include <functional>

namespace heartwatch {

// Shows that a long write is getting on, by calling `on_progress` every few hundred rows.
class Pace {
 public:
  explicit Pace(std::function<void()> on_progress) : on_progress_(std::move(on_progress)) {}

  void Each(const auto& rows, auto write) {
    for (const auto& row : rows) {
      write(row);
      if (++written_ % kRowsPerProgress == 0) Show();
    }
  }

  // After a row that is as much work as many.
  void Show() const {
    if (on_progress_) on_progress_();
  }

 private:
  static constexpr size_t kRowsPerProgress = 256;

  std::function<void()> on_progress_;
  size_t written_ = 0;
};

}  // namespace heartwatch
