#include "evaluator/inquiry/story.h"

#include <fmt/core.h>

#include "evaluator/incidents/evidence.h"
#include "evaluator/inquiry/expectations.h"
#include "evaluator/notify/complaint.h"

namespace heartwatch {
namespace {

// Somebody who asks about a time seldom has it to the minute.
constexpr Duration kNearEnough = 24h;

void Append(Sentences more, Sentences& to) { std::ranges::move(more, std::back_inserter(to)); }

class StoryBuilder {
 public:
  StoryBuilder(const Question& question, const Viewer& viewer)
      : question_(question), viewer_(viewer), moment_(question.at.value_or(viewer.wall())) {
    if (const std::optional<Excerpt>& excerpt = question.excerpt) {
      core_.emplace(excerpt->config, excerpt->state, excerpt->wall);
      agent_ = core_->fleet().Find(question.id);
    }
  }

  [[nodiscard]] bool IsAboutFuture() const { return agent_ != nullptr && moment_ > viewer_.wall(); }

  void Read(Database& database) {
    around_ = ReadNearbyHistory(database, question_.id, moment_);
    std::optional<Episode>& episode = around_.episode;
    if (episode && question_.at &&
        (moment_ + kNearEnough < episode->opened.at || moment_ - kNearEnough > episode->until())) {
      episode.reset();
    }
    if (!episode) return;
    const Incident* open = agent_ != nullptr ? core_->incidents().OfAgent(agent_->id) : nullptr;
    if (open != nullptr && open->id() == episode->opened.id)
      std::ranges::copy(open->held, std::back_inserter(episode->held));
    AddTold(around_.told);
    std::set<std::string> causes;
    for (PastHold& hold : episode->held) {
      if (hold.cause == kUnnamedCause) hold.cause = CauseAt(hold.from, database);
      if (hold.by == Hold::By::kCause && viewer_.SeesAgent(hold.cause) &&
          causes.insert(hold.cause).second)
        AddTold(ReadNearbyHistory(database, hold.cause, hold.from).told);
    }
    story_.episode = episode;
  }

  AgentStory Tell() {
    if (IsAboutFuture()) {
      TellOfFuture();
    } else {
      story_.summary = question_.at && moment_ <= viewer_.wall() ? StateThen() : StateNow();
      if (agent_ != nullptr)
        Add("Expected", ExpectationsOf(*agent_, *core_, question_.at, viewer_));
      Add("Heard", Heard());
      if (story_.episode) TellOfIncident(*story_.episode);
      if (agent_ != nullptr && !question_.at) TellWhatComesNext();
    }
    return std::move(story_);
  }

 private:
  void Add(std::string_view title, Sentences sentences) {
    if (!sentences.empty()) story_.parts.push_back({title, std::move(sentences)});
  }

  // Finds a cause that an event left unnamed, for a tenant's sake: the furthest that was down then.
  std::string CauseAt(Time time, Database& database) const {
    std::string found(kUnnamedCause);
    if (agent_ == nullptr) return found;
    for (const Agent* cause : core_->fleet().PossibleCauses(*agent_)) {
      const std::optional<Episode> its = ReadNearbyHistory(database, cause->id, time).episode;
      if (its && its->opened.at <= time && time <= its->until()) found = cause->id;
    }
    return found;
  }

  void AddTold(const std::vector<PastNotification>& rows) {
    std::ranges::copy_if(rows, std::back_inserter(story_.told), [&](const PastNotification& row) {
      return row.notice != Name(Notice::kCancel) && viewer_.SeesReceiver(row.receiver);
    });
  }

  [[nodiscard]] std::string Subject() const { return AsCode(question_.id); }
  [[nodiscard]] Time ToWall(Time time) const { return core_->clock().ToWall(time); }

  [[nodiscard]] std::string WhoKnows() const {
    std::vector<std::string> receivers;
    for (const PastNotification& row : story_.told) {
      if (row.IsPage() && row.progress == Name(Progress::kDelivered))
        AddMissing({row.receiver}, receivers);
    }
    if (receivers.empty())
      return viewer_.SeesAll() ? "Nobody was paged." : "None of your receivers was paged.";
    return fmt::format("{} {} paged.", ListedAsCode(receivers),
                       receivers.size() == 1 ? "was" : "were");
  }

