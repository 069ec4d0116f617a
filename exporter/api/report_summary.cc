// The report of many agents together: by day, and who did worst.

#include <fmt/core.h>

#include "exporter/api/handlers.h"
#include "exporter/api/report.h"

namespace heartwatch {
namespace {

constexpr size_t kUsualListed = 20;
constexpr size_t kMostListed = 500;
constexpr size_t kAgentsAtATime = 5000;
constexpr size_t kOutagesListed = 20;
constexpr Duration kLongestRange = 400 * 24h;

// A job has got slower if its recent runs take half as long again as earlier ones, and a second
// more.
constexpr double kSlowerBy = 1.5;
constexpr Duration kLeastSlowdown = 1s;

struct DayOfReport {
  absl::CivilDay date;
  TimeRange range;
  Duration watched{};
  Duration down{};
  int64_t incidents = 0;  // That began in it.
};
using Days = std::vector<DayOfReport>;

Days DaysOf(TimeRange range, absl::TimeZone zone) {
  Days days;
  for (absl::CivilDay date(zone.At(ToAbsl(range.from)).cs); range.from < range.to; ++date) {
    const Time end = std::min(FromAbsl(absl::FromCivil(date + 1, zone)), range.to);
    days.push_back({date, {std::exchange(range.from, end), end}});
  }
  return days;
}

void AddToDays(const Availability& availability, Days& days) {
  const auto for_days_of = [&](TimeRange span, auto add) {
    span = {std::max(span.from, availability.known.from), std::min(span.to, availability.known.to)};
    auto day = std::ranges::upper_bound(days, span.from, {},
                                        [](const DayOfReport& one) { return one.range.to; });
    for (; day != days.end() && day->range.from <= span.to; ++day)
      add(*day, day->range.Overlap(span));
  };
  for_days_of(availability.known, [](DayOfReport& day, Duration part) { day.watched += part; });
  for (const TimeRange unwatched : availability.unwatched) {
    for_days_of(unwatched, [](DayOfReport& day, Duration part) { day.watched -= part; });
  }
  for (const TimeRange outage : availability.outages) {
    for_days_of(outage, [&](DayOfReport& day, Duration part) {
      day.down += part;
      if (outage.from >= day.range.from && outage.from < day.range.to) ++day.incidents;
    });
  }
}

Json UptimeJson(double watched, double down) {
  return watched > 0 ? Json(std::max(1 - down / watched, 0.0)) : Json();
}

Json DaysJson(const Days& days) {
  Json json = Json::array();
  for (const DayOfReport& day : days) {
    json.push_back({{"date", absl::FormatCivilTime(day.date)},
                    {"uptime", UptimeJson(Seconds(day.watched), Seconds(day.down))},
                    {"downSeconds", Seconds(day.down)},
                    {"incidents", day.incidents}});
  }
  return json;
}

Json OutagesJson(const Availability& availability) {
  Json json = Json::array();
  const std::vector<TimeRange>& all = availability.outages;
  for (auto outage = all.rbegin(); outage != all.rend() && json.size() < kOutagesListed; ++outage) {
    json.push_back({{"from", outage->from == kAtOnce ? Json() : Json(FormatTime(outage->from))},
                    {"to", outage->to == kNever ? Json() : Json(FormatTime(outage->to))}});
  }
  return json;
}

// The recent duration as a multiple of the earlier one, or 0 if it has not got slower.
double Slowdown(const AgentReport& report) {
  const std::optional<Duration> earlier = report.durations.earlier;
  const std::optional<Duration> recent = report.durations.recent;
  if (!earlier || !recent || *recent < *earlier + kLeastSlowdown) return 0;
  const double factor = Seconds(*recent) / Seconds(std::max(*earlier, 1ms));
  return factor >= kSlowerBy ? factor : 0;
}

// Ties stay in the order of their ids.
template <class Key>
void KeepLowest(std::vector<AgentReport>& reports, size_t most, Key key) {
  std::ranges::stable_sort(reports, {}, key);
  reports.resize(std::min(reports.size(), most));
}

class ReportTotals {
 public:
  void Add(const AgentReport& report) {
    const Availability& one = report.availability;
    ++agents_;
    incidents_ += one.incidents;
    acknowledgements_ += one.acknowledgements;
    recoveries_ += one.recoveries;
    to_acknowledge_ += one.to_acknowledge.value_or(0s) * one.acknowledgements;
    to_recover_ += one.to_recover.value_or(0s) * one.recoveries;
    counts_ = {counts_.runs + report.counts.runs, counts_.failed + report.counts.failed,
               counts_.missed + report.counts.missed};
    if (Slowdown(report) > 0) ++slower_;
  }

