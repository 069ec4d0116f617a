// The messages that nobody needed.

#include <set>

#include "tests/simulation/judge.h"

namespace heartwatch::simulation {
namespace {

// What the person on call puts up with from one failure that comes and goes.
constexpr int kPagesADay = 4;

class Critic {
 public:
  explicit Critic(const Record& record) : record_(record) {
    for (const Failure& failure : record.failures) apparent_[&failure] = record.Apparent(failure);
  }

  std::optional<Wrong> Weigh(const Message& message) {
    // A page that was refused comes again, with what holds by then.
    const std::pair owed{message.receiver, message.says->incident};
    if (message.refused) {
      if (message.IsWorsening()) refused_news_.insert(owed);
      return std::nullopt;
    }
    if (message.IsPage()) {
      const std::optional<Wrong> wrong = WeighPage(message);
      return refused_news_.erase(owed) > 0 && wrong == Wrong::kRedundant ? std::nullopt : wrong;
    }
    const Failure* own = OwnFailure(message.agent(), message.written, "");
    const bool premature = message.IsRecovery() &&
                           message.says->event.type != EventType::kArchived && own != nullptr &&
                           own->span.Covers(message.written) && !own->ambiguous &&
                           !own->intermittent && !Earlier(message, *own, "").empty();
    return premature ? std::optional(Wrong::kFalse) : std::nullopt;
  }

  // The agent's latest failure that shows at that moment, and if possible one with that symptom.
  // A lost report can look like any of them.
  [[nodiscard]] const Failure* OwnFailure(std::string_view agent, Duration at,
                                          std::string_view symptom) const {
    const Failure* best = nullptr;
    for (const Failure& failure : record_.failures) {
      if (failure.agent != agent || !apparent_.at(&failure).Covers(at)) continue;
      if (failure.ambiguous && (failure.span.Covers(at) || symptom == "run-overdue"))
        return &failure;
      if (best == nullptr || best->symptom != symptom || failure.symptom == symptom)
        best = &failure;
    }
    return best;
  }

 private:
  std::optional<Wrong> WeighPage(const Message& page) {
    const Failure* own = OwnFailure(page.agent(), page.written, page.reason());
    const Failure* cause = Cause(page);
    // A webhook is promised each agent's notifications, marked with their cause. A tenant may not
    // see the cause, and gets one of its own agents' pages in its place.
    if (!page.says->cause.empty()) {
      if (cause == nullptr) return Wrong::kFalse;
      if (page.receiver == kHook) return WeighRepeat(page, *cause, page.agent());
      if (page.receiver != kAcme) return Wrong::kRedundant;
      return WeighRepeat(
          page, *cause, ProfileOf(page.agent()).IsJob() ? std::to_string(page.says->incident) : "");
    }
    // A new page for the silence is not about what the agent has yet to report.
    const bool beside_the_point = own != nullptr && !own->Silent() && !own->ambiguous &&
                                  cause != nullptr && page.says->notice == Notice::kDown &&
                                  page.reason() == "heartbeat-stale";
    if (own != nullptr && !beside_the_point) {
      if (OutOfTurn(page, *own) || IsRash(page, *own)) return Wrong::kFalse;
      return WeighRepeat(page, *own,
                         own->ambiguous ? fmt::format("{} {} {}", page.says->incident,
                                                      page.reason(), page.IsWorsening())
                                        : "");
    }
    if (cause == nullptr) return Wrong::kFalse;
    return Wrong::kRedundant;
  }

  // The agent recovered during a long absence of heartwatch, which pages on before it can say so.
  [[nodiscard]] bool IsRash(const Message& page, const Failure& failure) const {
    return failure.profile->AlwaysOn() && failure.symptom != "crashloop" && page.says->introduced &&
           std::ranges::any_of(record_.away.all(), [&](Span gap) {
             return gap.ended - gap.began > 12min && gap.Covers(failure.span.ended) &&
                    !IsAnyPagerTroubled({failure.span.began, gap.ended}) &&
                    page.written == gap.ended;
           });
  }