  [[nodiscard]] std::string StateNow() const {
    if (agent_ == nullptr) {
      if (!around_.unwatched)
        return fmt::format("heartwatch does not know {}, so nothing about it pages.", Subject());
      return fmt::format("{} was archived on {}, so nothing about it pages until it reports again.",
                         Subject(), viewer_.When(around_.unwatched->at));
    }
    const Time now = core_->clock().now();
    switch (const Condition condition = ConditionOf(*agent_, now)) {
      case Condition::kDown: {
        const Evidence evidence =
            GatherEvidence(*agent_, *agent_->holding.First(), core_->fleet(), now);
        return fmt::format("{} is down: it {}. {}", Subject(),
                           Complaint(evidence, *agent_->settings, Markup(Dialect::kPlain)),
                           WhoKnows());
      }
      case Condition::kPaused:
        return fmt::format(
            "{} has been paused since {}, until {}.", Subject(),
            viewer_.When(ToWall(agent_->interruptions->paused_at.value_or(now))),
            agent_->interruptions->manual_resume ? "it is resumed by hand" : "it next reports");
      case Condition::kExpected:
        return fmt::format("{} has yet to report, and is not overdue.", Subject());
      case Condition::kUp:
        return fmt::format("{} is up, so it pages nobody.", Subject());
      default:
        return fmt::format("{} is {} but not down, so it pages nobody.", Subject(),
                           Name(condition));
    }
  }

  [[nodiscard]] std::string StateThen() const {
    const std::string then = fmt::format("On {}, {}", viewer_.When(moment_), Subject());
    const std::optional<Episode>& episode = story_.episode;
    if (episode && episode->opened.at <= moment_ && moment_ <= episode->until())
      return fmt::format("{} was {}. {}", then, episode->flaps > 0 ? "flapping" : "down",
                         WhoKnows());
    const std::optional<Event>& unwatched = around_.unwatched;
    const bool since_known = agent_ != nullptr && ToWall(agent_->known_since) <= moment_;
    if (unwatched && (unwatched->type == EventType::kPaused || !since_known)) {
      return fmt::format("{} was not watched: it was {} on {}.", then,
                         unwatched->type == EventType::kPaused ? "paused" : "archived",
                         viewer_.When(unwatched->at));
    }
    if (moment_ < viewer_.wall() - viewer_.config().event_retention)
      return fmt::format("History is kept for {}, so nothing is known of {} on {}.",
                         FormatDuration(viewer_.config().event_retention), Subject(),
                         viewer_.When(moment_));
    if (!since_known && !(episode && episode->opened.at <= moment_) && around_.runs.empty())
      return then + " was not known to heartwatch.";
    return then + " was not down, so it paged nobody.";
  }

  [[nodiscard]] Sentences Heard() const {
    Sentences sentences;
    if (agent_ != nullptr && ToWall(agent_->LastHeard()) <= moment_) {
      sentences.push_back(agent_->heard_at ? fmt::format("Its last report came on {}.",
                                                         viewer_.When(ToWall(*agent_->heard_at)))
                                           : "It has never reported.");
    }
    if (agent_ != nullptr && !question_.at) {
      for (const Run& run :
           std::span(agent_->work->runs).first(std::min<size_t>(agent_->work->runs.size(), 3)))
        sentences.push_back(
            fmt::format("A run has been open since {}.", viewer_.When(ToWall(run.started))));
    }
    for (const EndedRun& run : around_.runs) sentences.push_back(RunInWords(run, viewer_));
    if (const std::optional<Span> gap = GapThatMatters()) {
      sentences.push_back(fmt::format(
          "heartwatch was not listening from {} until {}, which does not count as its silence.",
          viewer_.When(ToWall(gap->began())), viewer_.When(ToWall(gap->ended))));
    }
    Append(question_.refusals, sentences);
    return sentences;
  }

  // The last gap since the agent was heard, or for a moment before that, within the hour before.
  [[nodiscard]] std::optional<Span> GapThatMatters() const {
    if (agent_ == nullptr) return std::nullopt;
    const Time moment = core_->clock().FromWall(moment_);
    const Time from = agent_->LastHeard() <= moment ? agent_->LastHeard() : moment - 1h;
    std::optional<Span> last;
    for (const Span& gap : EndingAfter(from, core_->fleet().gaps().all())) {
      if (gap.began() <= moment) last = gap;
    }
    return last;
  }

