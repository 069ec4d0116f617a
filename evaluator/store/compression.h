#pragma once

#include <string>
#include <string_view>

// Outputs and the journal are stored as Zstandard frames. Short text is stored as it is, and so is
// all that earlier formats wrote. The two cannot be mistaken, as no frame is valid UTF-8.

namespace heartwatch {

std::string Compress(std::string_view bytes);
std::string CompressIfLong(std::string_view text);
bool IsCompressed(std::string_view stored);

// Throws a StoreError if a frame is damaged.
std::string Expand(std::string_view stored);

}  // namespace heartwatch
