#include "exporter/runtime/timer_loop.h"

namespace heartwatch {
namespace {

constexpr size_t kTimersPerSlice = 250;

}  // namespace

TimerLoop::TimerLoop(Engine& engine) : engine_(engine) {
  engine.WakeWhen([](const Core& core) { return core.NextTimer(); }, [this] { bell_.Ring(); });
}

void TimerLoop::Run() {
  while (!stopping_) {
    const Time next = engine_.With([&](Core& core, Time now) {
      if (!stopping_) core.FireTimers(now, kTimersPerSlice);
      return core.NextTimer();
    });
    pulse_.Beat();
    engine_.GiveWay();
    bell_.Sleep(engine_.TimeUntil(next, Core::kTick));
  }
}

}  // namespace heartwatch
