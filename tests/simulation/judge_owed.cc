// The pages that each failure is owed.

#include "tests/simulation/judge.h"
#include "tests/simulation/stage.h"

namespace heartwatch::simulation {
namespace {

// How long a step's receivers may take nothing before someone else should have been tried.
constexpr Duration kDeadStep = 8min;

// What is owed on one agent's ladder for one failure: its own, or one that cuts it off.
class Debt {
 public:
  Debt(const Record& record, const Failure& failure, const Profile& profile)
      : record_(record),
        failure_(failure),
        profile_(profile),
        own_(&profile == failure.profile),
        agent_(own_ ? failure.agent : std::string(profile.id)),
        causes_(failure.Silent() ? record.CausesAbove(profile) : std::vector<const Failure*>()),
        hushed_(Hushed()),
        held_(hushed_ + record.away),
        waiting_(Waiting(hushed_)),
        evident_(Evident()) {}

  std::optional<Finding> Collect(World& world) const {
    Ladder ladder = *profile_.ladder;
    if (failure_.intermittent) ladder.resize(ladder.front().after == 0s ? 1 : 0);
    if (profile_.OfTenant()) ladder.push_back({0s, {kAcme}});
    for (const Rung& rung : ladder) {
      const Duration owed = waiting_.AfterTotal(evident_, rung.after + kSlack);
      if (!Lasts(owed)) continue;
      std::vector<ReceiverId> receivers = rung.notify;
      if (rung.seat == Seat::kOnCall)
        receivers.insert(receivers.end(), kMembers.begin(), kMembers.end());
      for (const ReceiverId receiver : receivers) {
        const Duration by = (waiting_ + TroubleAt(receiver) + record_.OffRoute(receiver))
                                .AfterUnbroken(owed - kSlack, kSlack);
        if (Lapses(receiver, {owed, by})) continue;
        CountOwed(world);
        // A ticket that is open needs no second one.
        const bool afresh = failure_.news == News::kToAll && rung.after <= ladder.front().after &&
                            receiver != kTickets;
        const Duration told = Told(receiver, rung.urgency, owed, afresh, true);
        if (told > by && by < record_.ended) return Complain(kReceiverNames[receiver], by, told);
      }
    }
    if (!own_ || failure_.intermittent) return std::nullopt;
    if (auto finding = CollectHandOvers(world)) return finding;
    if (auto finding = CollectFromNext(world)) return finding;
    if (auto finding = CollectWhileHidden(world)) return finding;
    if (auto finding = CollectFromAnyone(world)) return finding;
    return CollectStop(world);
  }

 private:
  void CountOwed(World& world) const {
    if (failure_.IsOfLostRun()) world.Count("lost run owed");
    world.Count(own_ ? "page owed" : "page owed behind a cause");
  }

  // `due` runs from when the page is owed until it must have come.
  [[nodiscard]] bool Lapses(ReceiverId receiver, Span due) const {
    const Spans off_route = record_.OffRoute(receiver);
    // What comes and goes may not come again after somebody has come on call.
    if (failure_.intermittent && off_route.Touch({failure_.span.began, due.ended})) return true;
    // What is over by then is not owed to those that show what is down now, nor if it was held, nor
    // to one who has only then come on call.
    const bool may_lapse = receiver == kDuty || receiver == kAlerts || hushed_.Touch(due) ||
                           off_route.Touch({due.began - kSlack, due.ended});
    // Nor is what comes and goes, once nobody can tell that it has come again.
    const bool unseen = failure_.intermittent && record_.Unheard(profile_).Touch(due);
    return may_lapse && (!Lasts(due.ended) || unseen);
  }

  [[nodiscard]] bool Lasts(Duration until) const {
    return until < std::min(failure_.span.ended, record_.ended);
  }

