#include <malloc.h>
#include <systemd/sd-daemon.h>

#include <csignal>

#include "evaluator/base/status.h"
#include "exporter/cli/subcommands.h"
#include "exporter/runtime/log.h"
#include "exporter/service/reload_signal.h"
#include "exporter/service/service.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace heartwatch {
namespace {

// By default each of many threads may keep its last scrape's memory in an arena of its own.
void TuneAllocator() {
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

// Called before any thread starts, so that only sigtimedwait ever sees these.
sigset_t ClaimSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  return signals;
}

void RunUntilStopped(Service& service, const sigset_t& signals) {
  uint64_t watchdog_micros = 0;
  const bool watchdog = sd_watchdog_enabled(0, &watchdog_micros) > 0;
  absl::Duration tick = absl::FromChrono(Core::kTick);
  if (watchdog) tick = std::min(tick, absl::Microseconds(watchdog_micros / 2));
  const timespec timeout = absl::ToTimespec(tick);
  sd_notify(0, "READY=1");
  while (true) {
    siginfo_t sent{};
    const int signal = sigtimedwait(&signals, &sent, &timeout);
    if (signal == SIGINT || signal == SIGTERM) break;
    if (signal == SIGHUP) {
      const auto micros =
          std::chrono::floor<std::chrono::microseconds>(SteadyClock::now().time_since_epoch());
      sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", micros.count()).c_str());
      const absl::StatusOr<std::string> outcome = service.Reload("SIGHUP");
      sd_notify(0, "READY=1");
      AnswerReloadSignal(sent, outcome);
    }
    service.Tick();
    if (watchdog && service.LoopsTurning()) sd_notify(0, "WATCHDOG=1");
  }
  sd_notify(0, "STOPPING=1");
}

// Without destructors: see Service.
[[noreturn]] void Exit(int code) {
  FlushLog();
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  std::_Exit(code);
}

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  const sigset_t signals = ClaimSignals();
  TuneAllocator();
  StartLog(options.log_format == "json");
  const absl::StatusOr<std::unique_ptr<Service>> service =
      Service::Open({options.config, ProcessEnvironment(), options.listen, options.data_dir});
  if (const absl::Status started = service.ok() ? (*service)->Start() : service.status();
      !started.ok()) {
    LogError("cannot start: {}", Cause(started));
    Exit(1);
  }
  RunUntilStopped(**service, signals);
  if (!(*service)->Stop()) {
    LogError("stopped, but the store did not take the last changes");
    Exit(1);
  }
  LogInfo("stopped");
  Exit(0);
}

}  // namespace heartwatch