  void TellOfIncident(const Episode& episode) {
    const bool then = episode.opened.at <= moment_ && moment_ <= episode.until();
    Add(then           ? "The incident"
        : question_.at ? "The nearest incident"
                       : "The last incident",
        CourseInWords(episode, viewer_));
    Sentences held;
    const std::optional<Hold> lasting =
        agent_ != nullptr ? core_->HoldOf(*agent_, core_->clock().now()) : std::nullopt;
    for (const PastHold& hold : episode.held)
      held.push_back(HoldInWords(
          hold, viewer_, lasting && lasting->by == hold.by ? ToWall(lasting->until) : kNever));
    Add("What held its pages", std::move(held));
    Sentences told = ToldInWords(story_.told, question_.id, viewer_);
    if (told.empty()) told.push_back(WhoKnows() + WhyNoStepFired(episode));
    Add("Who was told", std::move(told));
  }

  [[nodiscard]] std::string WhyNoStepFired(const Episode& episode) const {
    if (agent_ == nullptr || !episode.held.empty()) return "";
    const std::string route = viewer_.Route(*agent_->settings->escalation);
    return fmt::format(" Its route is now to {}.", route);
  }

  void TellWhatComesNext() {
    const Forecast& forecast = Keep(IfNothingIsHeard(question_.excerpt.value()));
    Sentences sentences;
    if (forecast.goes_down)
      sentences.push_back(
          fmt::format("It would go down on {}.", viewer_.When(forecast.goes_down->at)));
    if (forecast.goes_down || agent_->IsDown()) {
      Append(Foreseen(forecast), sentences);
    } else {
      sentences.emplace_back("Its silence would page nobody.");
    }
    Add("If nothing more is heard", std::move(sentences));
  }

  void TellOfFuture() {
    const Forecast& forecast = Keep(IfItFailsAt(question_.excerpt.value(), moment_));
    std::vector<std::string> first;
    for (const Forecast::Page& page : forecast.pages) {
      if (page.at - forecast.pages[0].at < 1min) AddMissing({page.receiver}, first);
    }
    const Duration wait = first.empty() ? 0s : forecast.pages[0].at - moment_;
    story_.summary = fmt::format(
        "If {} failed on {}, {} would be paged{}.", Subject(), viewer_.When(moment_),
        first.empty() ? "nobody" : ListedAsCode(first),
        first.empty() ? (forecast.goes_down ? "" : ", as it is paused until it is resumed by hand")
        : wait < 5s   ? " at once"
                      : " after " + RoughDuration(wait));
    Add("Expected", ExpectationsOf(*agent_, *core_, question_.at, viewer_));
    if (forecast.goes_down) Add("If it failed then", Foreseen(forecast));
  }

  const Forecast& Keep(Forecast forecast) {
    std::erase_if(forecast.pages, [&](const Forecast::Page& page) {
      return !viewer_.SeesReceiver(page.receiver) || !viewer_.SeesAgent(page.about);
    });
    return story_.forecast.emplace(std::move(forecast));
  }

  [[nodiscard]] Sentences Foreseen(const Forecast& forecast) const {
    Sentences sentences;
    for (const PastHold& hold : forecast.held) {
      if (hold.from >= viewer_.wall() && hold.by != Hold::By::kCause)
        sentences.push_back("Its pages would wait. " + HoldInWords(hold, viewer_));
    }
    Append(ForecastInWords(forecast, question_.id, viewer_), sentences);
    if (const int64_t behind = question_.excerpt.value().dependents;
        behind > 0 && question_.id != kSelfId) {
      sentences.push_back(fmt::format(
          "It has {} behind it. The steps of any that fell silent too would page about it.",
          Counted(behind, "agent")));
    }
    return sentences;
  }

  const Question& question_;
  const Viewer& viewer_;
  Time moment_;
  std::optional<Core> core_;  // Built from the excerpt, as things stand.
  const Agent* agent_ = nullptr;
  NearbyHistory around_;
  AgentStory story_;
};

}  // namespace

absl::StatusOr<AgentStory> Explain(const Question& question, const Viewer& viewer,
                                   const StoreReader& store) {
  StoryBuilder builder(question, viewer);
  if (!builder.IsAboutFuture()) {
    const absl::Status read = store([&](Database& database) { builder.Read(database); });
    if (!read.ok()) return read;
  }
  return builder.Tell();
}

}  // namespace heartwatch
