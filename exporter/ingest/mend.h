#pragma once

#include <string>
#include <string_view>

namespace heartwatch {

// Ordinary JSON encoders write things that simdjson refuses, and a live agent would be paged for
// them. This puts U+FFFD in place of stray bytes and of half an escaped emoji, and quotes each
// number that simdjson would not give back as it was written: 128-bit ids, NaN and `1.10`.
std::string Mend(std::string_view json);

bool MentionsNonNumber(std::string_view json);

}  // namespace heartwatch
