#include "evaluator/policy/off_slot.h"

namespace heartwatch {
namespace {

using HalfHours = std::chrono::duration<int64_t, std::ratio<1800>>;

constexpr Duration kSameRun = 30min;  // Reports this close are one run and its retries.
constexpr Duration kSteady = 15min;
constexpr Duration kFastClock = 2min;

std::optional<Time> NearestSlot(const Schedule& schedule, Time time) {
  const std::optional<Time> before = schedule.Latest(time);
  if (!before) return std::nullopt;
  const Time after = schedule.After(time).possible;
  return after - time < time - *before ? after : *before;
}

}  // namespace

void NoteArrival(Agent& agent, Time at) {
  if (!agent.settings->schedule) return;
  std::vector<Time>& arrivals = agent.work.Edit().arrivals;
  if (!arrivals.empty() && at - arrivals.back() < kSameRun) return;
  if (arrivals.size() == 2) arrivals.erase(arrivals.begin());
  arrivals.push_back(at);
}

std::optional<Duration> SteadyShift(const Agent& agent, const Clock& clock) {
  const Settings& settings = *agent.settings;
  if (!settings.schedule || agent.work->arrivals.size() < 2) return std::nullopt;
  const auto offset = [&](Time arrival) -> std::optional<Duration> {
    const Time wall = clock.ToWall(arrival);
    const std::optional<Time> slot = NearestSlot(*settings.schedule, wall);
    return slot ? std::optional(wall - *slot) : std::nullopt;
  };
  const std::optional<Duration> before = offset(agent.work->arrivals.front());
  const std::optional<Duration> last = offset(agent.work->arrivals.back());
  if (!before || !last || std::chrono::abs(*last - *before) > kSteady) return std::nullopt;

  // Zones differ by whole or half hours. The rest is the job's own delay.
  const Duration shift = std::chrono::floor<HalfHours>(std::min(*before, *last) + kFastClock);
  const bool tolerated = *last >= -settings.early && *last < settings.Grace();
  if (tolerated || std::chrono::abs(shift) < 1h) return std::nullopt;
  return shift;
}

}  // namespace heartwatch