  // What cuts the agent off. That lasts until the agent has had time to be heard again.
  // Of several, it is the one that the page names, or else one that its receiver has not heard of.
  const Failure* Cause(const Message& page) {
    const Profile& profile = ProfileOf(page.agent());
    const Failure* found = nullptr;
    for (const Failure* cause : record_.CausesAbove(profile)) {
      const Span apparent = apparent_.at(cause);
      const Span aftermath{apparent.began, record_.Unheard(profile).AfterUnbroken(
                                               apparent.ended, profile.Threshold())};
      if (!aftermath.Covers(page.written)) continue;
      if (found == nullptr || cause->agent == page.says->cause ||
          (found->agent != page.says->cause && !Earlier(page, *found, "").empty()))
        found = cause;
    }
    return found;
  }

  [[nodiscard]] bool IsAnyPagerTroubled(Span span) const {
    return std::ranges::any_of(kPagers, [&](ReceiverId pager) {
      return record_.troubled[pager].Touch(span) || record_.removed[pager].Touch(span);
    });
  }

  // Which of the others is next, the rota's own tests say.
  [[nodiscard]] bool HasSeat(const Message& page, Seat seat) const {
    return seat != Seat::kNone && Contains(kMembers, page.receiver) &&
           (seat == Seat::kNext || record_.WasOnCall(page.receiver, {page.written, page.written}));
  }

  // Whether no step has come to this receiver yet, and no other receiver's trouble excuses it.
  bool OutOfTurn(const Message& page, const Failure& failure) {
    // An agent that was down or cut off when it broke has been out of service since that began.
    Duration began = failure.span.began;
    for (const Failure& other : record_.failures) {
      const bool same_agent =
          other.agent == failure.agent || failure.profile->Behind(*other.profile);
      if (same_agent && apparent_.at(&other).Covers(failure.span.began))
        began = std::min(began, other.span.began);
    }
    began = opened_.try_emplace({page.agent(), page.says->incident}, began).first->second;
    if (page.receiver == kAcme) return !failure.profile->OfTenant();
    if (IsAnyPagerTroubled({began, page.written})) return false;
    const auto has_come_to_it = [&](const Profile& profile) {
      const bool own = &profile == failure.profile;
      return (own || profile.Behind(*failure.profile)) &&
             std::ranges::any_of(*profile.ladder, [&](const Rung& rung) {
               return (Contains(rung.notify, page.receiver) || HasSeat(page, rung.seat)) &&
                      (!own || began + rung.after <= page.written);
             });
    };
    return std::ranges::none_of(Profiles(), has_come_to_it) &&
           std::ranges::none_of(UndeclaredJobs(), has_come_to_it);
  }

  std::vector<const Message*>& Earlier(const Message& page, const Failure& failure,
                                       std::string_view held) {
    const Duration returned = record_.LastReturnBefore(page);
    return pages_[{page.receiver, &failure, fmt::format("{} {}", held, returned.count())}];
  }

  std::optional<Wrong> WeighRepeat(const Message& page, const Failure& failure,
                                   std::string_view held) {
    std::vector<const Message*>& earlier = Earlier(page, failure, held);
    const bool news = earlier.empty() || IsNews(page, failure, earlier);
    if (!page.unconfirmed) earlier.push_back(&page);
    return news ? std::nullopt : std::optional(Wrong::kRedundant);
  }

  [[nodiscard]] bool IsNews(const Message& page, const Failure& failure,
                            const std::vector<const Message*>& earlier) const {
    const auto calmer = [&](const Message* old) { return old->says->urgency < page.says->urgency; };
    if (std::ranges::all_of(earlier, calmer)) return true;
    const auto is_unheard_of = [&](const std::string& job) {
      return std::ranges::none_of(earlier, [&](const Message* old) { return old->Names(job); });
    };
    const Message& last = *earlier.back();
    // To one who has been off the route since, it is news that it is theirs again.
    if (page.says->handed_over &&
        record_.OffRoute(page.receiver).Touch({last.written, page.written})) {
      return true;
    }
    // So is it that whoever has it now cannot be reached.
    if (StandsIn(page.receiver, {last.written, page.written})) return true;
    if (page.written - last.written >= 1h - kSlack &&
        std::ranges::any_of(page.says->evidence.missed_behind.latest, is_unheard_of)) {
      return true;
    }
    // Being told that it got worse puts off no reminder, nor a webhook's next step.
    const bool only_worse =
        earlier.size() == 1 && (failure.news != News::kIfUnknown || last.IsWorsening());
    if (page.receiver == kHook && last.IsWorsening() && !page.IsWorsening() && only_worse)
      return true;
    if (page.says->notice == Notice::kReminder && IsAskedFor(page, last, only_worse)) return true;
    const auto today = [&](const Message* old) {
      return page.written - old->written < 24h && old->says->notice != Notice::kReminder &&
             old->says->urgency == page.says->urgency;
    };
    return failure.intermittent && std::ranges::count_if(earlier, today) < kPagesADay;
  }

