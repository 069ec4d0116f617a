// What a job's history teaches, and what it must not. Each test plays many jobs.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/learning/lone_job.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

constexpr Duration kOneDay = 24h;
constexpr Duration kOneWeek = 7 * kOneDay;

// A Monday, months from any clock change.
const Time kSummer = At("2027-05-10T00:00:00Z");

Schedule CronInUtc(std::string_view cron) {
  return Must(Schedule::FromCron(cron)).RunBy(Scheduler::kDebian, absl::UTCTimeZone());
}

// A job and the crontab that starts it, a few seconds late.
class Crontab {
 public:
  explicit Crontab(std::string_view cron, uint64_t seed = 1, const std::string& yaml = "")
      : job(yaml),
        dice(seed),
        schedule_(CronInUtc(cron)),
        now_(kSummer + dice.UpTo(seed == 1 ? 0s : kOneWeek)) {}

  void Change(std::string_view cron) { schedule_ = CronInUtc(cron); }
  void RunFor(Duration length) { RunUntil(now_ + length); }
  void RunUntil(Time end) {
    for (Time slot = Next(); slot <= end; slot = schedule_.Next(slot)) {
      job.Run(slot + dice.UpTo(20s));
      if (retries && dice.Between(0, 2) == 0) job.Run(slot + 25s + dice.UpTo(*retries));
    }
    now_ = end + 20s;
  }
  void StopFor(Duration length) { job.WaitUntil(now_ += length); }
  void RunByHand() { job.Run(now_ += 1s); }

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time Next() const { return schedule_.Next(now_); }

  // How long after its next run it would be paged, were it to die now.
  [[nodiscard]] Duration Delay() const { return job.PagedAt() - Next(); }

  // The longest of those over some time, in which it runs well.
  Duration WorstDelayIn(Duration length) {
    Duration worst{};
    for (const Time end = now_ + length; now_ < end; RunUntil(Next()))
      worst = std::max(worst, Delay());
    return worst;
  }

  LoneJob job;
  Dice dice;
  std::optional<Duration> retries;  // A third of the runs come again within this.

 private:
  Schedule schedule_;
  Time now_;
};

struct Usual {
  const char* cron;
  Duration within;
};
const std::vector<Usual> kUsualJobs{
    {"*/5 * * * *", 15min},     {"*/5 9-17 * * 1-5", 15min}, {"17 * * * *", 90min},
    {"0,10,45 * * * *", 90min}, {"0 6,22 * * *", 3h},        {"30 2 * * *", 3h},
    {"45 6 * * 1-5", 3h},       {"0 4 * * 1,3,5", 3h},       {"0 3 * * 0", 3h}};

void ForEachUsualJob(const std::function<void(Crontab&, const Usual&)>& test) {
  for (const Usual& usual : kUsualJobs) {
    for (uint64_t seed = 2; seed < 8; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", usual.cron, seed));
      Crontab crontab(usual.cron, seed);
      test(crontab, usual);
    }
  }
}

TEST(LoneJob, HasADayAndAnHourUntilItsHistorySaysAnything) {
  Crontab it("*/5 * * * *");
  it.RunFor(23h);
  EXPECT_GE(it.Delay(), 24h + 55min - 20s);
  EXPECT_LE(it.Delay(), 25h);
  EXPECT_TRUE(Mentions(it.job.Explanation(), "still new")) << it.job.Explanation();
}

TEST(LoneJob, ThatIsFrequentIsPagedWithinMinutesAfterTwoDays) {
  for (const char* cron : {"*/5 * * * *", "*/5 9-17 * * *", "*/5 22-23,0-5 * * *"}) {
    for (uint64_t seed = 1; seed < 8; ++seed) {
      Crontab it(cron, seed);
      it.RunUntil(it.Next() + 2 * kOneDay - 1min);
      EXPECT_LE(it.WorstDelayIn(2 * kOneWeek), 16min) << cron << ", seed " << seed;
      EXPECT_EQ(it.job.pages().size(), 0U) << cron << ", seed " << seed;
    }
  }
}

TEST(LoneJob, IsNeverPagedLaterThanADayIfNoLongerSilenceWasNormal) {
  for (const char* cron : {"*/5 * * * *", "0 */3 * * *", "30 2 * * *", "0 6,22 * * *"}) {
    Crontab it(cron);
    for (int run = 0; run < 600; ++run) {
      const Time ran = it.Next();
      it.RunUntil(ran);
      ASSERT_LE(it.job.PagedAt(), ran + 26h) << cron << " at " << FormatTime(ran);
    }
  }
}

TEST(LoneJob, TakesOneCoincidenceAmongItsRunsForNoSchedule) {
  LoneJob job;
  for (const Duration at : {8h + 0min, 18h + 0min, 27h + 0min, 32h + 1min, 40h + 0min})
    job.Run(kSummer + at);
  EXPECT_GE(job.PagedAt(), kSummer + 40h + kOneDay);
}

