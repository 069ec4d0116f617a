#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <vector>

// A record lists its fields once, in a `ForEachField(record, field)`, for reading and writing both
// the store's JSON and a `Packed` record. The names are part of the store's format. A new field
// needs no migration if its empty value is right for old records.

namespace heartwatch {

template <class Type, class Record>
concept Is = std::same_as<std::remove_const_t<Type>, Record>;

// Its `ForEachPart` lists the `Sparse` members whose fields are stored among its own.
template <class Record>
concept HasParts = requires(Record record) {
  ForEachPart(record, nullptr);
};

template <class Value>
concept OptionalField = requires(Value value) {
  value.has_value();
};

template <class Value>
concept SparseField = requires(Value value) {
  value.Edit();
};

template <class Value>
concept SharedField = std::same_as<Value, std::shared_ptr<typename Value::element_type>>;

template <class Value>
concept ListField = std::same_as<Value, std::vector<typename Value::value_type>>;

template <class Value>
concept MapField = requires {
  typename Value::mapped_type;
};

}  // namespace heartwatch
