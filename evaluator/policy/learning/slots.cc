// Finds the next time at which a run has always come, by what the job did at that time a week and
// two weeks before. In its first week, the last two days stand in for those.
//
//   two weeks before   ┤────┤──────────┤────┤───
//   a week before      ┤────┤───┤──────┤────┤───     The run by hand is in only one of them.
//   now                ┤────┤          ↑ next

#include "evaluator/policy/learning/past.h"

namespace heartwatch::learning {
namespace {

constexpr Duration kSearchLength = kWeek + kDay;
constexpr int kWeeksCompared = 3;

// Outages leave weeks unknown, so the search for two known ones goes as far back as runs are kept.
constexpr int kWeeksAsked = 5;

// A run meets no slot that is further ahead than this.
constexpr Duration kMostEarly = 4h;

// What the job was doing a whole number of days before a time, with its times moved on by those
// days.
struct Precedent {
  enum class Is : uint8_t { kUnknown, kSilence, kRun } is = Is::kUnknown;
  Time changes_at = kNever;  // Until then the answer is the same.
  bool day_off = false;
  bool inside = false;  // It was within busy time.
  ClockSlot run{};
};
using Precedents = absl::InlinedVector<Precedent, kWeeksCompared + 6>;

Duration ToleranceAfter(Duration silence, const Past& past) {
  const Duration least = std::min<Duration>(silence / 6, 70min);
  return std::min(std::max(3 * past.regularity.jitter, least), silence / 2);
}

Precedent PrecedentOf(Time time, Duration back, const Past& past) {
  const RunTimes& times = past.times();
  const size_t index = times.IndexAt(time - back);
  if (index == times.size()) return {};
  const Time end = times.End(index) + back;
  if (past.IsBusy(index))
    return {
        Precedent::Is::kRun, end + 1s, false, true, {time, 0s, times.Spacing(index), true, end}};

  const Duration tolerance = ToleranceAfter(times.Length(index), past);
  const bool day_off = past.IsDayOff(index);
  if (end - time > tolerance) {
    return {past.IsQuiet(index) ? Precedent::Is::kSilence : Precedent::Is::kUnknown,
            end - tolerance, day_off};
  }
  // The run that ends an outage shows the job's schedule only if a normal silence follows.
  const bool after_outage =
      !past.IsQuiet(index) && index + 1 < times.size() && !past.IsQuiet(index + 1);
  // A run with nothing known on one side may have been part of busy time.
  const bool cut_short =
      index == 0 || (index + 1 < times.size() && past.KindOf(index + 1) < Segment::Kind::kQuiet);
  if (times.End(index) < past.since || after_outage || (cut_short && past.rhythm.samples > 0))
    return {Precedent::Is::kUnknown, end + 1s, day_off};
  const bool may_be_retries =
      index + 2 == times.size() && times.Length(index + 1) < RunTimes::kSample;
  const bool busy = past.IsBusy(index + 1) && !may_be_retries;
  const bool has_next = index + 1 < times.size() && !past.IsBusy(index + 1);
  const Duration spacing = busy ? times.Spacing(index + 1)
                                : std::min(times.Length(index), times.Length(index + has_next));
  return {Precedent::Is::kRun, end + 1s, false, false, {end, tolerance, spacing, busy, end}};
}

// Decides whether a run has always come at one time, by asking earlier weeks or days.
class Vote {
 public:
  Vote(const Past& past, Time time) : past_(past), time_(time) {
    Ask(kWeek, kWeeksAsked * kWeek, [&](const Precedent& precedent) {
      // A new schedule is taken to keep the days off of the old one, until it shows otherwise.
      return precedent.is != Precedent::Is::kUnknown || (precedent.day_off && deciding_.empty());
    });
    seen_ = !deciding_.empty();
    if (seen_) return;
    const bool most_days = past.regularity.usual_gap <= kLongestNight;
    Ask(kDay, kWeek - kDay, [&](const Precedent& precedent) {
      return precedent.is != Precedent::Is::kUnknown && !(precedent.day_off && most_days);
    });
  }

  // Whether this part of the week has been seen.
  [[nodiscard]] bool seen() const { return seen_; }
  [[nodiscard]] bool inside() const { return std::ranges::all_of(deciding_, &Precedent::inside); }
  [[nodiscard]] Time changes_at() const { return changes_at_; }