  [[nodiscard]] Json ToJson(const Days& days) const {
    double watched = 0;
    double down = 0;
    for (const DayOfReport& day : days) {
      watched += Seconds(day.watched);
      down += Seconds(day.down);
    }
    const auto mean = [](Duration sum, int64_t count) {
      return count > 0 ? Json(Seconds(sum / count)) : Json();
    };
    return {{"agents", agents_},
            {"uptime", UptimeJson(watched, down)},
            {"incidents", incidents_},
            {"timeToAcknowledgeSeconds", mean(to_acknowledge_, acknowledgements_)},
            {"timeToRecoverSeconds", mean(to_recover_, recoveries_)},
            {"runs", counts_.runs},
            {"failedRuns", counts_.failed},
            {"missedRuns", counts_.missed},
            {"slower", slower_}};
  }

 private:
  int64_t agents_ = 0;
  int64_t incidents_ = 0;
  int64_t acknowledgements_ = 0;
  int64_t recoveries_ = 0;
  int64_t slower_ = 0;
  Duration to_acknowledge_{};
  Duration to_recover_{};
  RunCounts counts_;
};

}  // namespace

Answer GetReportSummary(Call& call) {
  const absl::Status known = call.CheckQuery({"from", "to", "timezone", "match", "limit"});
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit(kUsualListed) : known;
  const absl::StatusOr<absl::TimeZone> zone = limit.ok() ? call.Zone() : limit.status();
  const absl::StatusOr<TimeRange> range = zone.ok() ? ReadReportRange(call, *zone) : zone.status();
  if (!range.ok()) return range.status();
  if (range->to - range->from > kLongestRange) {
    return absl::InvalidArgumentError("from: at most 400 days can be shown by day");
  }
  const size_t listed = std::min(*limit, kMostListed);
  const Days empty = DaysOf(*range, *zone);
  Days days = empty;
  ReportTotals totals;
  std::vector<AgentReport> worst;
  std::vector<AgentReport> slower;
  std::string after;
  do {
    absl::StatusOr<ReportPage> page = ReadReportPage(call, *range, after, kAgentsAtATime);
    if (!page.ok()) return page.status();
    for (AgentReport& report : page->reports) {
      totals.Add(report);
      AddToDays(report.availability, days);
      if (Slowdown(report) > 0) slower.push_back(report);
      worst.push_back(std::move(report));
    }
    KeepLowest(worst, listed,
               [](const AgentReport& one) { return one.availability.uptime.value_or(2); });
    KeepLowest(slower, listed, [](const AgentReport& one) { return -Slowdown(one); });
    after = page->next;
  } while (!after.empty());

  const ReportDays dates = ReportDaysOf(*range, *zone);
  Json json = NewObject();
  json["timezone"] = zone->name();
  json["from"] = FormatTime(range->from);
  json["to"] = FormatTime(range->to);
  json["totals"] = totals.ToJson(days);
  json["days"] = DaysJson(days);
  json["agents"] = json["slower"] = Json::array();
  for (const AgentReport& report : worst) {
    Days own = empty;
    AddToDays(report.availability, own);
    Json& item = json["agents"].emplace_back(ReportJson(report, dates));
    item["days"] = DaysJson(own);
    item["outages"] = OutagesJson(report.availability);
  }
  for (const AgentReport& report : slower) json["slower"].push_back(ReportJson(report, dates));
  return JsonResponse(Dump(json));
}

}  // namespace heartwatch