  // Poison is no excuse where each agent's message travels alone, and this one's is sound.
  [[nodiscard]] const Spans& TroubleAt(ReceiverId receiver) const {
    const bool alone = receiver == kHook || receiver == kDuty;
    const bool sound = !IsPoisoned(agent_) &&
                       std::ranges::none_of(
                           causes_, [](const Failure* cause) { return IsPoisoned(cause->agent); });
    return (alone && sound ? record_.troubled_for_all : record_.troubled)[receiver];
  }

  // A silence counts only while heartwatch listens, within the configured allowance.
  [[nodiscard]] Duration SilentFor(Duration from, Duration patience) const {
    const Spans& away = record_.away;
    const Duration allowance = std::min(patience, kStartupGrace);
    const Duration until = std::max(from + patience, away.AfterTotal(from, allowance));
    const Duration gap = away.NextBegins(from);
    return gap > until + kSlack ? until : std::max(until, away.AfterTotal(gap, allowance));
  }

  // A lost run is told within its grace of the last thing that could have hidden it. A report that
  // a frequent job sent into a gap is only made up for by its next.
  [[nodiscard]] Duration LostRunEvident() const {
    const Duration due = failure_.span.began;
    const Duration again = std::max(profile_.grace, failure_.patience);
    const Duration after_gap = again + (profile_.interval <= 15min ? profile_.interval : 0s);
    Spans causes;
    for (const Failure* cause : causes_) causes.Add(record_.Apparent(*cause));
    // With a wrong clock, no slot is where it should be.
    const Spans gaps = record_.away + record_.wrong_clock;
    Duration evident = std::max(due + failure_.patience, Returned());
    for (Duration before{}; std::exchange(before, evident) != evident;) {
      const Span awaited{due - after_gap, evident + kSlack};
      evident = std::max({evident, gaps.LastEndIn(awaited) + after_gap,
                          causes.LastEndIn({due, awaited.ended}) + again});
    }
    const bool may_be_delayed = !profile_.parent.empty() || record_.blips.Touch({due, evident});
    return may_be_delayed ? evident + 2 * kBeatEvery + Stage::kRetryFor : evident;
  }

  // What still holds when a job is archived is paged again when it comes back.
  [[nodiscard]] Duration Returned() const {
    return std::max(record_.LastReturn(profile_, failure_.span.ended), failure_.span.began);
  }

  // When a monitor can be sure of it.
  [[nodiscard]] Duration Evident() const {
    if (failure_.IsOfLostRun()) return LostRunEvident();
    if (!failure_.Silent()) {
      // What comes and goes may be gone by the end of a silence, and must come again.
      const Spans unseen = record_.Unheard(profile_) + (failure_.intermittent ? held_ : Spans());
      const bool returned = Returned() > failure_.span.began;
      return std::max(
          unseen.AfterUnbroken(failure_.span.began, failure_.patience, failure_.cadence),
          returned ? unseen.AfterUnbroken(Returned(), failure_.cadence, failure_.cadence) : 0s);
    }
    Duration patience = failure_.patience;
    for (const Profile& other : Profiles()) {
      const bool on_the_way = &other == &profile_ || profile_.Behind(other);
      if (!own_ && on_the_way) patience = std::max(patience, other.Threshold());
    }
    Duration evident = SilentFor(failure_.span.began, patience);
    // After a blip in which nobody was heard, it is given one more heartbeat.
    if (record_.blips.Touch({failure_.span.began, evident})) evident += profile_.interval;
    // While something else explains the silence, it is no sign. It must then last all over again.
    for (const Failure* cause : causes_) {
      const Span apparent = record_.Apparent(*cause);
      if (cause == &failure_ || !apparent.Overlaps({failure_.span.began, evident + kSlack}))
        continue;
      evident =
          std::max(evident, SilentFor(apparent.ended, std::max(patience, profile_.Threshold())));
    }
    return evident;
  }

