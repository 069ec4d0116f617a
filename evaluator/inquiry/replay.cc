#include "evaluator/inquiry/replay.h"

#include <future>
#include <numeric>

#include "evaluator/inquiry/forecast.h"
#include "evaluator/inquiry/script.h"

namespace heartwatch {
namespace {

// How much earlier history is played first. A learned schedule needs these weeks. Any other job
// needs only its last run.
constexpr Duration kLeadIn = 35 * 24h;

// Agents that cannot affect one another are played apart, which bounds the memory.
constexpr size_t kCuesInOnePlay = 20'000;
constexpr size_t kAgentsInOneRead = 2000;
constexpr int64_t kMostSteps = 30'000'000;
constexpr int64_t kMostRuns = 5'000'000;

// How one agent fares in one play.
struct AgentResult {
  std::vector<Event> events;
  std::map<std::pair<std::string, Urgency>, int64_t> pages;  // By receiver.
  std::map<int64_t, Time> paged_at;                          // By incident.
  std::vector<Episode> episodes;
};
using AgentResults = StringMap<AgentResult>;

struct Side {
  std::shared_ptr<const Config> config;
  DeclarationPtr ReplaySubject::*declaration;
  int64_t steps_left = kMostSteps;
};

std::shared_ptr<const Config> ForReplay(const Config& config) {
  auto copy = std::make_shared<Config>(config);
  copy->counts_instances = false;
  return copy;
}

// Converts the backdrop for a play, whose timeline is wall time and whose gaps come from its
// script.
Changes InWallTime(Changes backdrop, Time wall) {
  const Clock clock(std::exchange(backdrop.bookmark.clock_offsets, {}), std::nullopt, wall);
  backdrop.gaps.reset();
  for (SilenceRow& row : backdrop.silences) {
    Silence silence = *row.silence;
    silence.starts_at = clock.ToWall(std::max(silence.starts_at, silence.created_at));
    silence.until = clock.ToWall(silence.until);
    row.silence = std::make_shared<const Silence>(std::move(silence));
  }
  return backdrop;
}

// Plays the script, with each agent paused until its first report. None if the steps run out.
std::optional<AgentResults> Play(const Script& script, std::span<const ReplaySubject* const> cast,
                                 Changes start, const Span& range, Side& side) {
  for (const ReplaySubject* subject : cast) {
    Agent agent;
    agent.id = subject->id;
    agent.job = subject->job;
    agent.declaration = subject->*side.declaration;
    agent.interruptions.Edit().paused_at = agent.known_since = agent.progress_at = script.began();
    if (!subject->pushed_job.empty()) agent.pushes.Edit().job = subject->pushed_job;
    start.agents.push_back({static_cast<Slot>(start.agents.size()), agent});
  }
  AgentResults results;
  const auto on_event = [&](const Event& event) { results[event.agent].events.push_back(event); };
  const auto courier = [&](const Delivery& delivery, Time) {
    for (const PackedNotification& packed : delivery.members) {
      const Notification page = *packed;
      if (!IsPage(page.notice) || !delivery.receiver->pages()) continue;
      AgentResult& result = results[page.event.agent];
      result.paged_at.try_emplace(page.incident, page.queued_at);
      if (range.Has(page.queued_at)) ++result.pages[{delivery.lane, page.urgency}];
    }
    return Result::kDelivered;
  };
  DryRun run(side.config, std::move(start), script.began(), on_event, courier);
  if (!script.Play(run, side.steps_left)) return std::nullopt;
  // Pausing ends the open incidents, and so records what held them.
  for (const ReplaySubject* subject : cast)
    run.core().Pause(subject->id, false, "", run.now()).IgnoreError();
  for (auto& [id, result] : results) result.episodes = EpisodesOf(std::exchange(result.events, {}));
  return results;
}

const AgentResult& AgentResultOf(const AgentResults& results, const std::string& id) {
  static const AgentResult kUneventful;
  const auto found = results.find(id);
  return found == results.end() ? kUneventful : found->second;
}

// The first page of the agent's incidents that overlap `episode`, or of a cause that stood for one.
Time FirstPage(const AgentResults& results, const std::string& id, const Episode& episode,
               bool causes = true) {
  const AgentResult& result = AgentResultOf(results, id);
  Time first = kNever;
  auto own = std::ranges::lower_bound(result.episodes, episode.opened.at, {}, &Episode::until);
  for (; own != result.episodes.end() && own->Overlaps(episode); ++own) {
    if (const auto paged = result.paged_at.find(own->opened.id); paged != result.paged_at.end())
      first = std::min(first, paged->second);
    for (const PastHold& hold : own->held) {
      if (causes && hold.by == Hold::By::kCause)
        first = std::min(first, FirstPage(results, hold.cause, *own, false));
    }
  }
  return first;
}

AgentReplay Compare(const std::string& id, const std::array<AgentResults, 2>& results,
                    const Span& range) {
  AgentReplay replay{id};
  for (size_t side = 0; side < 2; ++side) {
    const AgentResult& result = AgentResultOf(results[side], id);
    for (const auto& [to, pages] : result.pages) {
      replay.pages[side] += pages;
      replay.receivers[to.first][side] += pages;
    }
    for (const Episode& episode : result.episodes) {
      const Time own = FirstPage(results[side], id, episode);
      if (!range.Has(own)) continue;
      const Time other = FirstPage(results[1 - side], id, episode);
      if (other == kNever) (side == 0 ? replay.lost : replay.added).push_back(episode.opened);
      Duration& most = side == 0 ? replay.latest : replay.soonest;
      if (other != kNever) most = std::max(most, other - own);
    }
  }
  std::erase_if(replay.receivers, [](const auto& one) { return one.second[0] == one.second[1]; });
  replay.other_urgency = replay.receivers.empty() &&
                         AgentResultOf(results[0], id).pages != AgentResultOf(results[1], id).pages;
  return replay;
}

bool Differs(const AgentReplay& replay) {
  return !replay.receivers.empty() || replay.other_urgency || !replay.lost.empty() ||
         !replay.added.empty() || replay.latest > 0s || replay.soonest > 0s;
}

// The subjects, each with the number of its family, sorted by that. A family is the agents that
// depend on one another in either configuration.
std::vector<std::pair<size_t, const ReplaySubject*>> ByFamily(const Proposal& proposal,
                                                              std::array<Resolver, 2>& resolvers) {
  const std::vector<ReplaySubject>& subjects = proposal.subjects;
  absl::flat_hash_map<std::string_view, size_t> places;
  for (size_t place = 0; place < subjects.size(); ++place) places[subjects[place].id] = place;
  std::vector<size_t> heads(subjects.size());
  std::iota(heads.begin(), heads.end(), 0);
  const auto head_of = [&](size_t place) {
    while (heads[place] != place) place = heads[place] = heads[heads[place]];
    return place;
  };
  for (size_t place = 0; place < subjects.size(); ++place) {
    for (Resolver& resolver : resolvers) {
      for (const std::string& ancestor : resolver.AncestorsOf(subjects[place].id)) {
        if (const auto other = places.find(ancestor); other != places.end())
          heads[head_of(place)] = head_of(other->second);
      }
    }
  }
  std::vector<std::pair<size_t, const ReplaySubject*>> all;
  all.reserve(subjects.size());
  for (size_t place = 0; place < subjects.size(); ++place)
    all.emplace_back(head_of(place), &subjects[place]);
  std::ranges::sort(all);
  return all;
}

// When heartwatch could hear nothing: its gaps, and the times in which it was cut off.
Spans DeafSpans(const Proposal& proposal, std::span<const Event> own_events) {
  const Clock clock(proposal.backdrop.bookmark.clock_offsets, std::nullopt, proposal.range.ended);
  std::vector<Span> spans;
  for (const Span& gap : proposal.backdrop.gaps.value_or(Spans()))
    spans.push_back({gap.ended + clock.AheadAt(gap.ended), gap.length});
  for (const Episode& episode : EpisodesOf(own_events)) {
    if (episode.opened.reason == Reason::kCutOff)
      spans.push_back(Span::Between(episode.opened.at - episode.opened.silent_for,
                                    std::min(episode.until(), proposal.range.ended)));
  }
  return Merged(std::move(spans));
}

class ReplayRunner {
 public:
  ReplayRunner(const Proposal& proposal, absl::FunctionRef<bool(const std::string&)> counts)
      : proposal_(proposal),
        counts_(counts),
        backdrop_(InWallTime(proposal.backdrop, proposal.range.ended)),
        lead_in_(proposal.range.began() - kLeadIn),
        resolvers_(ResolversOf(proposal)),
        subjects_(ByFamily(proposal, resolvers_)),
        sides_{{{ForReplay(*proposal.running), &ReplaySubject::declaration},
                {ForReplay(*proposal.config), &ReplaySubject::proposed}}} {}

