#include <array>
#include <set>

#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

// A job, on one of its hosts.
class Job {
 public:
  Job(Stage& stage, const Profile& profile, size_t host)
      : stage_(stage), world_(stage.world), profile_(profile), host_(host) {}

  Story RunWell() {
    co_await Run();
    if (killed_) co_return;
    for (Failure* failure : std::exchange(failures_, {})) Mend(*failure);
    Finish(0, nullptr);
  }

  Story Fail() {
    co_await Run();
    if (!killed_) Finish(1, &Break("failed", world_.elapsed, profile_.retry_window));
  }

  Story Hang() {
    co_await Run();
    if (!killed_) LoseRun(Break("run-overdue", started_, 0s), start_heard_);
  }

  Story Skip() {
    // Its last report may still be on its way.
    Failure& failure =
        Break("heartbeat-stale", due_, profile_.grace + (reporting_ > 0 ? Stage::kRetryFor : 0s));
    if (profile_.habit) failure.ambiguous |= FitsNewCrontab();
    reported_at_ = due_;
    co_return;
  }

  // It says nothing of its end, and does not live to repeat its start.
  Story BeKilledAndRetried() {
    ++serial_;
    stage_.Send(profile_, BeatOf(BeatType::kRunStarted));
    co_await world_.Sleep(profile_.takes.began, profile_.takes.ended);
    co_await RunWell();
  }

  // The failure is nobody's concern only if the job is given time to retry.
  Story FailAndRetry() {
    if (profile_.retry_window == 0s) co_return co_await Fail();
    co_await Run();
    Finish(1, nullptr);
    co_await world_.Sleep(Stage::kRetryFor + 10s);
    co_await RunWell();
  }

  Story StartWithinGrace() {
    co_await world_.Sleep(1min, profile_.grace - Stage::kRetryFor - 1min);
    co_await RunWell();
  }

  Story StartTooLate() {
    co_await Skip();
    co_await world_.Sleep(profile_.grace + 1min, profile_.grace + 14min);
    co_await RunWell();
  }

  // Its next run is left out for planned work, if heartwatch has been told.
  Story RestForPlannedWork() {
    co_await RunWell();
    const Duration slot = profile_.SlotAfter(world_.elapsed);
    const Span work{slot - world_.Between(1s, 5min), slot + world_.Between(1s, 15min)};
    if (!stage_.Plan(profile_.id, work, false)) co_return;
    world_.Count("run left out as planned");
    co_await NextSlot();
  }

  Story FailOneInThree() {
    co_await Run();
    Failure& spell = Break("failed", world_.elapsed, 0s);
    failures_.pop_back();
    Finish(1, nullptr);
    spell.intermittent = true;
    spell.cadence = 3 * profile_.interval + profile_.takes.ended;
    const Duration end = world_.elapsed + world_.Between(2h, stage_.pace.longest_rest);
    for (int run = 1; world_.elapsed < end && !world_.calm; ++run) {
      co_await NextSlot();
      co_await Run();
      Finish(run % 3 == 0 ? 1 : 0, nullptr);
    }
    failures_.push_back(&spell);
  }

  // Its crontab's line is lost, and somebody puts it back.
  Story StayDead() {
    co_await Skip();
    co_await world_.Sleep(profile_.grace, 3 * profile_.grace + 48h);
  }

  Story RunAgainByHand() {
    co_await RunWell();
    const Duration until_next = profile_.SlotAfter(world_.elapsed) - world_.elapsed;
    co_await world_.Sleep(0s, std::max<Duration>(until_next - 5h - profile_.takes.ended, 0s));
    if (until_next > 2 * profile_.takes.ended + 2min) co_await RunWell();
  }

  Story NextSlot() {
    if (profile_.habit) co_return co_await NextHabitualSlot();
    if (!profile_.by_cron) co_return co_await NextTurn();
    // Its machine's calendar may be set meanwhile.
    do {
      const Duration ahead = world_.days_ahead;
      due_ = profile_.SlotAfter(world_.elapsed, ahead);
      co_await world_.Sleep(std::min<Duration>(due_ - world_.elapsed, 1h));
      if (ahead == world_.days_ahead || profile_.interval <= 24h) continue;
      NoteUnheard(world_.elapsed - 1h);
      for (Failure* failure : failures_) failure->ambiguous |= failure->Silent();
    } while (profile_.SlotAfter(world_.elapsed - 1ms, world_.days_ahead) != world_.elapsed);
    due_ = world_.elapsed;
    co_await world_.Sleep(0s, 20s);
  }