TEST(LoneJob, LearnsNothingFromAnOutage) {
  ForEachUsualJob([](Crontab& it, const Usual& usual) {
    it.RunFor(3 * kOneWeek + it.dice.UpTo(kOneWeek));
    const Time before = it.now();
    for (int outage = 1; outage <= 2; ++outage) {
      it.StopFor(it.Next() - it.now() + 3h + it.dice.UpTo(2 * kOneDay));
      it.RunUntil(it.Next());
      EXPECT_LE(it.WorstDelayIn(3 * kOneWeek), usual.within + 1min);
      EXPECT_EQ(it.job.PagesAfter(before), outage);
    }
  });
}

TEST(LoneJob, ThatWasDeadForOneWeekendIsPagedAsSoonTheNext) {
  for (const Usual& usual :
       {Usual{"*/5 * * * *", 16min}, {"0 * * * *", 90min}, {"30 2 * * *", 3h}}) {
    Crontab it(usual.cron);
    it.RunUntil(kSummer + 12 * kOneDay - 1min);
    it.StopFor(2 * kOneDay);
    it.RunUntil(kSummer + 19 * kOneDay - 1min);
    EXPECT_EQ(it.job.pages().size(), 1U) << usual.cron;
    EXPECT_LE(it.WorstDelayIn(2 * kOneDay), usual.within) << usual.cron;
  }
}

TEST(LoneJob, ThatWasDeadForItsFirstWeekendIsPagedAsSoonOnceItHasRunThroughOne) {
  for (const Usual& usual :
       {Usual{"*/5 * * * *", 16min}, {"0 */3 * * *", 3h}, {"30 2 * * *", 3h}}) {
    Crontab it(usual.cron);
    it.RunUntil(kSummer + 5 * kOneDay - 1min);
    it.StopFor(2 * kOneDay);
    it.RunUntil(kSummer + 15 * kOneDay);
    EXPECT_LE(it.WorstDelayIn(kOneWeek), usual.within) << usual.cron;
  }
}

TEST(LoneJob, LearnsItsFirstWeekendThoughHeartwatchWasAwayAsItBegan) {
  for (const char* cron : {"45 6 * * 1-5", "0 * * * 1-5", "*/5 9-17 * * 1-5"}) {
    Crontab it(cron);
    it.RunUntil(kSummer + 5 * kOneDay - 1min);
    const Time due = it.job.agent().due;
    it.job.gaps().Add(due - 1min, due + 1min);
    it.RunFor(4 * kOneWeek);
    EXPECT_EQ(it.job.pages().size(), 1U) << cron;
  }
}

TEST(LoneJob, KeepsItsScheduleThroughAnOutageInWhichSomeoneRanIt) {
  ForEachUsualJob([](Crontab& it, const Usual& usual) {
    it.RunFor(4 * kOneWeek);
    for (int part = 0; part < 2; ++part) {
      it.StopFor(it.Next() - it.now() + 3h + it.dice.UpTo(1h));
      if (part == 0) it.RunByHand();
    }
    const Time mended = it.now();
    for (int run = 0; run < 5; ++run) it.RunUntil(it.Next());
    EXPECT_LE(it.WorstDelayIn(2 * kOneWeek), usual.within + 1min);
    EXPECT_EQ(it.job.PagesAfter(mended), 0);
  });
}

TEST(LoneJob, FollowsAChangeThoughHeartwatchWasAwayForOneRun) {
  Crontab it("40 * * * *");
  it.RunFor(3 * kOneWeek);
  it.job.gaps().Add(it.Next() - 1min, it.Next() + 1min);
  it.Change("40 14 * * *");
  it.RunFor(kOneWeek);
  EXPECT_EQ(it.job.pages().size(), 2U);
}

TEST(LoneJob, ExpectsNothingOfARunByHandJustAfterAnOutage) {
  LoneJob job;
  for (const int day : {0, 7, 14, 21, 28, 42, 44, 49}) job.Run(kSummer + day * kOneDay);
  EXPECT_GT(job.PagedAt(), kSummer + 56 * kOneDay);
}

TEST(LoneJob, IsBackOnItsScheduleAfterKeepingItForAWeek) {
  Crontab it("0 5 * * 2");
  it.RunFor(4 * kOneWeek);
  for (const int weeks : {1, 2}) {
    it.StopFor(it.Next() - it.now() + weeks * kOneWeek - kOneDay);
    it.RunUntil(it.Next());
  }
  it.RunUntil(it.Next());
  EXPECT_LE(it.Delay(), 3h);
}

