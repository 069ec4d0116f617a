#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

struct Fault {
  std::string_view name;
  void (*inject)(Stage&);
};

namespace {

// While heartwatch is stopped, only the wall clock can measure time. So it is not stopped while
// that is in doubt, or its last step is not stored.
void StopHeartwatch(Stage& on, bool cleanly) {
  if (on.record.wrong_clock.Touch({on.host.safe_until(), on.world.elapsed})) return;
  on.host.Stop(cleanly, on.world.Spread(1ms, 20min));
}

// For `length`, or else for good. With two wrong readings in one period of a job, none is trusted.
void StepClock(Stage& on, Duration by, std::optional<Duration> length) {
  World& world = on.world;
  if (!on.host.awake() || on.record.wrong_clock.Touch({world.elapsed - 1h, world.elapsed})) return;
  if (world.OneIn(2)) by = -by;
  world.Trace("the clock steps by {} s for {} s", Seconds(by), Seconds(length.value_or(kForever)));
  on.record.wrong_clock.Add({world.elapsed, world.elapsed + length.value_or(0s) + 1min});
  world.clock_error += by;
  if (!length) world.days_ahead += by;
  on.team.Look();
  if (length) world.After(*length, [&world, by] { world.clock_error -= by; });
}

// In a quarter the clocks change, and no job could agree with a wrong calendar on when that is.
void StepCalendar(Stage& on) {
  StepClock(on, 24h, on.pace.has_undeclared_jobs ? std::optional<Duration>(1min) : std::nullopt);
}

void PauseHeartwatch(Stage& on) {
  const Duration now = on.world.elapsed;
  if (!on.record.wrong_clock.Touch({now, now})) on.host.Pause(on.world.Spread(3s, 20min));
}

void BreakReceivers(Stage& on) {
  const Trouble& trouble = on.world.Pick(Troubles());
  const Duration length = on.world.Between(10s, 25min);
  const size_t odds = 1 + on.world.Below(4);
  for (uint8_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (on.world.OneIn(odds)) on.receivers.Break(ReceiverId{receiver}, trouble, length);
  }
}

// Only what the operator has been paged for, and has not acknowledged yet.
void Acknowledge(Stage& on) {
  const Duration now = on.world.elapsed;
  for (const Failure& failure : on.record.failures) {
    if (!failure.span.Covers(now) || on.world.OneIn(2)) continue;
    const auto holds = [&](const Hush& hush) {
      return hush.agent == failure.agent && hush.span.Covers(now);
    };
    const auto told = [&](const Message& message) {
      return message.IsPage() && message.agent() == failure.agent && message.says->cause.empty() &&
             message.written >= failure.span.began;
    };
    if (std::ranges::any_of(on.record.hushes, holds) ||
        std::ranges::none_of(on.record.messages, told))
      continue;
    if (on.host.Operate(
            [&](Core& core, Time at) { return core.Acknowledge(failure.agent, "", "", at); })) {
      on.record.hushes.push_back(
          {Hush::Kind::kAcknowledgement, failure.agent, {now, now + kAckTimeout}});
    }
  }
}

void AddSilence(Stage& on) {
  World& world = on.world;
  Silence silence;
  silence.created_by = "on-call";
  silence.match = world.OneIn(8) ? "*" : world.Pick(Profiles()).id;
  const Duration length = world.Between(1s, 40min);
  if (!on.host.Operate([&](Core& core, Time now) {
        silence.id = core.AddSilence(silence, length, now).value();
        return absl::OkStatus();
      })) {
    return;
  }
  world.Trace("{}: silenced until {}", silence.match, World::Stamp(world.elapsed + length));
  // A match has one silence at a time, which keeps its id.
  const auto end_hush = [&on, match = silence.match] {
    for (Hush& hush : on.record.hushes) {
      if (hush.kind == Hush::Kind::kSilence && hush.agent == match && !hush.planned)
        hush.span.ended = std::min(hush.span.ended, on.world.elapsed);
    }
  };
  end_hush();
  on.record.hushes.push_back(
      {Hush::Kind::kSilence, silence.match, {world.elapsed, world.elapsed + length}});
  world.After(world.Between(0s, 3 * length), [&on, end_hush, silence] {
    if (!on.host.Operate([&](Core& core, Time now) { return core.RemoveSilence(silence.id, now); }))
      return;
    on.world.Note(silence.match, "lifted silence");
    end_hush();
  });
}

void Unacknowledge(Stage& on) {
  const Duration now = on.world.elapsed;
  for (Hush& hush : on.record.hushes) {
    const auto undo = [&](Core& core, Time at) {
      return core.Unacknowledge(hush.agent, "", "", at);
    };
    if (hush.kind == Hush::Kind::kAcknowledgement && hush.span.Covers(now) && on.host.Operate(undo))
      hush.span.ended = now;
  }
}

void PlanWork(Stage& on) {
  const Duration from = on.world.elapsed + on.world.Between(1s, 1h);
  on.Plan(on.world.Pick(Profiles()).id, {from, from + on.world.Between(1min, 40min)}, true);
}

// Half the time its server is down, and the last copy must do.
void ReadFeed(Stage& on) {
  on.host.Operate([&](Core& core, Time now) {
    using Read = absl::StatusOr<CalendarPtr>;
    core.TakeFeed("closed",
                  on.world.OneIn(2) ? Read(ClosedTimes()) : absl::UnavailableError("HTTP 500"),
                  now);
    return absl::OkStatus();
  });
}

// Tidies away the pods that are gone.
void Archive(Stage& on) {
  for (Failure& failure : on.record.failures) {
    if (failure.profile->role == Role::kPods && failure.span.Covers(on.world.elapsed) &&
        failure.span.began + Stage::kRetryFor < on.world.elapsed &&
        on.host.Operate([&](Core& core, Time now) { return core.Archive(failure.agent, now); })) {
      on.Mend(failure);
    }
  }
}

// An acknowledgement ends with its incident.
void RenameJobs(Stage& on) {
  const Duration now = on.world.elapsed;
  if (!on.host.awake()) return;
  const Rename rename{now, on.host.core().outbox().last_id()};
  if (!on.host.Blunder(Edition::kJobsRenamed)) return;
  on.record.renames.push_back(rename);
  for (Hush& hush : on.record.hushes) {
    if (hush.kind == Hush::Kind::kAcknowledgement && ProfileOf(hush.agent).IsJob() &&
        !ProfileOf(hush.agent).habit)
      hush.span.ended = std::min(hush.span.ended, now);
  }
}

// A clock that stays wrong is so by a whole day. With any other error, no cron job is on time.
constexpr std::array<Fault, 18> kFaults{{
    {"restart", [](Stage& on) { StopHeartwatch(on, true); }},
    {"crash", [](Stage& on) { StopHeartwatch(on, false); }},
    {"pause", PauseHeartwatch},
    {"clock glitch", [](Stage& on) { StepClock(on, on.world.Between(1h, 48h), 1s); }},
    {"clock wrong for minutes",
     [](Stage& on) { StepClock(on, on.world.Spread(1s, 48h), on.world.Spread(1s, 3min)); }},
    {"clock step", StepCalendar},
    {"disk failure", [](Stage& on) { on.host.FailDisk(on.world.Spread(1s, 10min)); }},
    {"receivers break", BreakReceivers},
    {"reload", [](Stage& on) { on.host.Reload(on.world.Pick(kEditions)); }},
    {"reload that renames", RenameJobs},
    {"reload with longer limits", [](Stage& on) { on.host.Blunder(Edition::kLongerLimits); }},
    {"operator silences", AddSilence},
    {"operator acknowledges", Acknowledge},
    {"operator archives", Archive},
    {"operator takes it back", Unacknowledge},
    {"operator plans work", PlanWork},
    {"operator covers", [](Stage& on) { on.team.SwapShift(); }},
    {"feed is read", ReadFeed},
}};

}  // namespace

