#include "exporter/runtime/engine.h"

#include <thread>

namespace heartwatch {

Engine::Engine(const ConfigPtr& config, Changes stored, Core::Listeners listeners, Clocks clocks)
    : clocks_(std::move(clocks)),
      start_(clocks_),
      core_(config, std::move(stored), start_.wall, std::move(listeners)),
      started_at_(core_.clock().now()),
      config_(config) {}

Engine::Start::Start(const Clocks& clocks) {
  const auto exact = clocks.wall();
  wall = std::chrono::floor<Duration>(exact);
  since_boot = clocks.since_boot() - (exact - wall);
}

Time Engine::Observe() {
  return core_.Observe(std::chrono::floor<Duration>(clocks_.since_boot() - start_.since_boot),
                       std::chrono::floor<Duration>(clocks_.wall()));
}

std::chrono::nanoseconds Engine::TimeUntil(Time due, Duration longest) const {
  const std::chrono::nanoseconds uptime = clocks_.since_boot() - start_.since_boot;
  const Time now = started_at_ + std::chrono::floor<Duration>(uptime);
  return std::max<std::chrono::nanoseconds>(
      std::clamp(due, now, now + longest) - started_at_ - uptime, 0ns);
}

Engine::Turn::Turn(Engine& engine) : engine_(engine) {
  if (engine.mutex_.TryLock()) return;
  ++engine.waiting_;
  engine.mutex_.Lock();
  --engine.waiting_;
}

Engine::Turn::~Turn() {
  engine_.WakeLoops();
  engine_.mutex_.Unlock();
}

// A mutex is not fair: whoever has just released it would win it back every time.
void Engine::GiveWay() const {
  if (waiting_ > 0) std::this_thread::sleep_for(50us);
}

void Engine::WakeLoops() {
  for (Loop& loop : loops_) {
    const Time due = loop.due(core_);
    if (due < std::exchange(loop.last_due, due)) loop.wake();
  }
}

void Engine::WakeWhen(Time (*due)(const Core&), std::function<void()> wake) {
  const MutexLock lock(mutex_);
  loops_.push_back({due, std::move(wake)});
}

void Engine::Scan(const std::set<std::string>& prefixes, std::string after, Visitor visit,
                  Among among) {
  bool wanted = true;
  for (auto prefix = prefixes.begin(); wanted && prefix != prefixes.end(); GiveWay()) {
    bool cut_short = false;
    With([&](const Core& core, Time now) {
      Slice slice;
      const Agent* last = nullptr;
      core.fleet().Scan(
          *prefix, after,
          [&](const Agent& agent) {
            last = &agent;
            wanted = visit(agent, core, now);
            cut_short = !slice.HasRoom();
            return wanted && !cut_short;
          },
          among);
      if (last != nullptr) after = last->id;
    });
    if (!cut_short) ++prefix;
  }
}

void Engine::Reconfigure(const ConfigPtr& config) {
  With([&](Core& core, Time now) { core.Reconfigure(config, now); });
  const MutexLock lock(config_mutex_);
  config_ = config;
}

ConfigPtr Engine::config() const {
  const MutexLock lock(config_mutex_);
  return config_;
}

}  // namespace heartwatch