  // Whether the shift went, during `span`, to another member whose receiver was in trouble.
  [[nodiscard]] bool StandsIn(ReceiverId receiver, Span span) const {
    return Contains(kMembers, receiver) && std::ranges::any_of(kMembers, [&](ReceiverId other) {
             return other != receiver && record_.OffRoute(other).Touch(span) &&
                    record_.WasOnCall(other, span) && record_.troubled[other].Touch(span);
           });
  }

  // A reminder is wanted when a step repeats, an acknowledgement runs out, or flapping has ended.
  [[nodiscard]] bool IsAskedFor(const Message& reminder, const Message& last,
                                bool at_any_time) const {
    const Profile& subject = ProfileOf(reminder.agent());
    const bool repeats = std::ranges::any_of(Profiles(), [&](const Profile& profile) {
      return (&profile == &subject || profile.Behind(subject)) && profile.ladder->back().repeats;
    });
    const auto ran_out = [&](const Hush& hush) {
      return hush.kind == Hush::Kind::kAcknowledgement &&
             (hush.agent == reminder.agent() || subject.Behind(ProfileOf(hush.agent))) &&
             last.written < hush.span.ended && hush.span.ended <= reminder.written;
    };
    return (repeats && (at_any_time || reminder.written - last.written >= kRepeatEvery - kSlack)) ||
           (last.says->flapping && !reminder.says->flapping) ||
           std::ranges::any_of(record_.hushes, ran_out);
  }

  const Record& record_;
  std::map<const Failure*, Span> apparent_;
  std::set<std::pair<ReceiverId, int64_t>> refused_news_;
  std::map<std::pair<std::string_view, int64_t>, Duration> opened_;
  std::map<std::tuple<ReceiverId, const Failure*, std::string>, std::vector<const Message*>> pages_;
};

// The jobs that had missed their runs when a cause came back are one message.
Findings FindScattered(const Record& record, World& world) {
  Findings findings;
  const Message* first = nullptr;
  for (const Message& page : record.messages) {
    if (page.receiver != kChat || page.says->notice != Notice::kDown ||
        page.reason() != "heartbeat-stale" || page.says->evidence.outlasted.empty() ||
        !ProfileOf(page.agent()).IsJob()) {
      continue;
    }
    const Span between{first == nullptr ? 0s : first->written - 1h, page.arrived};
    const auto hushes = [&](const Hush& hush) {
      return hush.kind != Hush::Kind::kMaintenance && hush.span.Overlaps(between);
    };
    const bool together =
        first != nullptr && first->says->evidence.outlasted == page.says->evidence.outlasted &&
        page.says->since <= first->says->queued_at && !ProfileOf(page.agent()).maintained &&
        record.Unheard(ProfileOf(page.agent())).NextBegins(first->written) > page.written &&
        record.LastReturn(ProfileOf(page.agent()), page.written) <= between.began &&
        !record.away.Touch({first->written, page.arrived}) &&
        !(record.troubled[kChat] + record.wrong_clock).Touch(between) &&
        std::ranges::none_of(record.hushes, hushes);
    if (together && page.request == first->request) world.Count("jobs in one message");
    if (together && page.request != first->request)
      findings.push_back({Wrong::kRedundant, page.Describe()});
    first = &page;
  }
  return findings;
}

}  // namespace

Findings FindFalseAndRedundant(const Record& record, World& world) {
  Findings findings = FindScattered(record, world);
  Critic critic(record);
  for (const Message& message : record.messages) {
    if (const auto wrong = critic.Weigh(message)) findings.push_back({*wrong, message.Describe()});
  }
  for (const Stop& stop : record.stops) {
    if (critic.OwnFailure(stop.agent, stop.at, "") != nullptr) continue;
    findings.push_back({Wrong::kFalse, fmt::format("{} was healthy when it was stopped at {}",
                                                   stop.agent, World::Stamp(stop.at))});
  }
  return findings;
}

}  // namespace heartwatch::simulation