  // Nobody wants to be woken for an agent that may have recovered while heartwatch was away, before
  // it has had as long again to say so. Nor before its parent's next heartbeat is due.
  [[nodiscard]] Spans Waiting(Spans waiting) const {
    const Duration longest = std::min<Duration>(profile_.Threshold(), 15min);
    const Duration for_parent = profile_.parent.empty() || !failure_.Silent() ? 0s : kBeatEvery;
    Duration until{};
    for (const Span gap : record_.away.all()) {
      until = gap.ended +
              std::min(gap.ended - gap.began + std::max(until - gap.began, Duration{}), longest);
      waiting.Add({gap.began, std::max(until, gap.ended + for_parent)});
    }
    return waiting;
  }

  // When no page is wanted. An acknowledgement from before a fresh failure is none of it.
  [[nodiscard]] Spans Hushed() const {
    Spans held;
    for (const Hush& hush : record_.hushes) {
      const bool outdated = hush.kind == Hush::Kind::kAcknowledgement &&
                            failure_.news != News::kIfUnknown &&
                            hush.span.began < failure_.span.began;
      const bool on_the_way = !own_ && hush.agent != "*" && profile_.Behind(ProfileOf(hush.agent));
      if ((hush.Names(agent_) || on_the_way) && !outdated) held.Add(hush.span);
    }
    // With a wrong clock, a maintenance window may open at any time.
    return profile_.maintained ? held + record_.wrong_clock : held;
  }

  [[nodiscard]] bool IsCauseHushed(Span during) const {
    return std::ranges::any_of(record_.hushes, [&](const Hush& hush) {
      return hush.span.Overlaps(during) &&
             (hush.agent == "*" || profile_.Behind(ProfileOf(hush.agent)));
    });
  }

  // A page about a cause speaks for what is behind it. A tenant hears of it through any one agent.
  [[nodiscard]] bool SpeaksFor(const Message& page, Duration owed) const {
    if (page.agent() == agent_ || failure_.IsOfLostRun()) return page.agent() == agent_;
    return std::ranges::any_of(causes_, [&](const Failure* cause) {
      return record_.Apparent(*cause).Covers(owed) &&
             (page.agent() == cause->agent ||
              (page.receiver == kAcme && ProfileOf(page.agent()).Behind(*cause->profile)));
    });
  }

  // Nothing is worse than silence, and staying down is news only to those told of flapping.
  [[nodiscard]] bool SaysAsMuch(const Message& older) const {
    const bool as_bad = older.reason() == "crashloop" && failure_.symptom == "failed";
    return older.reason() == "heartbeat-stale" || older.reason() == "run-overdue" || as_bad ||
           (failure_.news == News::kToAnyone && !older.says->flapping);
  }

  // When the receiver got a page of this failure, or an older one that still stands.
  [[nodiscard]] Duration Told(ReceiverId receiver, Urgency urgency, Duration owed, bool afresh,
                              bool or_refused) const {
    const Span apparent = record_.Apparent(failure_);
    std::map<std::string_view, Duration> standing;
    for (const Message& message : record_.messages) {
      if (message.receiver != receiver || message.written > apparent.ended ||
          message.written < record_.LastReturn(profile_, owed))
        continue;
      // No monitor can know that it has sent a recovery of which it has no trace.
      if (message.IsRecovery() && !message.forgotten &&
          message.written < (failure_.intermittent ? apparent.began : owed))
        standing.erase(message.agent());
      // A cause that somebody is seeing to is handed over quietly, with all that is behind it.
      const bool quiet = message.IsBriefing() && IsCauseHushed({message.written, message.arrived});
      if (!(message.IsPage() || quiet) || (message.refused && !or_refused)) continue;
      const bool too_calm =
          message.says->urgency < urgency && !afresh && !quiet && receiver != kTickets;
      if (too_calm || !SpeaksFor(message, owed)) continue;
      const bool on_topic = message.reason() == failure_.symptom || message.reason() == "cut-off";
      if (message.written >= apparent.began && (!afresh || on_topic)) {
        standing.emplace("", message.arrived);
      } else if (!afresh || message.refused || SaysAsMuch(message)) {
        standing.emplace(message.agent(), message.arrived);
      }
    }
    Duration told = kForever;
    for (const auto& [agent, arrived] : standing) told = std::min(told, arrived);
    return told;
  }

