#include "evaluator/inquiry/forecast.h"

#include "evaluator/policy/outages.h"

namespace heartwatch {
namespace {

// The horizon is long enough for a yearly job. The limit on steps is for a job that misses a run
// every minute.
constexpr Duration kFurthestDeadline = 400 * 24h;
constexpr Duration kFollowedFor = 35 * 24h;
constexpr int kMostForecastSteps = 15'000;
constexpr size_t kMostRounds = 6;

// An excerpt has no outbox, so queued pages are taken to arrive.
Incident AsIfDelivered(Incident incident, Time now) {
  for (Recipient& one : incident.recipients) {
    if (one.state != PageState::kQueued) continue;
    Transition(one, {PageState::kTaken, one.urgency}, now);
    incident.ladder.taken = true;
  }
  return incident;
}

class Forecaster {
 public:
  explicit Forecaster(const Excerpt& excerpt)
      : id_(excerpt.id),
        run_(
            excerpt.config, excerpt.state, excerpt.wall,
            [this](const Event& event) { NoteEvent(event); },
            [this](const Delivery& delivery, Time) { return NoteDelivery(delivery); }) {}

  void FailAt(Time wall) {
    Core& core = run_.core();
    std::vector<std::string> watched;
    core.fleet().ForEach([&](const Agent& agent) {
      if (!agent.IsPaused()) watched.push_back(agent.id);
    });
    for (const std::string& id : watched) core.Pause(id, false, "", run_.now()).IgnoreError();
    core.EndCutOff(run_.now());
    if (core.fleet().Find(kSelfId) != nullptr) Beat(kSelfId, Health::kHealthy, wall);
    run_.RunUntil(core.clock().FromWall(wall));
    forecast_ = {};
    rounds_ = 0;
    Beat(id_, Health::kFailed, wall);
  }

  Forecast Follow() {
    const Core& core = run_.core();
    const Time began = run_.now();
    const auto horizon = [&] {
      const bool down = forecast_.goes_down || core.incidents().OfAgent(id_) != nullptr;
      if (!down) return began + kFurthestDeadline;
      return (forecast_.goes_down ? core.clock().FromWall(forecast_.goes_down->at) : began) +
             kFollowedFor;
    };
    bool more = true;
    for (int steps = 0; more && steps < kMostForecastSteps && !forecast_.goes_on; ++steps)
      more = run_.Step(horizon());
    // Past the horizon, a change of shift may still page.
    more |= core.incidents().NextTimer() != kNever;
    if (more && !forecast_.goes_on) forecast_.whole_until = core.clock().ToWall(run_.now());
    if (const Incident* incident = core.incidents().OfAgent(id_))
      std::ranges::copy(incident->held, std::back_inserter(forecast_.held));
    std::erase_if(forecast_.held, [&](const PastHold& hold) {
      return hold.until.value_or(kNever) <= core.clock().ToWall(began);
    });
    return std::move(forecast_);
  }

 private:
  // Reports `status` with a long snooze, so that the silence afterwards does not make matters
  // worse.
  void Beat(std::string_view id, Health status, Time wall) {
    Heartbeat beat;
    beat.agent_id = id;
    beat.status = status;
    beat.snooze = run_.core().clock().FromWall(wall) - run_.now() + kFurthestDeadline + 24h;
    run_.core().Report(beat, run_.now()).IgnoreError();
  }

  void NoteEvent(const Event& event) {
    if (event.agent != id_) return;
    if (event.type == EventType::kDown && !forecast_.goes_down) forecast_.goes_down = event;
    if (event.EndsIncident() && !forecast_.ends) forecast_.ends = event;
    std::ranges::copy(event.held, std::back_inserter(forecast_.held));
  }

  // Records the pages, and ends the forecast where reminders begin to repeat.
  Result NoteDelivery(const Delivery& delivery) {
    std::vector<Forecast::Page>& pages = forecast_.pages;
    for (const PackedNotification& packed : delivery.members) {
      const Notification member = *packed;
      if (!IsPage(member.notice) || member.queued_at >= forecast_.whole_until) continue;
      const Forecast::Page page{member.queued_at, delivery.lane, member.event.agent, member.notice,
                                member.urgency};
      const auto is_alike = [&](const Forecast::Page& other) {
        return other.notice == Notice::kReminder && other.receiver == page.receiver &&
               other.about == page.about && other.urgency == page.urgency;
      };
      const bool new_round = pages.empty() || page.at > pages.back().at;
      if (new_round && (++rounds_ > kMostRounds || (page.notice == Notice::kReminder &&
                                                    std::ranges::any_of(pages, is_alike)))) {
        std::tie(forecast_.whole_until, forecast_.goes_on) = std::pair(page.at, true);
      } else {
        pages.push_back(page);
      }
    }
    return Result::kDelivered;
  }

  std::string id_;
  Forecast forecast_;
  size_t rounds_ = 0;  // A round is the pages that go out together.
  DryRun run_;
};

}  // namespace

Changes BackdropOf(const Core& core) {
  Changes state;
  state.partial = true;
  state.bookmark.clock_offsets = core.clock().offsets();
  state.bookmark.last_event = core.journal().last_id();
  state.gaps = core.fleet().gaps().all();
  state.covers = {core.rotas().last_id(), core.rotas().covers()};
  std::vector<FeedCopy>& feeds = state.feeds.emplace();
  for (const auto& [name, copy] : core.rotas().calendars().feeds()) feeds.push_back(copy);
  return state;
}

Excerpt ExcerptOf(const Agent& agent, const Core& core, Time now, Reader reader) {
  Excerpt excerpt{agent.id, core.config(), BackdropOf(core), core.clock().ToWall(now),
                  core.fleet().DependentsOf(agent.id, reader)};
  Changes& state = excerpt.state;
  state.gaps = core.fleet().GapsOf(agent).all();
  std::vector<const Agent*> agents = core.fleet().PossibleCauses(agent);
  if (!Contains(agents, &agent)) agents.push_back(&agent);
  std::set<int64_t> silences;
  for (const Agent* one : agents) {
    Agent copy = *one;
    // A cause that is well must not go down for want of heartbeats.
    const bool well = one != &agent && !one->IsDown() && !IsLate(*one, now);
    if (well) copy.interruptions.Edit().paused_at = copy.interruptions->paused_at.value_or(now);
    state.agents.push_back({static_cast<Slot>(state.agents.size()), copy});
    if (const Incident* incident = core.incidents().OfAgent(one->id); incident != nullptr && !well)
      state.incidents.push_back({incident->id(), AsIfDelivered(*incident, now)});
    core.silences().ForEachOf(*one, [&](const Silence& silence) { silences.insert(silence.id); });
  }
  for (const int64_t id : silences) state.silences.push_back({id, core.silences().all().at(id)});
  return excerpt;
}

Forecast IfNothingIsHeard(const Excerpt& excerpt) { return Forecaster(excerpt).Follow(); }

Forecast IfItFailsAt(const Excerpt& excerpt, Time wall) {
  Forecaster forecaster(excerpt);
  forecaster.FailAt(wall);
  return forecaster.Follow();
}

}  // namespace heartwatch
