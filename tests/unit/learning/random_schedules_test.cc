// Feeds in the runs of random cron and OnCalendar schedules, in random zones and mostly across a
// clock change, and compares the pages with those that the schedule itself would call for.
//
// LEARNING_FIRST and LEARNING_SEEDS choose the seeds, and LEARNING_VERBOSE=1 describes each job
// that had a false or a late page.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/unit/learning/lone_job.h"

namespace heartwatch {
namespace {

struct Drawn {
  std::string kind;
  std::string cron;
  std::string on_calendar;
  Duration shortest_gap;
  Duration cycle;
};

Drawn DrawTimes(Dice& dice) {
  const int64_t minute = dice.Between(0, 59);
  const int64_t hour = dice.Between(0, 23);
  const int64_t step = dice.OneOf({1, 2, 5, 5, 10, 15, 20, 30});
  const int64_t opens = dice.Between(6, 10);
  const int64_t closes = dice.Between(16, 21);
  switch (dice.Between(0, 7)) {
    case 0:
      return {"minutes", fmt::format("*/{} *", step), fmt::format("*:0/{}", step), step * 1min,
              24h};
    case 1:
      return {"hourly", fmt::format("{} *", minute), fmt::format("*:{}", minute), 1h, 24h};
    case 2: {
      const int64_t hours = dice.OneOf({2, 3, 4, 6, 8, 12});
      return {"hours", fmt::format("{} */{}", minute, hours), fmt::format("0/{}:{}", hours, minute),
              hours * 1h, 24h};
    }
    case 3:
      return {"office hours", fmt::format("*/{} {}-{}", step, opens, closes),
              fmt::format("{}..{}:0/{}", opens, closes, step), step * 1min, 24h};
    case 4:
      return {"office hours", fmt::format("{} {}-{}", minute, opens, closes),
              fmt::format("{}..{}:{}", opens, closes, minute), 1h, 24h};
    case 5: {
      const std::string hours = dice.Between(0, 1) == 0 ? fmt::format("{},{}", opens, closes)
                                                        : fmt::format("{},13,{}", opens, closes);
      return {"uneven times", fmt::format("{} {}", minute, hours),
              fmt::format("{}:{}", hours, minute), 3h, 24h};
    }
    default:
      return {"daily", fmt::format("{} {}", minute, hour), fmt::format("{}:{}", hour, minute), 24h,
              24h};
  }
}

Drawn DrawSchedule(Dice& dice) {
  constexpr auto kDays = Names("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat");
  Drawn drawn = DrawTimes(dice);
  const int64_t choice = dice.Between(0, 9);
  if (drawn.kind == "daily" && choice >= 7) {
    const int64_t day = dice.OneOf({int64_t{1}, int64_t{0}, dice.Between(2, 28)});
    return {"monthly", fmt::format("{} {} * *", drawn.cron, day == 0 ? "L" : std::to_string(day)),
            fmt::format("*-*{} {}", day == 0 ? "~1" : fmt::format("-{}", day), drawn.on_calendar),
            28 * 24h, 31 * 24h};
  }
  int64_t bits = choice < 2 ? 0b0111110 : choice < 3 ? dice.Between(1, 126) : 127;
  if (drawn.kind == "daily" && choice == 6) bits = 1 << dice.Between(0, 6);
  std::vector<std::string> days;
  for (size_t day = 0; day < 7; ++day) {
    if ((bits >> day & 1) != 0) days.emplace_back(kDays[day]);
  }
  drawn.cron += " * * " + (bits == 127 ? "*" : Join(days, ","));
  if (bits == 127) return drawn;
  drawn.kind = drawn.kind != "daily" ? "several on some days"
               : days.size() == 1    ? "weekly"
                                     : "some days";
  return {drawn.kind, drawn.cron, Join(days, ",") + " " + drawn.on_calendar, drawn.shortest_gap,
          7 * 24h};
}

absl::TimeZone DrawZone(Dice& dice) {
  return LoadZone(
             dice.OneOf({"UTC", "Europe/Berlin", "Europe/London", "Europe/Helsinki",
                         "America/New_York", "America/Chicago", "America/Los_Angeles",
                         "America/Santiago", "America/Havana", "America/St_Johns", "Asia/Tokyo",
                         "Asia/Kolkata", "Asia/Jerusalem", "Africa/Cairo", "Australia/Sydney",
                         "Australia/Lord_Howe", "Pacific/Auckland", "Pacific/Chatham"}))
      .value();
}

// Counted from the run that was missed. A frequent job has 20 minutes from its last.
Duration PageWithin(Duration gap) {
  if (gap <= 5min) return 20min - gap;
  return gap <= 1h ? 90min : gap < 28 * 24h ? Duration(3h) : Duration(24h);
}

struct Score {
  int64_t jobs = 0;
  int64_t learned = 0;
  int64_t beyond_allowance = 0;  // False pages while new, beyond one for each regular break.
  int64_t false_pages = 0;       // After three cycles.
  int64_t deaths = 0;            // One after each later run.
  int64_t late = 0;

