#include "exporter/runtime/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "evaluator/base/json.h"
#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr size_t kQueuedLines = 4096;
constexpr std::array kLevels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};

bool as_json = false;

}  // namespace

void StartLog(bool json) {
  as_json = json;
  spdlog::init_thread_pool(kQueuedLines, 1);
  auto logger = spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("heartwatch");
  logger->set_pattern(json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","msg":%v})"
                           : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                      spdlog::pattern_time_type::utc);
  spdlog::set_default_logger(std::move(logger));
}

void Log(LogLevel level, std::string_view line) {
  const std::string text = OneLine(line);
  spdlog::log(kLevels[static_cast<size_t>(level)], "{}", as_json ? Dump(text) : text);
}

// Once the flush has left the queue, every line before it has been written.
void FlushLog() {
  spdlog::default_logger()->flush();
  for (int waits = 0; waits < 500 && spdlog::thread_pool()->queue_size() > 0; ++waits) {
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace heartwatch