  // Only a run shows that an agent with an interval is a job, that a name is a host's, or that runs
  // take nearly their period.
  [[nodiscard]] bool IsKnown() const {
    if (const std::optional<Habit>& habit = profile_.habit) {
      const Duration since =
          world_.elapsed < habit->changes_at ? first_run_ : habit->changes_at + 2 * habit->cycle;
      // In its first week, a death looks like a day off.
      return world_.elapsed >= since + std::max<Duration>(3 * habit->cycle, 8 * 24h) &&
             !FollowsClockChange(world_.elapsed);
    }
    return timed_ || (profile_.by_cron && profile_.replicas == 1 && profile_.takes.ended < 10min);
  }

  // Whether the machine that it runs on has been dead at any time since then.
  [[nodiscard]] bool HasLostItsMachine(Duration since) const {
    return profile_.parent == "host" &&
           std::ranges::any_of(stage_.record.failures, [&](const Failure& failure) {
             return failure.blocks && failure.agent == "host" && failure.span.ended > since;
           });
  }

 private:
  Story NextHabitualSlot() {
    const Habit& habit = profile_.habit.value();
    while (reporting_ > 0) co_await world_.Sleep(5s);
    const Duration before = std::exchange(
        due_, profile_.by_cron
                  ? profile_.SlotAfter(world_.elapsed)
                  : world_.elapsed + world_.Between(habit.by_chance ? 10min : profile_.interval,
                                                    profile_.interval));
    if (serial_ == 0) first_run_ = due_;
    if (serial_ > 0 && MayPageWhileNew(before)) NoteUnheard(before);
    co_await world_.Sleep(due_ - world_.elapsed, due_ - world_.elapsed + 20s);
    // Until a run has succeeded, nobody knows that one takes over an hour.
    if (!timed_ && profile_.takes.ended > 1h) NoteUnheard(due_);
  }

  // The false pages that the manual allows: one for each regular break that is longer than a day,
  // two for a monthly job, and two after a change.
  bool MayPageWhileNew(Duration last_slot) {
    const Habit& habit = profile_.habit.value();
    if (due_ > habit.changes_at) return ++silences_since_change_ <= 2;
    if (due_ - last_slot <= 25h - profile_.takes.ended - 1min || due_ - last_slot <= 24h)
      return false;
    const int64_t weekday = (due_ + 12h - first_run_ % 24h) / 24h % 7;
    if (habit.cycle == kMonthly)
      return breaks_seen_.insert(due_ / 24h).second && breaks_seen_.size() <= 2;
    return breaks_seen_.insert(habit.by_chance ? 0 : weekday).second;
  }

  // Notes a skipped run, and returns whether it would be the third page for a change of crontab.
  // Two outages with one run between them look like one, until three more runs or a week pass.
  bool FitsNewCrontab() {
    const int64_t runs = serial_ - std::exchange(serial_at_outage_, serial_);
    if (runs == 0) return fits_new_crontab_;
    fits_new_crontab_ = seems_changed_ && runs <= 3 && due_ <= back_at_ + 7 * 24h;
    seems_changed_ = fits_new_crontab_ || runs == 1;
    return fits_new_crontab_;
  }

  // It takes its maintenance window off, and runs at some time in the interval after that.
  Story NextTurn() {
    while (reporting_ > 0) co_await world_.Sleep(5s);
    due_ = reported_at_ + profile_.interval;
    const Duration into_window = due_ % 1h - kMaintenanceOpens;
    const bool off = into_window >= 0s && into_window < kMaintenanceLasts + unanswered_for_;
    if (off) due_ += kMaintenanceLasts - into_window + profile_.interval;
    co_await world_.Sleep(std::max<Duration>(
        due_ - world_.elapsed - world_.Between(0s, off ? profile_.interval : 1min), 0s));
  }

  // A run that was lost is made up for once the next has begun, though that shows only at its end.
  Story Run() {
    if (serial_++ == serial_at_outage_) back_at_ = world_.elapsed;
    started_ = world_.elapsed;
    start_heard_ = std::make_shared<bool>(false);
    if (profile_.style == Style::kWrapped) {
      for (Failure* failure : failures_) {
        if (failure->Silent()) Mend(*failure);
      }
      Report(BeatOf(BeatType::kRunStarted),
             [heard = start_heard_](bool answered) { *heard = answered; });
    }
    co_await world_.Sleep(profile_.takes.began, profile_.takes.ended);
    killed_ = HasLostItsMachine(started_);
    if (!killed_) co_return;
    world_.Note(profile_.id, "run dies with its host");
    LoseRun(Break("run-overdue", started_, 0s), start_heard_);
  }

