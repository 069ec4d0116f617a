#include "exporter/api/report.h"

#include "evaluator/base/url.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/api/report_csv.h"
#include "exporter/api/report_subjects.h"

namespace heartwatch {
namespace {

constexpr Duration kUsualRange = 30 * 24h;
constexpr size_t kAgentsInCsv = 10'000;  // Few who open a spreadsheet would look for a next page.

absl::StatusOr<Time> ReadMoment(const Request& request, std::string_view name, absl::TimeZone zone,
                                Time otherwise) {
  const std::string text = request.Query(name).value_or("");
  if (text.empty()) return otherwise;
  if (const std::optional<Timestamp> moment = ParseTimestamp(text)) return moment->time;
  if (const std::optional<Timestamp> date = ParseTimestamp(text + "T00:00:00Z")) {
    return FromAbsl(
        absl::FromCivil(absl::ToCivilDay(ToAbsl(date->time), absl::UTCTimeZone()), zone));
  }
  return absl::InvalidArgumentError(
      fmt::format("{}: expected a date, an RFC 3339 time (with + as %2B) or Unix seconds", name));
}

absl::StatusOr<bool> WantsCsv(const Request& request) {
  const std::optional<std::string> format = request.Query("format");
  if (!format) return request.Header("Accept").starts_with("text/csv");
  if (format == "csv" || format == "json") return format == "csv";
  return absl::InvalidArgumentError("format: expected json or csv");
}

Response CsvResponse(const Request& request, const std::vector<AgentReport>& reports,
                     const ReportDays& days, const std::string& next) {
  Response response(200, "text/csv; charset=utf-8", ReportCsvHeading());
  for (const AgentReport& report : reports) {
    const Json json = ReportJson(report, days);
    response.body += ReportCsvLine([&](std::string_view field) {
      const Json& value = json[std::string(field)];
      if (value.is_string()) return value.get<std::string>();
      return value.is_null() ? "" : Dump(value);
    });
  }
  if (next.empty()) return response;
  std::string query = "after=" + PercentEncode(next);
  for (const std::string& name : request.QueryNames()) {
    if (name != "after")
      query += "&" + name + "=" + PercentEncode(request.Query(name).value_or(""));
  }
  response.headers = fmt::format("Link: <?{}>; rel=\"next\"\r\n", query);
  return response;
}

}  // namespace

ReportDays ReportDaysOf(TimeRange range, absl::TimeZone zone) {
  if (range.from >= range.to) return {};
  const auto date = [&](Time time) {
    return absl::FormatCivilTime(absl::ToCivilDay(ToAbsl(time), zone));
  };
  return {date(range.from), date(range.to - 1ms)};
}

Json ReportJson(const AgentReport& report, const ReportDays& days) {
  const Availability& availability = report.availability;
  std::array<Json, kReportFields.size()> values{report.agent,
                                                OrNull(availability.uptime),
                                                availability.incidents,
                                                OrNull(availability.to_acknowledge),
                                                OrNull(availability.to_recover),
                                                report.counts.runs,
                                                report.counts.failed,
                                                report.counts.missed,
                                                OrNull(report.durations.usual),
                                                OrNull(report.durations.latest),
                                                OrNull(report.durations.earlier),
                                                OrNull(report.durations.recent),
                                                days.first,
                                                days.last};
  Json json = NewObject();
  for (size_t i = 0; i < values.size(); ++i)
    json[std::string(kReportFields[i])] = std::move(values[i]);
  return json;
}

absl::StatusOr<TimeRange> ReadReportRange(const Call& call, absl::TimeZone zone) {
  const Time now = call.Wall() + 1ms;
  const absl::StatusOr<Time> to = ReadMoment(call.request, "to", zone, now);
  const absl::StatusOr<Time> from =
      to.ok() ? ReadMoment(call.request, "from", zone, *to - kUsualRange) : to;
  if (!from.ok()) return from.status();
  if (*from >= *to)
    return absl::InvalidArgumentError("from: must be before 'to', which is now by default");
  return TimeRange{std::max(*from, now - call.config.event_retention), std::min(*to, now)};
}

absl::StatusOr<ReportPage> ReadReportPage(const Call& call, TimeRange range,
                                          const std::string& after, size_t limit) {
  auto subjects = FindReportSubjects(call, range, after, limit + 1);
  if (!subjects.ok()) return subjects.status();
  const bool more = subjects->size() > limit;
  if (more) subjects->pop_back();
  auto reports = ReadReport(call.backend.store_address, *subjects, range, call.config);
  if (!reports.ok()) return reports.status();
  return ReportPage{*std::move(reports), more ? subjects->back().agent : ""};
}

Answer GetReport(Call& call) {
  const absl::Status known =
      call.CheckQuery({"from", "to", "timezone", "match", "format", "limit", "after"});
  const absl::StatusOr<bool> csv = known.ok() ? WantsCsv(call.request) : known;
  if (!csv.ok()) return csv.status();
  const absl::StatusOr<size_t> limit = *csv ? call.Limit(kAgentsInCsv) : call.Limit();
  const absl::StatusOr<absl::TimeZone> zone = limit.ok() ? call.Zone() : limit.status();
  const absl::StatusOr<TimeRange> range = zone.ok() ? ReadReportRange(call, *zone) : zone.status();
  if (!range.ok()) return range.status();
  const absl::StatusOr<ReportPage> page =
      ReadReportPage(call, *range, call.request.Query("after").value_or(""), *limit);
  if (!page.ok()) return page.status();
  const ReportDays days = ReportDaysOf(*range, *zone);
  if (*csv) return CsvResponse(call.request, page->reports, days, page->next);

  std::vector<std::string> items;
  items.reserve(page->reports.size());
  for (const AgentReport& report : page->reports) items.push_back(Dump(ReportJson(report, days)));
  return Listing("agents", items, Dump(OrNull(page->next)));
}

}  // namespace heartwatch