std::vector<std::string_view> FaultNames() {
  std::vector<std::string_view> names(kFaults.size());
  std::ranges::transform(kFaults, names.begin(), &Fault::name);
  for (const Trouble& trouble : Troubles()) names.push_back(trouble.name);
  return names;
}

// Each seed has only some kinds of fault, so that none always hides another. They come in
// clusters, and half of them wait until heartwatch has just acted and so has most to lose.
Story PlayFaults(Stage& stage) {
  World& world = stage.world;
  std::vector<const Fault*> kinds{&world.Pick(kFaults)};
  for (const Fault& fault : kFaults) {
    if (world.OneIn(2)) kinds.push_back(&fault);
  }
  const Duration longest_lull = world.Between(stage.pace.longest_lull / 8, stage.pace.longest_lull);
  co_await world.Sleep(2 * kBeatEvery);
  while (!world.calm) {
    const Fault& fault = *world.Pick(kinds);
    world.Note("FAULT", fault.name);
    fault.inject(stage);
    co_await world.Sleep(world.Spread(1ms, longest_lull));
    for (int left = world.OneIn(2) ? 400 : 0; left > 0 && !stage.host.writing(); --left) {
      co_await world.Sleep(300ms);
    }
  }
}

}  // namespace heartwatch::simulation
