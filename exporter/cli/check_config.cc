#include "exporter/cli/check_config.h"

#include <fmt/core.h>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/config/resolver.h"
#include "evaluator/load/feeds.h"
#include "evaluator/load/includes.h"
#include "evaluator/load/warnings.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/cli/subcommands.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

// A URL is fetched only on request, so that checking a file needs no network.
absl::StatusOr<Calendars> ReadCalendarsOf(const Config& config, const std::string& wanted,
                                          Time wall) {
  CalendarSources sources = config.calendars;
  std::erase_if(sources,
                [&](const auto& one) { return !one.second.url.empty() && one.first != wanted; });
  absl::StatusOr<Feeds> feeds = FetchFeeds(sources);
  if (!feeds.ok()) return feeds.status();
  Calendars calendars(sources);
  for (auto& [name, feed] : *feeds) {
    const absl::StatusOr<CalendarPtr> read = feed.Around(wall);
    if (!read.ok()) return Explained("the calendar " + name, read.status());
    calendars.TakeFeed(name, read, wall);
  }
  return calendars;
}

absl::Status PrintEvents(const Calendars& calendars, const std::string& name, Time wall) {
  const auto source = calendars.sources().find(name);
  if (source == calendars.sources().end())
    return absl::NotFoundError("--calendar: no such calendar");
  const absl::TimeZone zone = source->second.zone.value_or(absl::LocalTimeZone());
  std::vector<Row> rows{{"FROM", "UNTIL", "TITLE"}};
  for (const Occurrence& one : calendars.OccurrencesOf(name, zone)) {
    if (one.span.ended > wall)
      rows.push_back(
          {FormatTime(one.span.began(), zone), FormatTime(one.span.ended, zone), one.title});
  }
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CheckedFile> LoadAndWarn(const ConfigSource& source) {
  const absl::StatusOr<std::string> yaml = ReadFile(source.file, kMaxFileBytes);
  const absl::StatusOr<ConfigPtr> config = yaml.ok() ? ParseConfig(*yaml, source) : yaml.status();
  const auto warnings = config.ok() ? WarningsAbout(*yaml, source, **config) : config.status();
  if (!warnings.ok()) return warnings.status();
  for (const std::string& warning : *warnings)
    fmt::print(stderr, "heartwatch: warning: {}\n", warning);
  return CheckedFile{*yaml, *config};
}

absl::Status CheckConfig(const std::string& file, const std::string& agent,
                         const std::string& calendar) {
  const absl::StatusOr<CheckedFile> checked = LoadAndWarn({file, ProcessEnvironment(), "", ""});
  if (!checked.ok()) return checked.status();
  const ConfigPtr& config = checked->config;
  const absl::StatusOr<Calendars> calendars =
      ReadCalendarsOf(*config, Composed(calendar), WallNow());
  if (!calendars.ok()) return calendars.status();
  if (!calendar.empty()) return PrintEvents(*calendars, Composed(calendar), WallNow());
  if (agent.empty()) {
    fmt::print("{}: OK (declared agents: {}, match entries: {}, receivers: {})\n", file,
               config->declared.size(), config->matches.size(), config->receivers.size());
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string> id = ParseAgentId(agent);
  if (!id.ok()) return Explained("--agent", id.status());
  std::vector<Row> rows{{"SETTING", "VALUE", "FROM"}};
  Resolver resolver(config);
  for (const Resolver::Explanation& setting : resolver.Explain(*id)) {
    rows.push_back({std::string(setting.key), setting.value, setting.origin});
  }
  PrintTable(rows);

  std::vector<std::string> as_job;
  for (const Resolver::Explanation& setting : resolver.Explain(*id, /*job=*/true)) {
    const auto same = [&](const Row& row) {
      return row[0] == setting.key && row[1] == setting.value;
    };
    if (std::ranges::none_of(rows, same))
      as_job.push_back(fmt::format("{} {}", setting.key, setting.value));
  }
  if (!as_job.empty()) {
    fmt::print("\nAs a job, first seen through a run or a ping URL: {}\n", Join(as_job, ", "));
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