  void Add(const Score& other) {
    *this = {jobs + other.jobs,
             learned + other.learned,
             beyond_allowance + other.beyond_allowance,
             false_pages + other.false_pages,
             deaths + other.deaths,
             late + other.late};
  }
};

// Those that are longer than a day, by their place in the week.
int64_t RegularBreaks(const Drawn& drawn, const Schedule& schedule, Time from) {
  if (drawn.kind == "monthly") return 2;
  const Schedule plain = schedule.RunBy(Scheduler::kDebian, absl::UTCTimeZone());
  int64_t breaks = 0;
  const Time first = plain.Next(from);
  for (Time run = first; run < first + 7 * 24h;) {
    const Time before = std::exchange(run, plain.Next(run));
    if (run - before > 24h) ++breaks;
  }
  return breaks;
}

std::pair<std::string, Score> PlaySchedule(uint64_t seed, bool verbose) {
  Dice dice(seed);
  const Drawn drawn = DrawSchedule(dice);
  const absl::TimeZone zone = DrawZone(dice);
  const Scheduler scheduler =
      dice.OneOf({Scheduler::kDebian, Scheduler::kKubernetes, Scheduler::kSystemd});
  const bool timer = scheduler == Scheduler::kSystemd || drawn.cron.find('L') != std::string::npos;
  const Schedule schedule =
      (timer ? Schedule::FromOnCalendar(drawn.on_calendar) : Schedule::FromCron(drawn.cron))
          .value()
          .RunBy(scheduler, zone);
  const Duration room = std::min<Duration>(drawn.shortest_gap, 6h);
  const Duration jitter = room / dice.OneOf({10, 30, 300});
  const Duration length = room / dice.OneOf({8, 40, 400});
  const bool sends_starts = dice.Between(0, 1) == 0;

  // The world's clocks change in the weeks after these.
  const Time began = std::chrono::sys_days(std::chrono::year(2027) / dice.OneOf({2, 9, 6}) / 1) +
                     dice.UpTo(45 * 24h);
  const Time settled = schedule.Next(began) + 3 * drawn.cycle;
  const Time ended =
      settled +
      (drawn.shortest_gap < 30min ? 21 * 24h : std::max<Duration>(6 * drawn.cycle, 70 * 24h));
  LoneJob job;
  Score score{.jobs = 1};
  std::string story;
  for (Time slot = schedule.Next(began); slot < ended; slot = schedule.Next(slot)) {
    const Time start = slot + dice.UpTo(jitter);
    const Duration takes = length + dice.UpTo(length / 3);
    if (slot > settled) {
      ++score.deaths;
      const Time missed = sends_starts ? start : start + takes;
      if (job.PagedAt() > missed + PageWithin(drawn.shortest_gap)) {
        if (++score.late < 4)
          story +=
              fmt::format("  late: {} paged {}\n", FormatTime(missed), FormatTime(job.PagedAt()));
      }
    }
    sends_starts ? job.Run(start, takes) : job.Run(start + takes);
  }
  score.learned = Expect(*job.agent().work->rhythm, {}).IsRegular() ? 1 : 0;
  score.false_pages = job.PagesAfter(settled);
  score.beyond_allowance = std::max<int64_t>(
      std::ssize(job.pages()) - score.false_pages - RegularBreaks(drawn, schedule, began), 0);
  if (verbose &&
      (score.false_pages + score.beyond_allowance + score.late > 0 || score.learned == 0)) {
    fmt::print(
        "seed {}: '{}' {} in {} from {}, jitter {} length {} starts {}: false {}+{} late {}/{}: "
        "{}\n{}",
        seed, schedule.text(), Name(scheduler), zone.name(), FormatTime(schedule.Next(began)),
        RoughDuration(jitter), RoughDuration(length), sends_starts, score.beyond_allowance,
        score.false_pages, score.late, score.deaths, job.Words(), story);
    for (const Time page : std::span(job.pages())
                               .first(score.false_pages + score.beyond_allowance > 0
                                          ? std::min<size_t>(job.pages().size(), 6)
                                          : 0))
      fmt::print("  paged {}\n", FormatTime(page));
  }
  return {drawn.kind, score};
}

int64_t FromEnvironment(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : ParseInteger(text).value();
}

TEST(RandomSchedules, AreLearnedWithFewFalseOrLatePages) {
  const int64_t first = FromEnvironment("LEARNING_FIRST", 1);
  const int64_t count = FromEnvironment("LEARNING_SEEDS", 200);
  std::map<std::string, Score> kinds;
  Score all;
  for (int64_t seed = first; seed < first + count; ++seed) {
    const auto [kind, score] =
        PlaySchedule(static_cast<uint64_t>(seed), FromEnvironment("LEARNING_VERBOSE", 0) != 0);
    kinds[kind].Add(score);
    all.Add(score);
  }
  kinds["~ all"] = all;
  for (const auto& [kind, score] : kinds) {
    fmt::print(
        "{:>22}: {} of {} learned; false pages: {} too many while new, {} later; {} of {} deaths "
        "late\n",
        kind, score.learned, score.jobs, score.beyond_allowance, score.false_pages, score.late,
        score.deaths);
  }
  EXPECT_EQ(all.learned, all.jobs);
  EXPECT_LE(all.beyond_allowance + all.false_pages, all.jobs / 100);
  EXPECT_LE(all.late, all.deaths / 500);
}

}  // namespace
}  // namespace heartwatch
