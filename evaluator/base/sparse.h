#pragma once

#include <memory>

namespace heartwatch {

// A part of a record that most records leave empty. It reads as `Value()`, and takes only a
// pointer, until it is first edited.
template <class Value>
class Sparse {
 public:
  Sparse() = default;
  explicit Sparse(Value value) : value_(std::make_unique<Value>(std::move(value))) {}
  Sparse(const Sparse& other) : value_(other ? std::make_unique<Value>(*other) : nullptr) {}
  Sparse(Sparse&&) noexcept = default;
  Sparse& operator=(Sparse other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Sparse() = default;

  // Whether it has been edited.
  explicit operator bool() const { return value_ != nullptr; }

  const Value& operator*() const { return value_ ? *value_ : kEmpty; }
  const Value* operator->() const { return &**this; }

  Value& Edit() {
    if (!value_) value_ = std::make_unique<Value>();
    return *value_;
  }

 private:
  static inline const Value kEmpty{};

  std::unique_ptr<Value> value_;
};

}  // namespace heartwatch
