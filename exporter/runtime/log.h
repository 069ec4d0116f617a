#pragma once

#include <fmt/core.h>

#include <string_view>

namespace heartwatch {

enum class LogLevel : uint8_t { kInfo, kWarning, kError };

// Lines go to standard error from a thread of their own, so logging never blocks. If that falls far
// behind, the oldest are dropped.
void StartLog(bool json);
void Log(LogLevel level, std::string_view line);

// Waits briefly for what is queued.
void FlushLog();

template <class... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void LogError(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kError, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace heartwatch
