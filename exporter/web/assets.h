#pragma once

#include <string_view>

namespace heartwatch {

// A file of `static/`, compiled into the binary.
struct Asset {
  std::string_view name;
  std::string_view type;
  std::string_view content;
};

const Asset* FindAsset(std::string_view name);

}  // namespace heartwatch
