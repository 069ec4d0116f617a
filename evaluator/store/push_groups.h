#pragma once

#include "evaluator/push/group.h"

namespace heartwatch {

// A pushed group as it is stored. Its metrics have a column of their own.
struct GroupRecord {
  std::string tenant;
  Labels labels;
  std::optional<Time> pushed_at;
  std::optional<Time> failed_at;
  Time first_at;
  Time heard_at;
  Time steady_since;
};

std::string EncodeGroup(const push::Group& group);

// Throws a StoreError if the two are no group.
push::Group DecodeGroup(std::string_view json, std::string_view text);

}  // namespace heartwatch
