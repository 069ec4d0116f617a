#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "exporter/api/call.h"

namespace heartwatch {

// `{"name": [items], "next": next}`. The items and the cursor are JSON already.
inline Response Listing(std::string_view name, const std::vector<std::string>& items,
                        std::string_view next) {
  return JsonResponse(fmt::format(R"({{"{}":[{}],"next":{}}})", name, Join(items, ","), next));
}

}  // namespace heartwatch
