#pragma once

#include <memory>
#include <type_traits>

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

  // Edits one member, unless it has that value already. Returns whether it has changed.
  template <class Member>
  bool Set(Member Value::*member, const std::type_identity_t<Member>& value) {
    if (**this.*member == value) return false;
    Edit().*member = value;
    return true;
  }

 private:
  static inline const Value kEmpty{};

  std::unique_ptr<Value> value_;
};

}  // namespace heartwatch
