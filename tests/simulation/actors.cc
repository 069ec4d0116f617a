#include "tests/simulation/service.h"

namespace heartwatch::simulation {

struct Plot {
  std::string_view name;
  Story (Service::*story)();
  size_t weight;
  bool (*suits)(const Profile&);
};

namespace {

bool IsService(const Profile& profile) { return profile.role == Role::kService; }
bool IsWorker(const Profile& profile) { return profile.role == Role::kWorker; }
bool IsLone(const Profile& profile) { return IsService(profile) && profile.replicas == 1; }

// Replicas with no id at all look like a crashloop when they start.
bool IsTellable(const Profile& profile) {
  return IsLone(profile) || (IsService(profile) && profile.identity != Identity::kNone);
}

// Only an `instance` keeps one replica's health apart from the others'.
bool HasOwnHealth(const Profile& profile) {
  return IsLone(profile) || (IsService(profile) && profile.identity > Identity::kBootId);
}

constexpr std::array<Plot, 13> kPlots{{
    {"deploy", &Service::Deploy, 8, IsTellable},
    {"single restart", &Service::Restart, 2, IsService},
    {"scale-out", &Service::ScaleOut, 4,
     [](const Profile& profile) { return IsTellable(profile) && !IsLone(profile); }},
    {"scale to zero", &Service::Work, 5, IsWorker},
    {"crash with work in hand", &Service::LoseWork, 1, IsWorker},
    {"hiccup", &Service::Hiccup, 2, HasOwnHealth},
    {"death", &Service::Die, 2, [](const Profile& profile) { return profile.AlwaysOn(); }},
    {"looping process", &Service::Crashloop, 1,
     [](const Profile& profile) { return IsService(profile) || IsWorker(profile); }},
    {"lost replicas", &Service::LoseReplicas, 3,
     [](const Profile& profile) { return profile.min_instances > 0; }},
    {"ailment", &Service::Ail, 2, HasOwnHealth},
    {"slow progress", &Service::SucceedRarely, 1, IsLone},
    {"worsening", &Service::Worsen, 1, IsLone},
    {"on and off", &Service::Flap, 1, IsLone},
}};

}  // namespace

std::vector<std::string_view> ServiceStoryNames() {
  std::vector<std::string_view> names(kPlots.size());
  std::ranges::transform(kPlots, names.begin(), &Plot::name);
  return names;
}

Story PlayService(Stage& stage, const Profile& profile) {
  World& world = stage.world;
  std::vector<const Plot*> plots;
  for (const Plot& plot : kPlots) {
    if (plot.suits(profile)) plots.insert(plots.end(), plot.weight, &plot);
  }
  Service service(stage, profile);
  co_await world.Sleep(kCrashloopWindow + kBeatEvery, stage.pace.longest_rest);
  while (!world.calm) {
    // A gateway has only its death to tell, which must not hide all else.
    if (profile.role != Role::kGateway || world.OneIn(3)) {
      const Plot& plot = *world.Pick(plots);
      world.Note(profile.id, plot.name);
      co_await (service.*plot.story)();
    }
    co_await stage.Rest();
  }
  co_await world.Sleep(kForever);
}

Story PlayProxy(Stage& stage, const Profile& profile) {
  World& world = stage.world;
  while (true) {
    co_await stage.Rest();
    if (world.calm) co_return;
    if (world.OneIn(2)) continue;
    co_await stage.AimAtSlot(profile);
    stage.blocked.push_back(&profile);
    if (world.OneIn(3)) {
      world.Note("proxy", "blip");
      const Duration length = world.Between(1s, 30s);
      stage.record.blips.Add({world.elapsed, world.elapsed + length});
      co_await world.Sleep(length);
    } else {
      world.Note("proxy", "dead proxy");
      Failure& failure = stage.Break(profile.id, "cut-off", profile.Threshold());
      failure.blocks = true;
      co_await world.Sleep(world.OneIn(3) ? 30s : 10min, world.OneIn(3) ? 10min : 40min);
      stage.Mend(failure);
    }
    std::erase(stage.blocked, &profile);
  }
}

// One pod after another, each under an id of its own.
Story PlayPod(Stage& stage, const Profile& profile, size_t slot) {
  World& world = stage.world;
  for (int serial = 1;; ++serial) {
    Heartbeat beat;
    beat.agent_id = fmt::format("{}{}-{}", profile.id, slot, serial);
    Process pod(stage, profile, beat);
    co_await world.Sleep(3min, stage.pace.longest_rest / 2);
    if (world.calm) co_await world.Sleep(kForever);
    if (world.OneIn(6)) {
      world.Note(beat.agent_id, "pod vanishes");
      stage.Break(beat.agent_id, "heartbeat-stale", profile.Threshold()).ambiguous = !pod.known();
      continue;
    }
    if (world.OneIn(12)) {
      world.Note(beat.agent_id, "pod fails");
      Failure& failure = stage.Break(beat.agent_id, "failed", Stage::kRetryFor);
      pod.Change().status = Health::kFailed;
      pod.Stop({}, [&failure, &profile, known = pod.known()](bool answered) {
        if (answered) return;
        std::tie(failure.symptom, failure.patience) =
            std::pair("heartbeat-stale", profile.Threshold());
        failure.ambiguous = !known;
      });
      continue;
    }
    world.Note(beat.agent_id, "pod stops");
    pod.Stop(0, [&stage, id = beat.agent_id, at = world.elapsed](bool answered) {
      if (answered) return;
      Failure& unheard = stage.Break(id, "heartbeat-stale", 0s);
      unheard.span.began = at;
      unheard.ambiguous = true;
    });
  }
}

}  // namespace heartwatch::simulation