  std::optional<ClockSlot> Slot() {
    for (const Precedent& precedent : deciding_) {
      if (precedent.is == Precedent::Is::kRun) continue;
      changes_at_ = precedent.changes_at;
      return std::nullopt;
    }
    if (deciding_.size() < (seen_ ? 1U : 2U) || !IsNoCoincidence()) return std::nullopt;
    ClockSlot slot = deciding_.front().run;
    const ClockSlot& other = deciding_.back().run;
    return ClockSlot{std::max(slot.at, other.at), std::max(slot.tolerance, other.tolerance),
                     std::max(slot.spacing, other.spacing), slot.busy && other.busy,
                     std::min(slot.busy_until, other.busy_until)};
  }

 private:
  Precedent Look(Duration back) {
    const Precedent precedent = PrecedentOf(time_, back, past_);
    changes_at_ = std::min(changes_at_, precedent.changes_at);
    return precedent;
  }

  // Looks back by `step` at a time. The first two answers that `can_tell` accepts decide.
  void Ask(Duration step, Duration furthest, const auto& can_tell) {
    for (Duration back = step; back <= furthest && deciding_.size() < 2; back += step) {
      const Precedent precedent = Look(back);
      if (!can_tell(precedent)) continue;
      deciding_.push_back(precedent);
      asked_.push_back(back);
    }
  }

  [[nodiscard]] bool Agree(const Precedent& one, const Precedent& other) const {
    const Duration apart = std::chrono::abs(one.run.at - other.run.at);
    return one.inside || other.inside ? one.run.busy && other.run.busy
                                      : apart <= 3 * past_.regularity.jitter + 2min;
  }

  // Two runs by hand may be near each other, but seldom as near as a machine's.
  bool IsNoCoincidence() {
    const bool merged = std::ranges::any_of(deciding_, [](const Precedent& precedent) {
      return precedent.inside && precedent.run.spacing > RunTimes::kLongestPace;
    });
    if (deciding_.size() == 2 && (merged || Agree(deciding_[0], deciding_[1]))) return true;
    Precedents runs = deciding_;
    for (Duration back = kDay; back <= kWeeksCompared * kWeek;
         back += back < kWeek ? kDay : kWeek) {
      if (Contains(asked_, back)) continue;
      const Precedent precedent = Look(back);
      const auto is_like = [&](const Precedent& other) {
        return other.run.busy == precedent.run.busy;
      };
      if (precedent.is != Precedent::Is::kRun ||
          (!merged && std::ranges::none_of(deciding_, is_like)))
        continue;
      if (merged || std::ranges::any_of(runs, [&](auto& run) { return Agree(run, precedent); }))
        return true;
      runs.push_back(precedent);
    }
    return false;
  }

  const Past& past_;
  Time time_;
  Precedents deciding_;
  absl::InlinedVector<Duration, 2> asked_;
  bool seen_ = false;
  Time changes_at_ = kNever;
};

// How long before a slot a run still meets it. Jitter widens this, as it can hide a clock change.
Duration EarliestFor(const ClockSlot& slot, const Past& past) {
  return std::max({slot.tolerance, std::min(slot.spacing / 6, kMostEarly),
                   std::min(2 * slot.spacing / 5, 3 * past.regularity.jitter + 1h)});
}

}  // namespace

std::optional<ClockSlot> NextSlot(const Past& past, Origin from, Duration patience) {
  Time unseen_since = from.at;
  for (Time time = from.at + 1s; time < from.at + kSearchLength;) {
    Vote vote(past, time);
    std::optional<ClockSlot> slot = vote.Slot();
    if (!slot) {
      time = std::max(vote.changes_at(), time + 1s);
      if (vote.seen()) unseen_since = time;
      if (time > Plus(unseen_since, patience)) return std::nullopt;
    } else if (vote.inside()) {
      // The last run of busy time may be this one, a little earlier than it has been.
      const Time reach = from.at + std::max(slot->spacing / 2, 2 * past.regularity.jitter);
      if (reach > time) {
        time = reach;
        continue;
      }
      slot->at = std::max(time, from.at + slot->spacing);
      return slot;
    } else {
      slot->early = EarliestFor(*slot, past);
      if (!from.is_run || slot->at - from.at > slot->early) return slot;
      time = slot->at + 1s;
    }
  }
  return std::nullopt;
}

}  // namespace heartwatch::learning
