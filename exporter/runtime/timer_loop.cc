#include "exporter/runtime/timer_loop.h"

namespace heartwatch {

TimerLoop::TimerLoop(Engine& engine) : engine_(engine) {
  engine.WakeWhen([](const Core& core) { return core.NextTimer(); }, [this] { bell_.Ring(); });
}

void TimerLoop::Run() {
  while (!stopping_) {
    Time next = kNever;
    engine_.InSlices([&](Core& core, Time now) {
      if (!stopping_) core.FireTimers(now, 1);
      pulse_.Beat();
      next = core.NextTimer();
      return !stopping_ && next <= now;
    });
    bell_.Sleep(engine_.TimeUntil(next, Core::kTick));
  }
}

}  // namespace heartwatch
