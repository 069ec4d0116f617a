#include "evaluator/store/compression.h"

#include <zstd.h>

#include <memory>

#include "evaluator/store/database.h"

namespace heartwatch {
namespace {

constexpr std::string_view kFrameMagic = "\x28\xB5\x2F\xFD";
constexpr int kQuickestLevel = 1;
constexpr size_t kShortestCompressed = 500;

// More than any value that is written, so that damage cannot ask for all the memory there is.
constexpr uint64_t kLargestExpanded = 1 << 30;

StoreError DamagedFrame() { return Unusable("damaged: a compressed value cannot be read"); }

}  // namespace

bool IsCompressed(std::string_view stored) { return stored.starts_with(kFrameMagic); }

std::string CompressIfLong(std::string_view text) {
  const bool plain = text.size() < kShortestCompressed && !IsCompressed(text);
  return plain ? std::string(text) : Compress(text);
}

std::string Compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  &ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), bytes.data(),
                                        bytes.size(), kQuickestLevel);
  if (ZSTD_isError(size) != 0) throw StoreError(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string Expand(std::string_view stored) {
  if (!IsCompressed(stored)) return std::string(stored);
  const uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  if (size > kLargestExpanded) throw DamagedFrame();
  std::string text(size, '\0');
  if (ZSTD_decompress(text.data(), text.size(), stored.data(), stored.size()) != text.size())
    throw DamagedFrame();
  return text;
}

}  // namespace heartwatch