TEST(LoneJob, ExpectsNothingOfRunsByHandOrRetries) {
  ForEachUsualJob([](Crontab& it, const Usual& usual) {
    it.RunByHand();
    it.RunFor(3 * kOneWeek);
    const Time settled = it.now();
    for (int hand = 0; hand < 12; ++hand) {
      it.RunFor(2 * kOneDay + it.dice.UpTo(kOneWeek));
      it.RunByHand();
      // One just before a slot stands for that run.
      if (it.Next() - it.now() > 5h) {
        EXPECT_LE(it.Delay(), usual.within + 1min) << FormatTime(it.now());
      }
      it.RunUntil(it.Next());
      it.RunFor(3min);
      it.RunByHand();
    }
    EXPECT_EQ(it.job.PagesAfter(settled), 0);
  });
}

TEST(LoneJob, FollowsAChangedCrontab) {
  const struct {
    const char* from;
    const char* to;
    int64_t most_pages;
    Duration within;
  } rows[] = {
      {"*/5 * * * *", "*/30 * * * *", 2, 90min}, {"*/5 * * * *", "0 * * * *", 2, 90min},
      {"*/10 * * * *", "0 */6 * * *", 2, 3h},    {"0 * * * *", "30 2 * * *", 2, 3h},
      {"0 * * * *", "0 9-17 * * *", 2, 90min},   {"0 * * * *", "0 * * * 1-5", 2, 90min},
      {"0 * * * 1-5", "0 7 * * 1-5", 2, 3h},     {"0 6,22 * * *", "0 6 * * *", 2, 3h},
      {"30 2 * * *", "30 2 * * 1-5", 2, 3h},     {"30 2 * * *", "30 2 * * 1,3,5", 2, 3h},
      {"30 2 * * *", "30 2 * * 0", 2, 3h},       {"30 2 * * *", "0 14 * * *", 2, 3h},
      {"30 2 * * 0", "30 2 1 * *", 2, 24h},      {"30 2 * * *", "45 3 * * *", 0, 3h},
      {"30 2 * * *", "0 0 * * *", 1, 3h},        {"30 2 * * *", "0 * * * *", 0, 90min},
      {"0 * * * *", "*/5 * * * *", 0, 16min},    {"0 7 * * 1-5", "0 * * * 1-5", 0, 90min},
      {"30 2 * * 0", "30 2 * * *", 0, 3h},       {"30 2 * * 1-5", "30 2 * * *", 0, 3h},
      {"0 6 * * *", "0 6,22 * * *", 0, 3h},      {"0 9-17 * * 1-5", "*/5 9-17 * * 1-5", 0, 16min},
  };
  for (const auto& row : rows) {
    for (uint64_t seed = 2; seed < 14; ++seed) {
      SCOPED_TRACE(fmt::format("{} to {}, seed {}", row.from, row.to, seed));
      Crontab it(row.from, seed);
      if (seed >= 8) it.retries = seed % 2 == 0 ? 5s : 1min;
      it.RunFor(3 * kOneWeek);
      const Time changed = it.now();
      it.Change(row.to);
      it.RunFor(row.within == 24h ? 13 * kOneWeek : 4 * kOneWeek);
      EXPECT_LE(it.WorstDelayIn(4 * kOneWeek), row.within);
      EXPECT_LE(it.job.PagesAfter(changed), row.most_pages);
    }
  }
}

TEST(LoneJob, ThatRunsMoreOftenIsSoonWatchedSo) {
  Crontab it("30 2 * * *");
  it.RunFor(3 * kOneWeek);
  it.Change("*/5 * * * *");
  it.RunFor(3 * kOneDay);
  EXPECT_LE(it.WorstDelayIn(2 * kOneWeek), 16min);
}

TEST(LoneJob, MayCountItsPeriodFromTheEndOfItsLastRun) {
  for (const Duration rest :
       std::initializer_list<Duration>{1min, 5min, 1h, 80min, 5h, kOneDay, 3 * kOneDay, kOneWeek}) {
    for (uint64_t seed = 1; seed <= 12; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", FormatDuration(rest), seed));
      Dice dice(seed);
      LoneJob job;
      const bool sends_starts = seed % 2 == 0;
      const Duration least = std::min<Duration>(rest / dice.OneOf({3, 20, 200}), 25min);
      const Time settled = kSummer + 3 * std::max(rest + 2 * least, kOneDay);
      for (Time start = kSummer; start < settled + std::max(10 * rest, 10 * kOneDay);) {
        const Duration length = least + dice.UpTo(least);
        const Duration within = rest <= 5min                ? 15min
                                : rest + 2 * least <= 70min ? 90min
                                                            : Duration(3h);
        if (start > settled) {
          ASSERT_LE(job.PagedAt(), start + (sends_starts ? 0s : 2 * least) + within)
              << FormatTime(start);
        }
        sends_starts ? job.Run(start, length) : job.Run(start + length);
        start += length + rest + dice.UpTo(2s);
      }
      EXPECT_EQ(job.PagesAfter(settled), 0);
      EXPECT_LE(job.pages().size(), rest >= kOneDay ? 1U : 0U);
    }
  }
}