  // Whoever comes on call hears of it, paged or quietly, unless they have within the hour.
  std::optional<Finding> CollectHandOvers(World& world) const {
    if (profile_.ladder->front().seat != Seat::kOnCall) return std::nullopt;
    const Duration paged = waiting_.AfterTotal(evident_, kSlack);
    for (const ReceiverId member : kMembers) {
      for (const Span& off : record_.off_call[member].all()) {
        if (off.ended < paged || !Lasts(off.ended)) continue;
        const Duration by = (Waiting({}) + TroubleAt(member) + record_.OffRoute(member))
                                .AfterUnbroken(off.ended, kSlack);
        // A page that a silence overtakes waits for its end.
        if (!Lasts(by) || hushed_.NextBegins(off.ended) < off.ended + kSlack) continue;
        world.Count("hand-over owed");
        const bool told = std::ranges::any_of(record_.messages, [&](const Message& message) {
          return message.receiver == member &&
                 (message.IsPage() ||
                  (message.IsBriefing() && hushed_.Touch({off.ended - 1h, by}))) &&
                 SpeaksFor(message, message.written) && message.arrived >= off.ended - 1h &&
                 message.arrived <= by;
        });
        if (!told)
          return Complain(fmt::format("{} on coming on call", kReceiverNames[member]), by,
                          kForever);
      }
    }
    return std::nullopt;
  }

  // A step for the next on call is owed to somebody who is not on call.
  std::optional<Finding> CollectFromNext(World& world) const {
    const Rung& rung = profile_.ladder->back();
    if (rung.seat != Seat::kNext) return std::nullopt;
    Spans hindered = waiting_ + record_.wrong_clock;
    for (const ReceiverId member : kMembers) hindered = hindered + TroubleAt(member);
    const Duration by = hindered.AfterUnbroken(waiting_.AfterTotal(evident_, rung.after), kSlack);
    if (!Lasts(by)) return std::nullopt;
    world.Count("page owed to the next");
    const bool told = std::ranges::any_of(kMembers, [&](ReceiverId member) {
      return record_.OffRoute(member).Touch({failure_.span.began - 1h, by}) &&
             Told(member, rung.urgency, by, false, true) <= by;
    });
    return told ? std::nullopt : std::optional(Complain("the next on call", by, kForever));
  }

  // While a cause hides a rare job's lost run, the job's receivers hear its name within the hour.
  std::optional<Finding> CollectWhileHidden(World& world) const {
    if (!failure_.IsOfLostRun() || profile_.interval < 1h) return std::nullopt;
    const Rung& rung = profile_.ladder->front();
    const Span wait{failure_.span.began, Returned() + failure_.patience + rung.after + 1h + kSlack};
    if (evident_ < wait.ended || !Lasts(wait.ended) || (held_ + record_.wrong_clock).Touch(wait) ||
        IsCauseHushed(wait)) {
      return std::nullopt;
    }
    for (const ReceiverId receiver : rung.notify) {
      if (receiver == kTickets ||
          (record_.troubled[receiver] + record_.removed[receiver]).Touch(wait))
        continue;
      world.Count("lost run owed behind a cause");
      const bool named = std::ranges::any_of(record_.messages, [&](const Message& message) {
        return message.receiver == receiver && message.Names(agent_) &&
               message.arrived <= wait.ended &&
               (message.written >= failure_.span.began || message.IsPage());
      });
      if (!named) return Complain(kReceiverNames[receiver], wait.ended, kForever);
    }
    return std::nullopt;
  }

