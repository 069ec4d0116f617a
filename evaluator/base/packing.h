#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "evaluator/base/fields.h"
#include "evaluator/base/invariant.h"
#include "evaluator/base/packed.h"

// The body of `Packed`, for the one file that instantiates it for a record. Fields go in the order
// of their list, with each number and length as a varint. The bytes never leave the process.

namespace heartwatch {

// A record's `ForEachUnlistedField` adds the members that are packed, but are not in its JSON.
void ForEachPackedField(auto& record, auto field) {
  ForEachField(record, [&](std::string_view /*name*/, auto& value) { field(value); });
  if constexpr (HasParts<decltype(record)>) ForEachPart(record, field);
  if constexpr (requires { ForEachUnlistedField(record, field); })
    ForEachUnlistedField(record, field);
}

template <class Value>
concept FitsInWord = std::is_trivially_copyable_v<Value> && sizeof(Value) <= sizeof(uint64_t);

class Packer {
 public:
  Packer() { bytes_.reserve(512); }

  template <class Value>
  void Put(const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      Put(value.size());
      bytes_ += value;
    } else if constexpr (OptionalField<Value> || SparseField<Value>) {
      Put(static_cast<bool>(value));
      if (value) Put(*value);
    } else if constexpr (SharedField<Value>) {
      Invariant(!referent_, "a packed record to share one part at most");
      referent_ = value;
    } else if constexpr (ListField<Value>) {
      Put(value.size());
      for (const auto& item : value) Put(item);
    } else if constexpr (MapField<Value>) {
      Put(value.size());
      for (const auto& [key, item] : value) {
        Put(key);
        Put(item);
      }
    } else if constexpr (FitsInWord<Value>) {
      uint64_t word = 0;
      std::memcpy(&word, &value, sizeof(value));
      for (; word >= 0x80; word >>= 7) bytes_ += static_cast<char>(word | 0x80);
      bytes_ += static_cast<char>(word);
    } else {
      ForEachPackedField(value, [this](const auto& field) { this->Put(field); });
    }
  }

  SharedBytes Finish() { return {bytes_, std::move(referent_)}; }

 private:
  std::string bytes_;
  std::shared_ptr<const void> referent_;
};

class Unpacker {
 public:
  explicit Unpacker(const SharedBytes& bytes) : bytes_(bytes), next_(bytes.data()) {}

  // `value` must be freshly constructed.
  template <class Value>
  void Get(Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      const uint64_t size = Word();
      if (size > 0) value = std::string(std::exchange(next_, next_ + size), size);
    } else if constexpr (OptionalField<Value>) {
      if (Word() != 0) Get(value.emplace());
    } else if constexpr (SparseField<Value>) {
      if (Word() != 0) Get(value.Edit());
    } else if constexpr (SharedField<Value>) {
      value = std::static_pointer_cast<typename Value::element_type>(bytes_.referent());
    } else if constexpr (ListField<Value>) {
      value.resize(Word());
      for (auto& item : value) Get(item);
    } else if constexpr (MapField<Value>) {
      for (uint64_t left = Word(); left > 0; --left) {
        typename Value::key_type key;
        Get(key);
        Get(value[std::move(key)]);
      }
    } else if constexpr (FitsInWord<Value>) {
      const uint64_t word = Word();
      std::memcpy(static_cast<void*>(&value), &word, sizeof(value));
    } else {
      ForEachPackedField(value, [this](auto& field) { this->Get(field); });
    }
  }

 private:
  uint64_t Word() {
    uint64_t word = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      word |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return word;
    }
  }

  const SharedBytes& bytes_;
  const char* next_;
};

template <class Record>
Packed<Record>::Packed(const Record& record) {
  Packer packer;
  packer.Put(record);
  bytes_ = packer.Finish();
}

template <class Record>
Record Packed<Record>::operator*() const {
  Invariant(static_cast<bool>(bytes_), "a record to unpack");
  Record record;
  Unpacker(bytes_).Get(record);
  return record;
}

}  // namespace heartwatch
