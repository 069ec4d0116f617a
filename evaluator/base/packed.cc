#include "evaluator/base/packed.h"

#include <atomic>
#include <new>

namespace heartwatch {

// The bytes follow the head in the same allocation.
struct SharedBytes::Head {
  std::atomic<size_t> holders;
  std::shared_ptr<const void> referent;
};

SharedBytes::SharedBytes(std::string_view bytes, std::shared_ptr<const void> referent)
    : head_(new (operator new(sizeof(Head) + bytes.size())) Head{1, std::move(referent)}) {
  bytes.copy(reinterpret_cast<char*>(head_ + 1), bytes.size());
}

SharedBytes::SharedBytes(const SharedBytes& other) : head_(other.head_) {
  if (head_ != nullptr) ++head_->holders;
}

SharedBytes::~SharedBytes() {
  if (head_ == nullptr || --head_->holders > 0) return;
  head_->~Head();
  operator delete(head_);
}

const char* SharedBytes::data() const { return reinterpret_cast<const char*>(head_ + 1); }

const std::shared_ptr<const void>& SharedBytes::referent() const { return head_->referent; }

}  // namespace heartwatch
