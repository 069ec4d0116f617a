#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "evaluator/base/text.h"
#include "evaluator/policy/heartbeat.h"

// Unlike assert, it stays in an optimised build.
#define REQUIRE(condition) heartwatch::Require(condition, __FILE__, __LINE__, #condition)

namespace heartwatch {

// Each fuzzer defines this.
void Fuzz(std::string_view input);

inline void Require(bool holds, const char* file, int line, const char* condition) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
  std::abort();
}

inline bool IsCleanText(std::string_view text, size_t most_bytes) {
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F;
  };
  return text.size() <= most_bytes && IsUtf8(text) && std::ranges::none_of(text, is_control);
}

// An error must be fit for a log and a JSON answer.
inline void CheckError(const absl::Status& status) {
  REQUIRE(!status.message().empty());
  REQUIRE(IsCleanText({status.message().data(), status.message().size()}, SIZE_MAX));
}

// What the core takes for granted, apart from the id.
inline void CheckHeartbeat(const Heartbeat& beat) {
  REQUIRE(IsCleanText(beat.output, kMaxOutputBytes));
  REQUIRE(IsCleanText(beat.message, kMaxMessageBytes));
  REQUIRE(IsCleanText(beat.version, kMaxVersionBytes));
  REQUIRE(IsUtf8(beat.boot_id) && beat.boot_id.size() <= 64);
  REQUIRE(IsUtf8(beat.run_id) && beat.run_id.size() <= 64 && !beat.run_id.starts_with(' '));
  REQUIRE(beat.consecutive_failures.value_or(0) >= 0);
  REQUIRE(!beat.snooze || (*beat.snooze >= 0s && *beat.snooze <= kMaxSnooze));
}

}  // namespace heartwatch

// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is one source file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  heartwatch::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