  [[nodiscard]] bool IsDone() const { return next_ == subjects_.size(); }

  // Takes whole families, until the script is long enough.
  void Read(Database& database) {
    HistoryReader history(database);
    if (!deaf_) deaf_ = DeafSpans(proposal_, history.EventsOf(std::string(kSelfId), lead_in_));
    script_.emplace(lead_in_, proposal_.range.ended, *deaf_);
    cast_.clear();
    const size_t first = next_;
    while (!IsDone() && script_->size() < kCuesInOnePlay && next_ - first < kAgentsInOneRead) {
      const size_t family = subjects_[next_].first;
      const size_t cues = script_->size();
      const size_t cast = cast_.size();
      for (; !IsDone() && subjects_[next_].first == family && runs_read_ <= kMostRuns; ++next_)
        Add(*subjects_[next_].second, history);
      if (runs_read_ > kMostRuns) return;
      if (script_->size() == cues) cast_.resize(cast);
    }
    script_->Seal();
  }

  absl::Status PlayBoth() {
    const auto too_much = [](const char* what) {
      return absl::ResourceExhaustedError(std::string("the replay has more than ") + what +
                                          ", which is the limit: ask for fewer days");
    };
    if (runs_read_ > kMostRuns) return too_much("5,000,000 runs");
    if (cast_.empty()) return absl::OkStatus();
    const auto play = [&](size_t side) {
      return Play(script_.value(), cast_, backdrop_, proposal_.range, sides_[side]);
    };
    std::future<std::optional<AgentResults>> other = std::async(std::launch::async, play, 1);
    std::optional<AgentResults> before = play(0);
    std::optional<AgentResults> after = other.get();
    if (!before || !after) return too_much("30,000,000 steps");
    const std::array<AgentResults, 2> results{*std::move(before), *std::move(after)};
    for (const ReplaySubject* subject : cast_) {
      if (!counts_(subject->id)) continue;
      AgentReplay agent = Compare(subject->id, results, proposal_.range);
      for (size_t side = 0; side < 2; ++side) replay_.pages[side] += agent.pages[side];
      if (Differs(agent)) replay_.agents.push_back(std::move(agent));
    }
    return absl::OkStatus();
  }

