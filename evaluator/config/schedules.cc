#include "evaluator/config/schedules.h"

#include "evaluator/config/agent_keys.h"

namespace heartwatch {
namespace {

// Each is searched at every report.
constexpr size_t kMostExpressions = 100;

Schedule ReadExpressions(const Node& node, absl::StatusOr<Schedule> (*parse)(std::string_view)) {
  const std::vector<Node> items = node.Items();
  if (items.empty() || items.size() > kMostExpressions) node.Fail("expected 1 to 100 expressions");
  Schedule schedule = items[0].Check(parse(items[0].Text()));
  for (const Node& item : std::span(items).subspan(1)) schedule.Add(item.Check(parse(item.Text())));
  return schedule;
}

std::optional<Scheduler> InheritedScheduler(const Config& config, const std::string& id) {
  Settings settings;
  const auto apply = [&](const Layer& layer) { layer.Apply(*FindAgentKey("scheduler"), settings); };
  apply(config.defaults);
  if (id.empty()) return settings.scheduler;
  for (const int64_t index : config.match_globs.Match(id)) {
    apply(config.matches[static_cast<size_t>(index)]);
  }
  return settings.scheduler;
}

}  // namespace

Schedule ReadCron(const Node& node) { return ReadExpressions(node, Schedule::FromCron); }
Schedule ReadOnCalendar(const Node& node) {
  return ReadExpressions(node, Schedule::FromOnCalendar);
}

void CronChecks::Note(const Fields& fields, const std::string& id) {
  std::optional<Scheduler> scheduler;
  if (const auto node = fields.Find("scheduler")) {
    scheduler = node->As<Scheduler>();
    if (scheduler != Scheduler::kSystemd && fields.Find("on_calendar")) {
      node->Fail("only systemd runs an 'on_calendar'");
    }
  }
  if (const auto cron = fields.Find("cron")) entries_.push_back({*cron, scheduler, id});
}

void CronChecks::Run(const Config& config) const {
  for (const auto& [cron, own, id] : entries_) {
    const std::optional<Scheduler> scheduler = own ? own : InheritedScheduler(config, id);
    for (const Node& item : cron.Items()) {
      const absl::Status status = ReadCron(item).CheckFor(scheduler);
      if (!status.ok()) item.Fail(Cause(status));
    }
  }
}

}  // namespace heartwatch