  Failure& Break(std::string_view symptom, Duration began, Duration patience) {
    const bool first = failures_.empty() && (unheard_ == nullptr || !unheard_->span.Covers(began));
    Failure& failure = *failures_.emplace_back(&stage_.Break(profile_.id, symptom, patience));
    failure.span.began = began;
    failure.cadence = 0s;
    failure.linger += profile_.takes.ended;
    if (first && profile_.interval >= 24h && !failure.Silent()) failure.news = News::kToAll;
    failure.ambiguous = failure.Silent() && IsDayInDoubt();
    return failure;
  }

  // Nobody knows which day it is on the job's machine.
  [[nodiscard]] bool IsDayInDoubt() const {
    return !profile_.habit && profile_.interval > 24h && days_ahead_ != world_.days_ahead;
  }

  // What broke shows only as a run that did not end, or as one that never began. Where another
  // host meets the slot, it then does not show at all.
  void LoseRun(Failure& failure, const std::shared_ptr<bool>& start_heard) const {
    failure.symptom = *start_heard ? "run-overdue" : "heartbeat-stale";
    failure.span.began = started_;
    failure.patience = Stage::kRetryFor + profile_.MaxRuntime();
    failure.news = News::kIfUnknown;
    failure.linger += std::min<Duration>(profile_.Threshold(), 1h) +
                      profile_.MaxRuntime();  // It hangs on beside the next.
    failure.ambiguous |=
        !*start_heard && (profile_.replicas > 1 || !profile_.by_cron || IsDayInDoubt());
  }

  void Mend(Failure& failure) {
    if (failure.span.ended == kForever) stage_.Mend(failure);
  }

  [[nodiscard]] Heartbeat BeatOf(BeatType type) const {
    Heartbeat beat;
    beat.agent_id = profile_.id;
    beat.type = profile_.style == Style::kExitCode ? BeatType::kHeartbeat : type;
    if (profile_.style == Style::kWrapped) beat.run_id = std::to_string(serial_);
    if (profile_.identity == Identity::kPodName) beat.instance = fmt::format("pod{}", serial_);
    if (profile_.identity == Identity::kStableName) beat.instance = fmt::format("db{}", host_);
    return beat;
  }

  void Finish(int64_t exit_code, Failure* about) {
    Heartbeat beat = BeatOf(BeatType::kRunFinished);
    beat.exit_code = exit_code;
    beat.timestamp = Timestamp{World::kStart + world_.elapsed};
    if (profile_.identity == Identity::kNone && profile_.style != Style::kPush)
      beat.message = std::to_string(serial_);
    Report(beat, [=, this, at = world_.elapsed, start_heard = start_heard_](bool answered) {
      if (about != nullptr && answered) about->patience += world_.elapsed - at;
      if (about != nullptr && !answered) LoseRun(*about, start_heard);
      // For all that anyone can tell, this run is still under way and holds the next one back.
      for (Failure* later : failures_) {
        if (!answered && later->span.began > at) later->patience += profile_.MaxRuntime();
      }
      if (!answered || exit_code != 0) return;
      days_ahead_ = world_.days_ahead;
      timed_ |= *start_heard && !stage_.record.Unheard(profile_).Touch({due_, at + 3min});
      if (unheard_ != nullptr) Mend(*unheard_);
    });
  }

  void Report(const Heartbeat& beat, const std::function<void(bool)>& then) {
    ++reporting_;
    stage_.Insist(
        profile_, beat,
        [=, this, sent = world_.elapsed, since = std::min(due_, started_)](bool answered) {
          --reporting_;
          const bool overtaken = beat.type == BeatType::kRunStarted && reported_at_ > sent;
          if (!overtaken) {
            reported_at_ = world_.elapsed - Stage::kTimeout;
            unanswered_for_ = answered ? 0s : reported_at_ - sent;
          }
          // A ping at the end of a long run has little of its grace left to wait in.
          const bool bare = profile_.style == Style::kPing || profile_.style == Style::kPush;
          if (bare && reported_at_ > sent + 1min) NoteUnheard(since);
          if (!answered) {
            world_.Note(profile_.id, "report lost for good");
            NoteUnheard(since);
          }
          then(answered);
        });
  }