  Replay Finish() {
    std::ranges::sort(replay_.agents, {}, &AgentReplay::id);
    return std::move(replay_);
  }

 private:
  void Add(const ReplaySubject& subject, HistoryReader& history) {
    cast_.push_back(&subject);
    const std::vector<Event> events = history.EventsOf(subject.id, lead_in_);
    if (events.empty() && !subject.has_runs) return;
    const auto settings = resolvers_[0].SettingsFor(subject.id, subject.job);
    const bool learns =
        settings->Learns() || resolvers_[1].SettingsFor(subject.id, subject.job)->Learns();
    std::vector<HistoryReader::Finish> finishes;
    if (subject.has_runs && (subject.job || settings->schedule))
      finishes = history.RunsOf(subject.id, lead_in_);
    const auto in_range =
        std::ranges::lower_bound(finishes, proposal_.range.began(), {}, &HistoryReader::Finish::at);
    if (counts_(subject.id)) {
      replay_.runs += finishes.end() - in_range;
      replay_.outages += std::ranges::count_if(events, [&](const Event& event) {
        return finishes.empty() && event.type == EventType::kDown && proposal_.range.Has(event.at);
      });
    }
    if (!learns && in_range != finishes.begin()) finishes.erase(finishes.begin(), in_range - 1);
    runs_read_ += std::ssize(finishes);
    if (finishes.empty()) return script_->AddService(subject.id, *settings, events);
    script_->AddJob(subject.id, *settings, events, std::move(finishes));
  }

  const Proposal& proposal_;
  absl::FunctionRef<bool(const std::string&)> counts_;
  Changes backdrop_;
  Time lead_in_;
  std::array<Resolver, 2> resolvers_;
  std::vector<std::pair<size_t, const ReplaySubject*>> subjects_;
  std::array<Side, 2> sides_;
  std::optional<Spans> deaf_;
  size_t next_ = 0;
  int64_t runs_read_ = 0;
  std::optional<Script> script_;
  std::vector<const ReplaySubject*> cast_;
  Replay replay_;
};

}  // namespace

ReplaySubject::ReplaySubject(const Agent& agent)
    : id(agent.id),
      job(agent.job),
      has_runs(agent.work->runs_ended > 0),
      pushed_job(agent.pushes->job),
      declaration(agent.declaration),
      proposed(agent.declaration) {}

Changes BackdropOfReplay(const Core& core) {
  Changes backdrop = BackdropOf(core);
  for (const auto& [id, silence] : core.silences().all())
    backdrop.silences.push_back({id, silence});
  backdrop.bookmark.last_silence = core.silences().last_id();
  return backdrop;
}

std::array<Resolver, 2> ResolversOf(const Proposal& proposal) {
  std::array<Resolver, 2> resolvers{Resolver(proposal.running), Resolver(proposal.config)};
  for (const ReplaySubject& subject : proposal.subjects) {
    resolvers[0].Declare(subject.id, subject.declaration);
    resolvers[1].Declare(subject.id, subject.proposed);
    for (Resolver& resolver : resolvers) resolver.SetJob(subject.id, subject.pushed_job);
  }
  return resolvers;
}

absl::StatusOr<Replay> PlayHistory(const Proposal& proposal, const StoreReader& store,
                                   absl::FunctionRef<bool(const std::string&)> counts) {
  ReplayRunner runner(proposal, counts);
  while (!runner.IsDone()) {
    // A read is kept short, as the store's log grows for as long as one lasts.
    absl::Status status = store([&](Database& database) { runner.Read(database); });
    if (status.ok()) status = runner.PlayBoth();
    if (!status.ok()) return status;
  }
  return runner.Finish();
}

}  // namespace heartwatch
