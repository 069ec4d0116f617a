#include "evaluator/inquiry/incident_words.h"

#include <fmt/core.h>

namespace heartwatch {
namespace {

// Of a longer list, the middle is left out.
constexpr size_t kMostSentences = 12;
constexpr Duration kTogether = 5s;

// The reason as a clause, to follow "because".
std::string ReasonInWords(const Event& event, const Viewer& viewer) {
  if (event.reason == Reason::kHeartbeatStale) {
    return event.last_heartbeat ? "nothing had come since " + viewer.When(*event.last_heartbeat)
                                : "it had never reported";
  }
  constexpr auto kWords =
      Names("it heard from nobody", "a run was overdue", "", "it kept restarting",
            "it reported a failure", "it reported too many failures in a row",
            "too many of its runs failed", "it had too few instances", "it ran too often",
            "it had been degraded for too long", "it had had no new success for too long",
            "it had been idle for too long");
  static_assert(kWords.size() == kNames<Reason>.size());
  return std::string(kWords[static_cast<size_t>(event.reason)]);
}

std::string WithMessage(std::string sentence, const std::string& message) {
  return message.empty() ? sentence
                         : fmt::format("{} It said {}.", sentence, AsCode(OneLine(message)));
}

std::string MeanwhileInWords(const Event& event, const Viewer& viewer) {
  const std::string when = viewer.When(event.at);
  const std::string who = event.by.empty() ? "Somebody" : AsCode(event.by);
  switch (event.type) {
    case EventType::kAcknowledged:
      return fmt::format("{} acknowledged it on {}.", who, when);
    case EventType::kUnacknowledged:
      return fmt::format("{} took that back on {}.", who, when);
    case EventType::kWorsened:
      return WithMessage(
          fmt::format("It got worse on {}, because {}.", when, ReasonInWords(event, viewer)),
          event.message);
    case EventType::kStopCommand:
      return fmt::format("Its stop command {}{} on {}.", event.result == "skipped" ? "was " : "",
                         event.result, when);
    default:
      return "";
  }
}

Sentences Abridged(Sentences all, std::string_view what) {
  std::erase(all, "");
  if (all.size() <= kMostSentences) return all;
  const auto cut = all.begin() + kMostSentences * 2 / 3;
  const auto left_out = static_cast<ptrdiff_t>(all.size() - kMostSentences + 1);
  *all.insert(all.erase(cut, cut + left_out), "") =
      fmt::format("{} more {} followed.", left_out, what);
  return all;
}

// Messages that differ only in their receiver make one sentence.
struct Round {
  Time at;
  std::string before;  // The words between the time and the receivers.
  std::string after;
  std::vector<std::string> receivers{};
};

void AddToRounds(Round round, const std::string& receiver, std::vector<Round>& rounds) {
  const auto same = std::ranges::find_if(rounds, [&](const Round& other) {
    return std::chrono::abs(other.at - round.at) <= kTogether && other.before == round.before &&
           other.after == round.after;
  });
  AddMissing({receiver},
             (same == rounds.end() ? rounds.emplace_back(std::move(round)) : *same).receivers);
}

Sentences RoundsInWords(std::vector<Round> rounds, const Viewer& viewer) {
  std::ranges::stable_sort(rounds, {}, &Round::at);
  Sentences sentences;
  for (const Round& round : rounds) {
    sentences.push_back(fmt::format("On {}, {}{}{}.", viewer.When(round.at), round.before,
                                    ListedAsCode(round.receivers), round.after));
  }
  return Abridged(std::move(sentences), "rounds of messages");
}

std::string MessageInWords(std::string_view notice, const std::string& agent,
                           const std::string& about) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kWords{
      {{"down", "the page"},
       {"escalation", "a further page"},
       {"reminder", "a reminder"},
       {"recovered", "the recovery"},
       {"acknowledged", "word of the acknowledgement"},
       {"hand-over", "a quiet hand-over"}}};
  const auto* const found = std::ranges::find(kWords, notice, [](auto& one) { return one.first; });
  const std::string words(found != kWords.end() ? found->second : "word of its end");
  return agent == about ? words : fmt::format("{} of {}", words, AsCode(agent));
}

}  // namespace

Sentences CourseInWords(const Episode& episode, const Viewer& viewer) {
  const Event& opened = episode.opened;
  Sentences sentences{
      WithMessage(fmt::format("It went down on {}, because {}.", viewer.When(opened.at),
                              ReasonInWords(opened, viewer)),
                  opened.message)};
  if (episode.flaps > 0) {
    sentences.push_back(fmt::format(
        "It was flapping, and went down {} within the same incident, which pages nobody again.",
        Counted(episode.flaps, "more time")));
  }
  for (const Event& event : episode.meanwhile) sentences.push_back(MeanwhileInWords(event, viewer));
  if (const std::optional<Event>& ended = episode.ended) {
    const std::string_view how = ended->type == EventType::kPaused     ? "was paused"
                                 : ended->type == EventType::kArchived ? "was archived"
                                 : ended->detail.empty()               ? "recovered"
                                                         : "was cleared by its new settings";
    sentences.push_back(fmt::format("It {} on {}, after {}.", how, viewer.When(ended->at),
                                    RoughDuration(std::max(ended->at - opened.at, Duration()))));
  }
  return Abridged(std::move(sentences), "events");
}

