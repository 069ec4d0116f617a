#include "tests/simulation/team.h"

namespace heartwatch::simulation {

void Team::SwapShift() {
  const Duration today = world_.elapsed + world_.days_ahead;
  const Duration from = today - world_.elapsed % 1min + world_.Between(0s, 30min) / 1min * 1min;
  const Swap swap{world_.Pick(kMembers),
                  {std::max(from, today), from + world_.Between(2min, 90min) / 1min * 1min}};
  const auto has_right_clock = [this] {
    return !record_.wrong_clock.Touch({world_.elapsed, world_.elapsed});
  };
  absl::StatusOr<Cover> cover;
  const auto add = [&](Core& core, Time now) {
    cover = core.AddCover({0, "rota", std::string(kReceiverNames[swap.member]),
                           World::kStart + from, World::kStart + swap.span.ended},
                          now);
    return cover.status();
  };
  if (!has_right_clock() || !host_.Operate(add)) return;
  // To ask again for the cover that stands adds none.
  if (cover->id <= last_cover_) return;
  last_cover_ = cover->id;
  world_.Trace("{} covers from {} until {}", cover->member, World::Stamp(from),
               World::Stamp(swap.span.ended));
  Swap& kept = swaps_.emplace_back(swap);
  Look();
  world_.After(world_.Between(1s, 3h), [=, this, &kept, id = cover->id] {
    const auto remove = [&](Core& core, Time now) { return core.RemoveCover("rota", id, now); };
    if (!has_right_clock() || !host_.Operate(remove)) return;
    world_.Note("rota", "removed cover");
    kept.span.ended = world_.elapsed + world_.days_ahead;
    Look();
  });
}

// Shifts change on the minute. A cover need not, if the calendar has gone back over it.
Story Team::Play() {
  while (true) {
    co_await world_.Sleep(1min);
    Look();
    for (const Swap& swap : swaps_) {
      for (const Duration edge : {swap.span.began, swap.span.ended}) {
        const Duration wait = edge - world_.elapsed - world_.days_ahead;
        if (wait > 0s && wait < 1min) world_.After(wait, [this] { Look(); });
      }
    }
  }
}

void Team::Look(bool last) {
  ReceiverId now = kMembers[static_cast<size_t>(world_.elapsed / kShift) % kMembers.size()];
  for (const Swap& swap : swaps_) {
    if (swap.span.Covers(world_.elapsed + world_.days_ahead)) now = swap.member;
  }
  if (now != on_call_) {
    world_.Trace("{} comes on call", kReceiverNames[now]);
    record_.off_call[now].Add({off_since_[now], world_.elapsed});
    off_since_[std::exchange(on_call_, now)] = world_.elapsed;
  }
  for (const ReceiverId member : kMembers) {
    if (last && member != on_call_) record_.off_call[member].Add({off_since_[member]});
  }
}

}  // namespace heartwatch::simulation