  // Someone must take the page: if any receiver works throughout, or if all do after a reload.
  std::optional<Finding> CollectFromAnyone(World& world) const {
    const Ladder& ladder = *profile_.ladder;
    const auto tried_by = [&](Duration from) {
      // The operator's own route is tried before the rest, like one more step.
      const int64_t steps = std::ssize(ladder) + 1;
      return waiting_.AfterUnbroken(from, ladder.front().after + kDeadStep * steps);
    };
    const auto working = [&](Span span) {
      return std::ranges::count_if(kPagers, [&](ReceiverId pager) {
        return !record_.troubled[pager].Touch(span) && !record_.removed[pager].Touch(span);
      });
    };
    Duration by = tried_by(evident_);
    // Whoever has the incident by now may be the one in trouble, and the others know of it already.
    const bool any_troubled = working({failure_.span.began, by}) < std::ssize(kPagers);
    if (working({failure_.span.began, by}) == 0) {
      const auto reload = std::ranges::find_if(record_.reloads, [&](Duration at) {
        return at > evident_ && working({at, tried_by(at)}) == std::ssize(kPagers);
      });
      by = reload == record_.reloads.end() ? kForever : tried_by(*reload);
    }
    if (!Lasts(by)) return std::nullopt;
    world.Count("page owed to anyone");
    Duration told = kForever;
    for (const ReceiverId pager : kPagers) {
      told = std::min(told, Told(pager, Urgency::kNormal, by,
                                 failure_.news == News::kToAnyone && !any_troubled, false));
    }
    return told > by ? std::optional(Complain("anyone", by, told)) : std::nullopt;
  }

  // A death that nothing else could explain gets its stop command.
  std::optional<Finding> CollectStop(World& world) const {
    const Span watched{failure_.span.began - profile_.Threshold(), evident_ + kSlack};
    const auto others = std::ranges::count_if(record_.failures, [&](const Failure& other) {
      const bool confuses =
          other.agent == agent_ || (other.Silent() && other.profile->role != Role::kPods);
      return confuses && &other != &failure_ && record_.Apparent(other).Overlaps(watched);
    });
    if (profile_.role != Role::kService || failure_.symptom != "heartbeat-stale" || others > 0 ||
        (held_ + record_.blips).Touch(watched) || !Lasts(watched.ended)) {
      return std::nullopt;
    }
    world.Count("stop owed");
    const bool stopped = std::ranges::any_of(record_.stops, [&](const Stop& stop) {
      return stop.agent == agent_ && watched.Covers(stop.at);
    });
    return stopped ? std::nullopt
                   : std::optional(Complain("its stop command", watched.ended, kForever));
  }

  [[nodiscard]] Finding Complain(std::string_view whom, Duration by, Duration told) const {
    return {told == kForever ? Wrong::kMissed : Wrong::kLate,
            fmt::format("{} of {} from {}{} was to reach {} by {}{}", failure_.symptom,
                        failure_.agent, World::Stamp(failure_.span.began),
                        own_ ? "" : fmt::format(", with {} behind it,", agent_), whom,
                        World::Stamp(by), told == kForever ? "" : ", not " + World::Stamp(told))};
  }

  const Record& record_;
  const Failure& failure_;
  const Profile& profile_;
  bool own_;
  std::string agent_;
  std::vector<const Failure*> causes_;
  Spans hushed_;
  Spans held_;
  Spans waiting_;
  Duration evident_;
};

}  // namespace

Findings FindMissedAndLate(const Record& record, World& world) {
  Findings findings;
  for (const Failure& failure : record.failures) {
    if (failure.ambiguous) continue;
    std::optional<Finding> finding = Debt(record, failure, *failure.profile).Collect(world);
    for (const Profile& profile : Profiles()) {
      const auto down_already = [&](const Failure& own) {
        return own.profile == &profile && record.Apparent(own).Covers(failure.span.began);
      };
      const bool cut_off = failure.blocks && profile.AlwaysOn() &&
                           profile.Behind(*failure.profile) &&
                           std::ranges::none_of(record.failures, down_already);
      if (cut_off && !finding) finding = Debt(record, failure, profile).Collect(world);
    }
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace heartwatch::simulation