std::string HoldInWords(const PastHold& hold, const Viewer& viewer, Time ends) {
  const std::string cause = viewer.Cause(hold.cause);
  const std::string of_cause = hold.cause.empty() ? "" : " of " + cause;
  const std::array<std::string, kNames<Hold::By>.size()> what{
      "a silence" + of_cause,
      "a maintenance window" + of_cause,
      "the acknowledgement" + of_cause,
      fmt::format("the wait for {}, which was late too", cause),
      fmt::format("its time to report after the outage of {}", cause),
      fmt::format("the outage of {}, whose pages stand for it", cause),
      "a late run that was under way"};
  ends = hold.until.value_or(ends);
  return fmt::format("From {}{}: {}.", viewer.When(hold.from),
                     ends == kNever ? " on" : " until " + viewer.When(ends),
                     what[static_cast<size_t>(hold.by)]);
}

Sentences ToldInWords(std::span<const PastNotification> told, const std::string& about,
                      const Viewer& viewer) {
  std::vector<Round> rounds;
  for (const PastNotification& row : told) {
    const std::string message = MessageInWords(row.notice, row.agent, about);
    const std::string why = row.answer.empty() ? "" : ": " + AsCode(OneLine(row.answer));
    const Urgency urgency = ParseName<Urgency>(row.urgency).value_or(Urgency::kNormal);
    Round round{row.finished_at.value_or(row.queued_at), "", ""};
    switch (ParseName<Progress>(row.progress).value_or(Progress::kQueued)) {
      case Progress::kDelivered:
        round.after = fmt::format(" got {}{}", message, HowUrgently(urgency));
        break;
      case Progress::kRefused:
        round.after = fmt::format(" refused {}{}", message, why);
        break;
      case Progress::kQueued:
        std::tie(round.before, round.after) =
            std::pair(message + " was queued for ", ", and it has not arrived yet");
        break;
      case Progress::kDropped:
      case Progress::kPostponed:
        std::tie(round.before, round.after) =
            std::pair(message + " for ", fmt::format(" was {}{}", row.progress, why));
    }
    AddToRounds(std::move(round), row.receiver, rounds);
  }
  return RoundsInWords(std::move(rounds), viewer);
}

Sentences ForecastInWords(const Forecast& forecast, const std::string& about,
                          const Viewer& viewer) {
  std::vector<Round> rounds;
  for (const Forecast::Page& page : forecast.pages) {
    AddToRounds(
        {page.at, "",
         fmt::format(" would get {}{}", MessageInWords(Name(page.notice), page.about, about),
                     HowUrgently(page.urgency))},
        page.receiver, rounds);
  }
  Sentences sentences = RoundsInWords(std::move(rounds), viewer);
  const std::string_view nobody =
      sentences.empty() ? "Nobody would be paged" : "No other page would follow";
  if (forecast.ends) {
    sentences.push_back(fmt::format(
        "On {}, it would {}.", viewer.When(forecast.ends->at),
        forecast.ends->type == EventType::kArchived ? "be archived" : "no longer count as down"));
  }
  if (forecast.goes_on) {
    sentences.push_back(
        fmt::format("More would follow, from {} on.", viewer.When(forecast.whole_until)));
  } else if (forecast.whole_until == kNever) {
    sentences.push_back(fmt::format("{}.", nobody));
  } else {
    sentences.push_back(fmt::format("{}, as far as this forecast looks, which is to {}.", nobody,
                                    viewer.When(forecast.whole_until)));
  }
  return sentences;
}

std::string RunInWords(const EndedRun& run, const Viewer& viewer) {
  const std::string when =
      viewer.When(run.ended.value_or(run.started.value_or(run.slot.value_or(Time()))));
  if (run.outcome == RunOutcome::kMissed)
    return fmt::format("The run due on {} never started.", when);
  if (run.outcome == RunOutcome::kLost)
    return fmt::format("A run started on {}, and its end was never heard.",
                       viewer.When(run.started.value_or(Time())));
  if (run.outcome == RunOutcome::kSucceeded) return fmt::format("A run succeeded on {}.", when);
  return fmt::format(
      "A run failed on {}{}{}.", when,
      run.exit_code.value_or(0) != 0 ? fmt::format(", with exit code {}", *run.exit_code) : "",
      run.broken_rule.empty() ? "" : ": " + AsCode(run.broken_rule));
}

}  // namespace heartwatch