TEST(LoneJob, KeepsItsRestThroughARunThatNeverEnds) {
  int late = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Dice dice(seed);
    LoneJob job;
    Time start = kSummer;
    for (int run = 0; run < 200; ++run) {
      const Duration length = 5min + dice.UpTo(35min);
      if (run > 15 && job.PagedAt() > start + 3h) ++late;
      run % 20 == 19 ? job.Start(start) : job.Run(start, length);
      start += length + 5h + dice.UpTo(20s);
    }
  }
  fmt::print("{} of 18,400 deaths were paged late\n", late);
  EXPECT_LE(late, 10);  // Its runs can fit the clock by chance.
}

// Someone starts it at random times, at `mean` apart, in office hours or around the clock.
TEST(LoneJob, WithNoRhythmGetsAGenerousLimit) {
  int64_t jobs = 0;
  int64_t pages = 0;
  for (const Duration mean :
       std::initializer_list<Duration>{3min, 20min, 1h, 3h, 8h, kOneDay, 3 * kOneDay}) {
    for (uint64_t seed = 1; seed <= 20; ++seed, ++jobs) {
      Dice dice(seed);
      LoneJob job;
      const bool in_office = seed % 2 == 0;
      Duration longest{};
      Time last = kSummer;
      for (Time at = kSummer; at < kSummer + (mean < 1h ? 5 : 19) * kOneWeek;
           at += dice.Exponential(mean)) {
        const Duration into_week = (at - kSummer) % kOneWeek;
        const bool open =
            into_week < 5 * kOneDay && into_week % kOneDay >= 9h && into_week % kOneDay < 17h;
        if (in_office && !open) continue;
        job.Run(at);
        longest = std::max(longest, at - std::exchange(last, at));
      }
      EXPECT_LE(job.PagedAt(), last + 3 * longest + 26h);
      pages += job.PagesAfter(kSummer + 3 * kOneWeek);
    }
  }
  fmt::print("{} jobs with no rhythm had {} pages after their first three weeks\n", jobs, pages);
  EXPECT_LE(pages, jobs / 10);
}

TEST(LoneJob, SaysWhatItHasLearned) {
  const struct {
    const char* cron;
    const char* words;
    const char* explanation;
  } rows[] = {
      {"45 6 * * 1-5", "at about 06:45 on Monday to Friday",
       "It has run at about 06:45 on each of the last 15 weekdays."},
      {"30 2 * * *", "at about 02:30 every day",
       "It has run at about 02:30 on each of the last 21 days."},
      {"0 3 * * 0", "at about 03:00 on Sunday",
       "It has run at about 03:00 on each of the last 3 Sundays."},
      {"*/5 * * * *", "about every 5 minutes", "It has run about every 5 minutes for 21 days."},
      {"7 * * * *", "about every hour", ""},
      {"0 */3 * * *", "about every 3 hours", ""},
      {"0 6,22 * * *", "at about 06:00 and 22:00 every day", ""},
      {"0 4 * * 1,3,5", "at about 04:00 on Monday, Wednesday and Friday", ""},
      {"*/15 9-17 * * 1-5", "about every 15 minutes from 09:00 to 17:45 on Monday to Friday", ""},
      {"*/10 * * * 1-5", "about every 10 minutes from Monday 00:00 to Friday 23:50", ""},
      {"0 3 1 * *", "at about 03:00 on the 1st of the month", ""},
      {"0 18 L * *", "at about 18:00 on the last day of the month", ""},
      {"0 9 * * 2#2", "at about 09:00 on the 2nd Tuesday", ""},
      {"0 9 1,15 * *",
       "at about 09:00 on the 1st of the month; and at about 09:00 on the 15th of the month", ""},
  };
  for (const auto& row : rows) {
    Crontab it(row.cron);
    it.RunFor(Mentions(row.words, "the") ? 20 * kOneWeek : 3 * kOneWeek - 1min);
    EXPECT_EQ(it.job.Words(), row.words) << row.cron;
    if (*row.explanation != '\0') {
      EXPECT_EQ(it.job.Explanation(), row.explanation);
    }
  }
}

TEST(LoneJob, TakesUnderAKilobyte) {
  for (const char* cron : {"* * * * *", "0 */2 * * *", "0 1,3,6,8,11,13,17,22 * * *"}) {
    Crontab it(cron);
    it.RunFor(3 * kOneWeek);
    const learning::Rhythm& rhythm = *it.job.agent().work->rhythm;
    EXPECT_LE(sizeof(rhythm) + rhythm.times.segments.capacity() * sizeof(learning::Segment), 1000U);
  }
}

}  // namespace
}  // namespace heartwatch