  // However well it runs, the job may look broken until a good run is heard of.
  void NoteUnheard(Duration since) {
    if (unheard_ != nullptr && unheard_->span.ended == kForever) return;
    unheard_ = &stage_.Break(profile_.id, "heartbeat-stale", 0s);
    unheard_->span.began = since;
    unheard_->ambiguous = true;
    unheard_->linger += std::min<Duration>(profile_.Threshold(), 1h) +
                        profile_.MaxRuntime();  // As after a hung run.
  }

  Stage& stage_;
  World& world_;
  const Profile& profile_;
  size_t host_;
  int64_t serial_ = 0;
  Duration due_{};
  Duration started_{};
  Duration reported_at_{};
  Duration unanswered_for_{};  // Any attempt at its last report may have been heard.
  int reporting_ = 0;          // Reports that are still being tried.
  Duration days_ahead_{};      // When its last good run was heard.
  std::shared_ptr<bool> start_heard_;
  bool killed_ = false;
  bool timed_ = false;              // A whole run has been heard, on each host.
  std::vector<Failure*> failures_;  // Since its last good run.
  Failure* unheard_ = nullptr;

  // Of a job that is not declared.
  Duration first_run_{};
  std::set<int64_t> breaks_seen_;
  int silences_since_change_ = 0;
  int64_t serial_at_outage_ = 0;
  Duration back_at_{};  // Its first run after the last outage.
  bool seems_changed_ = false;
  bool fits_new_crontab_ = false;
};

struct Mishap {
  std::string_view name;
  Story (Job::*story)();
  bool (*suits)(const Profile&);
};

namespace {

bool Always(const Profile&) { return true; }
bool SendsStarts(const Profile& job) { return job.style == Style::kWrapped; }

// Another host's run meets a slot that one host misses.
bool RunsAlone(const Profile& job) { return job.replicas == 1; }

// Whether there is time for a second attempt before the next slot.
bool CanRetry(const Profile& job) {
  return SendsStarts(job) && RunsAlone(job) && job.by_cron && job.takes.ended <= 3min;
}

bool IsHourly(const Profile& job) { return CanRetry(job) && job.interval == 1h; }

constexpr std::array<Mishap, 8> kMishaps{{{"failed run", &Job::Fail, Always},
                                          {"hung run", &Job::Hang, SendsStarts},
                                          {"skipped run", &Job::Skip, RunsAlone},
                                          {"killed run", &Job::BeKilledAndRetried, CanRetry},
                                          {"retried run", &Job::FailAndRetry, CanRetry},
                                          {"slow start", &Job::StartWithinGrace, CanRetry},
                                          {"late run", &Job::StartTooLate, CanRetry},
                                          {"planned work", &Job::RestForPlannedWork, IsHourly}}};
bool KeepsToClock(const Profile& job) { return job.by_cron; }

constexpr std::array<Mishap, 5> kUndeclaredMishaps{
    {{"failed run", &Job::Fail, Always},
     {"hung run", &Job::Hang, SendsStarts},
     {"skipped run", &Job::Skip, KeepsToClock},
     {"dead for a while", &Job::StayDead, Always},
     {"run by hand", &Job::RunAgainByHand, KeepsToClock}}};
constexpr Mishap kFlakiness{"one run in three fails", &Job::FailOneInThree, Always};

}  // namespace

// On several hosts, only the first has mishaps.
Story PlayJob(Stage& stage, const Profile& profile, size_t host) {
  World& world = stage.world;
  Job job(stage, profile, host);
  Duration well_until = host > 0 ? kForever : world.Between(0s, stage.pace.longest_rest);
  while (true) {
    co_await job.NextSlot();
    const Mishap& mishap = profile.role == Role::kFlakyJob ? kFlakiness
                           : profile.habit                 ? world.Pick(kUndeclaredMishaps)
                                                           : world.Pick(kMishaps);
    if (job.HasLostItsMachine(world.elapsed)) {
      world.Note(profile.id, "slot passes with its host dead");
      co_await job.Skip();
    } else if (!world.calm && world.elapsed >= well_until && mishap.suits(profile) &&
               job.IsKnown()) {
      world.Note(profile.id, mishap.name);
      co_await (job.*mishap.story)();
      well_until =
          world.elapsed + world.Between(2h, (profile.habit ? 1 : 2) * stage.pace.longest_rest);
    } else {
      co_await job.RunWell();
    }
  }
}

}  // namespace heartwatch::simulation
