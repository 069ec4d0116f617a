#include "tests/simulation/inquirer.h"

#include "evaluator/inquiry/replay.h"
#include "evaluator/load/load.h"

namespace heartwatch::simulation {
namespace {

constexpr int kQuestionsOfThePast = 20;
constexpr Duration kExactly = 2s;
constexpr Duration kDigestEvery = 30s;

// The pages of one with a parent or with dependents turn on what those others do.
bool StandsAlone(const Profile& profile) {
  const auto is_behind = [&](const Profile& other) { return other.parent == profile.id; };
  return profile.parent.empty() && profile.role != Role::kProxy && profile.role != Role::kPods &&
         std::ranges::none_of(Profiles(), is_behind);
}

}  // namespace

AgentStory Inquirer::Ask(const std::string& agent, std::optional<Time> at) {
  const Core& core = stage_.host.core();
  const Time now = stage_.host.now();
  Question question{agent, at, std::nullopt};
  if (const Agent* known = core.fleet().Find(agent))
    question.excerpt = ExcerptOf(*known, core, now);
  const Viewer viewer(*core.config(), {}, absl::UTCTimeZone(), core.clock().ToWall(now));
  return Explain(question, viewer, stage_.host.store()).value();
}

bool Inquirer::WasCutOff(const Span& span) const {
  return std::ranges::any_of(record_.failures, [&](const Failure& failure) {
    return failure.profile->role == Role::kProxy && failure.span.Overlaps(span);
  });
}

// A forecast takes every receiver to work, the other agents to be heard, and nobody to step in.
bool Inquirer::IsDisturbed(const std::string& agent, Duration since) const {
  const Span lately{since - 30min, world_.elapsed};
  const auto heard = record_.heard_at.find(agent);
  return record_.meddled_at >= since ||
         (heard != record_.heard_at.end() && heard->second >= since) ||
         record_.away.Touch({since, world_.elapsed}) ||
         (record_.wrong_clock + record_.blips).Touch(lately) ||
         std::ranges::any_of(record_.troubled,
                             [&](const Spans& spans) { return spans.Touch(lately); }) ||
         WasCutOff(lately);
}

// Those that are broken if there are any, since of the others there is little to foresee.
std::vector<std::string> Inquirer::QuietAgents() const {
  std::vector<std::string> quiet;
  for (const Profile& profile : Profiles()) {
    const std::string id(profile.id);
    if (StandsAlone(profile) && !IsDisturbed(id, world_.elapsed - 2 * kBeatEvery))
      quiet.push_back(id);
  }
  const auto is_well = [&](const std::string& id) {
    return std::ranges::none_of(record_.failures, [&](const Failure& failure) {
      return failure.agent == id && failure.span.Covers(world_.elapsed);
    });
  };
  if (!std::ranges::all_of(quiet, is_well)) std::erase_if(quiet, is_well);
  return quiet;
}

void Inquirer::Watch() {
  if (world_.elapsed < next_look_ || world_.calm) return;
  next_look_ = world_.elapsed + 1min;
  if (following_) {
    Prediction& last = predictions_.back();
    following_ = world_.elapsed < last.undisturbed.began + 2h &&
                 !IsDisturbed(last.agent, last.undisturbed.began);
    if (following_) last.undisturbed.ended = world_.elapsed;
    return;
  }
  next_look_ += chance_.Between(0s, stage_.pace.longest_rest / 4);
  const std::vector<std::string> quiet = QuietAgents();
  if (quiet.empty() || !stage_.host.awake()) return;
  const std::string& agent = chance_.Pick(quiet);
  const Time wall = stage_.host.core().clock().ToWall(stage_.host.now());
  predictions_.push_back({agent,
                          {world_.elapsed, world_.elapsed},
                          wall - World::kStart - world_.elapsed,
                          Ask(agent, std::nullopt).forecast.value_or(Forecast())});
  world_.Trace("{}: explained", agent);
  following_ = true;
  next_look_ = world_.elapsed + 1min;
}

// Other agents' messages can make a page wait for a digest. If its agent's window or silence begins
// meanwhile, the page waits for the end of that.
bool Inquirer::MayBeOvertaken(const std::string& agent, std::string_view receiver,
                              Duration written) const {
  const auto is_ahead = [&](const Message& message) {
    return kReceiverNames[message.receiver] == receiver && message.agent() != agent &&
           Span{written - kDigestEvery, written + kExactly}.Covers(message.arrived);
  };
  const auto overtakes = [&](const Hush& hush) {
    return hush.Names(agent) &&
           Span{written, written + kDigestEvery + kExactly}.Covers(hush.span.began);
  };
  return std::ranges::any_of(record_.hushes, overtakes) &&
         std::ranges::any_of(record_.messages, is_ahead);
}

void Inquirer::CheckPrediction(const Prediction& prediction) {
  const auto true_time = [&](Time wall) { return wall - World::kStart - prediction.ahead; };
  const Forecast& forecast = prediction.forecast;
  Span span{prediction.undisturbed.began + kExactly, prediction.undisturbed.ended - kBeatEvery};
  if (forecast.whole_until != kNever)
    span.ended = std::min(span.ended, true_time(forecast.whole_until) - kExactly);
  for (const Forecast::Page& page : forecast.pages) {
    if (MayBeOvertaken(prediction.agent, page.receiver, true_time(page.at)))
      span.ended = std::min(span.ended, true_time(page.at) - kExactly);
  }
  const auto are_same = [&](const Forecast::Page& page, const Message& message) {
    return message.agent() == prediction.agent &&
           kReceiverNames[message.receiver] == page.receiver &&
           message.says->notice == page.notice && message.says->urgency == page.urgency &&
           std::chrono::abs(message.written - true_time(page.at)) <= kExactly;
  };
  for (const Forecast::Page& page : forecast.pages) {
    if (!span.Covers(true_time(page.at))) continue;
    world_.Count("page foreseen");
    Require(std::ranges::any_of(record_.messages,
                                [&](auto& message) { return are_same(page, message); }),
            "foreseen-is-sent", "at {}, a page of {} was foreseen for {} at {}",
            World::Stamp(span.began), prediction.agent, page.receiver,
            World::Stamp(true_time(page.at)));
  }
  for (const Message& message : record_.messages) {
    if (!message.IsPage() || message.agent() != prediction.agent || !span.Covers(message.written))
      continue;
    Require(
        std::ranges::any_of(forecast.pages, [&](auto& page) { return are_same(page, message); }),
        "sent-is-foreseen", "at {}, nothing was said of this: {}", World::Stamp(span.began),
        message.Describe());
  }
}

void Inquirer::CheckTold(const std::string& agent, const AgentStory& story) {
  const auto are_same = [&](const PastNotification& row, const Message& message) {
    return row.agent == message.agent() && row.id == message.says->id &&
           row.receiver == kReceiverNames[message.receiver];
  };
  for (const PastNotification& row : story.told) {
    if (row.progress != Name(Progress::kDelivered)) continue;
    world_.Count("message explained");
    const auto was_taken = [&](const Message& message) {
      return are_same(row, message) && !message.refused;
    };
    Require(std::ranges::any_of(record_.messages, was_taken), "told-is-true",
            "{} never took #{} of {}", row.receiver, row.id, row.agent);
  }
  for (const Message& message : record_.messages) {
    if (message.agent() != agent || message.says->incident != story.episode.value().opened.id ||
        message.forgotten || message.says->notice == Notice::kCancel) {
      continue;
    }
    Require(std::ranges::any_of(story.told, [&](auto& row) { return are_same(row, message); }),
            "told-is-whole", "nothing is said of this: {}", message.Describe());
  }
}

void Inquirer::CheckHolds(const std::string& agent, const Episode& episode) {
  for (const PastHold& hold : episode.held) {
    const Duration from = hold.from - World::kStart;
    if (record_.wrong_clock.Touch({0s, record_.ended}) || hold.by > Hold::By::kAcknowledgement)
      continue;
    world_.Count("hold explained");
    const auto bears_it_out = [&](const Hush& hush) {
      return static_cast<int>(hush.kind) == static_cast<int>(hold.by) &&
             hush.Names(hold.cause.empty() ? agent : hold.cause) &&
             hush.span.Overlaps({from - kExactly, from + kExactly});
    };
    Require(hold.cause == kUnnamedCause || std::ranges::any_of(record_.hushes, bears_it_out),
            "hold-is-true", "no {} held {} at {}", Name(hold.by), agent, World::Stamp(from));
  }
}

// The start of an incident near a gap or a cut-off turns on heartbeats, which are not stored. Nor
// is the time at which an archived agent was declared again, or the host of an old run.
bool Inquirer::IsInHistory(const Message& page) const {
  if (page.says->notice != Notice::kDown || page.says->handed_over || page.receiver != kChat ||
      page.forgotten || page.refused || record_.wrong_clock.Touch({0s, record_.ended}))
    return false;
  const Profile& profile = ProfileOf(page.agent());
  const Span lately{page.says->since - World::kStart - 2h, page.written};
  if (profile.replicas > 1 && page.says->event.reason == Reason::kRunOverdue) return false;
  return profile.role != Role::kProxy && profile.role != Role::kPods &&
         record_.LastReturn(profile, page.written) == 0s && !record_.away.Touch(lately) &&
         !WasCutOff(lately);
}

// A proposal that pages nobody loses each incident that the replay pages, which shows them all.
void Inquirer::CheckReplay() {
  const Core& core = stage_.host.core();
  const Time wall = core.clock().ToWall(stage_.host.now());
  Proposal proposal{
      core.config(), core.config(), {}, BackdropOfReplay(core), {wall, record_.ended}};
  core.fleet().Scan("", "", [&](const Agent& agent) {
    if (agent.id != kSelfId) proposal.subjects.emplace_back(agent);
    return true;
  });
  const auto play = [&] {
    return PlayHistory(proposal, stage_.host.store(), [](const std::string&) { return true; })
        .value();
  };
  Require(play().agents.empty(), "same-file-same-pages", "a replay differs from itself");
  static const ConfigPtr kNobody = ParseConfig("defaults: {escalation: none}").value();
  proposal.config = kNobody;
  const Replay replay = play();
  for (const Message& page : record_.messages) {
    if (!IsInHistory(page)) continue;
    world_.Count("page replayed");
    const auto agent = std::ranges::find(replay.agents, page.agent(), &AgentReplay::id);
    const auto is_it = [&](const Event& down) {
      return std::chrono::abs(down.at - page.says->since) <= kBeatEvery;
    };
    Require(agent != replay.agents.end() && std::ranges::any_of(agent->lost, is_it),
            "sent-is-replayed", "the replay has no incident for this: {}", page.Describe());
  }
}

void Inquirer::Check() {
  for (const Prediction& prediction : predictions_) CheckPrediction(prediction);
  for (int asked = 0; asked < kQuestionsOfThePast && !record_.failures.empty(); ++asked) {
    const Failure& failure = chance_.Pick(record_.failures);
    const AgentStory story =
        Ask(failure.agent, World::kStart + failure.span.began + chance_.Between(0s, 30min));
    if (!story.episode) continue;
    CheckTold(failure.agent, story);
    CheckHolds(failure.agent, *story.episode);
  }
  CheckReplay();
}

}  // namespace heartwatch::simulation
