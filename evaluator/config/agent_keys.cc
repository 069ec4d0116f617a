#include "evaluator/config/agent_keys.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "evaluator/config/dependencies.h"
#include "evaluator/config/run_keys.h"
#include "evaluator/config/schedules.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {
namespace {

constexpr std::array<std::string_view, 4> kAlternatives{"threshold", "interval", "cron",
                                                        "on_calendar"};

using heartwatch::Show;
std::string Show(Duration value) { return FormatDuration(value); }
std::string Show(int64_t value) { return std::to_string(value); }
std::string Show(bool value) { return value ? "true" : "false"; }
std::string Show(Kind value) { return std::string(Name(value)); }
std::string Show(Scheduler value) { return std::string(Name(value)); }
std::string Show(const absl::TimeZone& value) { return value.name(); }
std::string Show(const std::string& value) { return OneLine(value); }
std::string Show(const std::vector<std::string>& value) { return Join(value, " "); }

template <class Value>
std::string Show(const std::optional<Value>& value) {
  return value ? Show(*value) : "";
}

std::string Show(const Reasons& reasons) {
  std::vector<std::string> names;
  for (const Reason reason : reasons.List()) names.emplace_back(Name(reason));
  return Join(names, ", ");
}

std::string Show(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : labels) pairs.push_back(fmt::format("{}={}", name, value));
  return Join(pairs, ", ");
}

std::string Show(const Escalation& escalation) {
  std::vector<std::string> steps;
  for (const Step& step : *escalation) {
    const std::vector<std::string> names = step.Addressees();
    steps.push_back(fmt::format(
        "{}: {} ({}{}{})", Show(step.after), names.empty() ? "nobody" : Join(names, ", "),
        Name(step.urgency), step.repeat ? ", every " + Show(*step.repeat) : "",
        step.hours ? (step.hours->outside ? ", outside " : ", during ") + step.hours->name : ""));
  }
  return Join(steps, "; ");
}

// A key whose value is what `read` makes of it, for `apply` to use.
template <class Read, class Apply, class ShowIt>
AgentKey Key(std::string_view name, Read read, Apply apply, ShowIt show) {
  using Value = std::invoke_result_t<Read, const Node&>;
  return {
      name, [=](const Node& node, const Paging&) { return std::any(read(node)); },
      [=](const std::any& value, Settings& to) { apply(std::any_cast<const Value&>(value), to); },
      show};
}

// One that sets a member, and shows what `in_force` gives.
template <class Member, class Read, class InForce>
AgentKey Plain(std::string_view name, Member Settings::*member, Read read, InForce in_force) {
  return Key(
      name, read, [=](const auto& value, Settings& to) { to.*member = value; },
      [=](const Settings& settings) { return Show(std::invoke(in_force, settings)); });
}

template <class Member, class Read>
AgentKey Plain(std::string_view name, Member Settings::*member, Read read) {
  return Plain(name, member, read, member);
}

Duration Positive(const Node& node) { return node.AsDuration(); }
Duration ZeroOrMore(const Node& node) { return node.AsDuration(0s); }
int64_t Count(const Node& node) { return node.Integer(0); }
std::string FreeText(const Node& node) { return CleanText(Trim(node.Text())); }
std::string HintText(const Node& node) { return node.Text() == "off" ? "" : FreeText(node); }

bool YesOrNo(const Node& node) { return node.Bool(); }
std::string Line(const Node& node) { return OneLine(node.Text()); }

std::string Slug(const Node& node) {
  std::string slug = node.Text();
  if (!IsSlug(slug)) node.Fail("expected up to 100 of a-z, 0-9, '-' and '_'");
  return slug;
}

std::optional<Duration> PositiveOrOff(const Node& node) {
  if (SameWord(node.Text(), "off")) return std::nullopt;
  return Positive(node);
}

std::vector<std::string> Arguments(const Node& node) {
  if (!node.IsList()) node.Fail("expected a list of arguments: there is no shell to split them");
  std::vector<std::string> arguments;
  for (const Node& item : node.Items()) arguments.push_back(item.Text());
  return arguments;
}

std::vector<std::string> Keywords(const Node& node) {
  std::vector<std::string> words;
  for (const Node& item : node.Items()) {
    const std::string text = FreeText(item);
    // Healthchecks has them in one text, with commas between. In a list, a comma is just a comma.
    for (const auto word : node.IsList() ? std::vector<std::string_view>{text} : Split(text, ',')) {
      if (!Trim(word).empty()) words.emplace_back(Trim(word));
    }
  }
  node.LimitItems(words.size());
  return words;
}

Reasons ReasonList(const Node& node) {
  Reasons reasons;
  for (const Node& item : node.Items()) reasons.Set(item.As<Reason>(), true);
  return reasons;
}

void SetTiming(Duration interval, std::optional<Duration> grace, std::optional<Schedule> schedule,
               Settings& to) {
  to.timing = Timing::kGiven;
  to.interval = interval;
  to.grace = grace;
  to.schedule = std::move(schedule);
}

std::string ShowInterval(const Settings& settings) {
  if (settings.timing != Timing::kGiven) return std::string(Name(settings.timing));
  return settings.schedule ? "" : Show(settings.interval);
}

GivenInterval ReadInterval(const Node& node) {
  const Timing timing = ParseName<Timing>(Trim(node.Text())).value_or(Timing::kGiven);
  if (timing != Timing::kGiven) return {timing};
  const bool word = std::ranges::none_of(node.Text(), absl::ascii_isdigit);
  if (word) node.Fail("expected a duration such as 90s or 1h30m, 'auto' or 'never'");
  return {timing, Positive(node)};
}

void SetInterval(const GivenInterval& given, Settings& to) {
  SetTiming(given.length, {}, {}, to);
  to.timing = given.timing;
}

AgentKey Scheduled(std::string_view name, Schedule (*read)(const Node&)) {
  return Key(
      name, read, [](const Schedule& slots, Settings& to) { SetTiming(0s, {}, slots, to); },
      [=](const Settings& s) {
        return s.schedule && s.schedule->IsCron() == (name == "cron") ? s.schedule->text() : "";
      });
}

Labels ReadLabels(const Node& node) {
  Labels labels;
  for (const auto& [name, value] : node.Entries()) {
    const bool word = std::ranges::all_of(
        name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    if (!word || IsDigits(name.substr(0, 1))) {
      value.Fail("a label name has letters, digits and '_', and does not start with a digit");
    }
    if (Contains(kReservedLabels, name) || name.starts_with("__")) {
      value.Fail("this label name is reserved");
    }
    labels[name] = FreeText(value);
  }
  return labels;
}

void MergeLabels(const Labels& labels, Settings& to) {
  for (const auto& [name, value] : labels) to.labels[name] = value;
}

using S = Settings;

// An agent may declare these for itself.
std::vector<AgentKey> ScheduleAndRunKeys() {
  using enum Annotates;
  using enum FormField;
  return {
      Key(
          "threshold", [](const Node& node) { return node.AsDuration(2ms); },
          [](Duration whole, S& to) { SetTiming(whole / 2, whole - whole / 2, {}, to); },
          [](const S& s) {
            return s.schedule || s.timing != Timing::kGiven ? "" : Show(s.interval + s.Grace());
          })
          .Flag("Silence until its deadline, in place of --interval and --grace")
          .Annotation(kAll),
      Key("interval", ReadInterval, SetInterval, ShowInterval)
          .Flag("How often it reports; or auto, to learn that; or never")
          .Annotation(kAll)
          .Field(kText),
      Scheduled("cron", ReadCron)
          .Flag("Its cron expression. Repeat it for several")
          .Annotation(kCronJobs)
          .Field(kLines),
      Scheduled("on_calendar", ReadOnCalendar).Flag("Its systemd timer's OnCalendar").Field(kLines),
      Plain("scheduler", &S::scheduler, [](const Node& node) { return node.As<Scheduler>(); })
          .Flag("Who runs --cron: debian, kubernetes or systemd")
          .Field(kText),
      Plain("grace", &S::grace, ZeroOrMore, &S::Grace)
          .Flag("How late it may be")
          .Annotation(kAll)
          .Field(kText),
      Plain("timezone", &S::zone,
            [](const Node& node) { return node.Check(LoadZone(node.NonEmptyText())); })
          .Flag("The zone of its schedule")
          .Annotation(kCronJobs)
          .Field(kText),
      AgentKey{
          "except",
          [](const Node& node, const Paging& paging) { return ReadCalendarNames(node, paging); },
          [](const std::any& names, S& to) {
            to.except = std::any_cast<std::vector<std::string>>(names);
          },
          [](const S& s) { return Join(s.except, ", "); }}
          .Flag("A calendar of its days off. Repeat it for several")
          .Annotation(kAll)
          .Field(kLines),
      Plain("early", &S::early, ZeroOrMore).Annotation(kCronJobs),
      Plain("max_runtime", &S::max_runtime, Positive)
          .Flag("How long a run may take")
          .Annotation(kCronJobs)
          .Field(kText),
      Plain("max_failed_runs", &S::max_failed_runs, Count)
          .Flag("How many failed runs in a row do not page")
          .Annotation(kCronJobs),
      Plain("retry_window", &S::retry_window, ZeroOrMore)
          .Flag("How long a failed run may wait for a good one")
          .Annotation(kCronJobs),
      Plain("ok_exit_codes", &S::ok_exit_codes, ReadExitCodes).Annotation(kCronJobs),
      Plain("min_runtime", &S::min_runtime, ZeroOrMore)
          .Flag("A shorter run has failed")
          .Annotation(kCronJobs),
      Plain("expect_values", &S::expect_values, ReadExpectedValues),
      Plain("max_failure_rate", &S::max_failure_rate, ReadFailureRate).Annotation(kCronJobs),
      Plain("max_runs", &S::max_runs, ReadRunLimit).Annotation(kCronJobs),
      Plain("max_success_age", &S::max_success_age, PositiveOrOff),
      Plain("max_idle", &S::max_idle, PositiveOrOff)
          .Flag("How long a scale-to-zero or presence agent may be idle"),
      Plain("failure_words", &S::failure_words, Keywords),
      Plain("success_words", &S::success_words, Keywords),
      Plain("start_words", &S::start_words, Keywords),
      Plain("fail_without_words", &S::fail_without_words, YesOrNo),
  };
}

std::vector<AgentKey> GeneralKeys() {
  using enum Annotates;
  using enum FormField;
  return {
      Plain("kind", &S::kind, [](const Node& node) { return node.As<Kind>(); }),
      Plain("wait_for_first", &S::wait_for_first, YesOrNo).Field(kTick),
      Plain("crashloop_window", &S::crashloop_window, Positive).Annotation(kWorkloads),
      Plain("crashloop_min_restarts", &S::crashloop_min_restarts,
            [](const Node& node) { return node.Integer(1, kMaxProcesses); })
          .Annotation(kWorkloads),
      Plain("min_instances", &S::min_instances,
            [](const Node& node) { return node.Integer(1, kMaxInstances); }),
      Plain("depends_on", &S::depends_on, ReadParents).Field(kLines),
      Plain("max_failures", &S::max_failures, Count),
      Plain("max_degraded", &S::max_degraded, ZeroOrMore).Annotation(kWorkloads),
      Plain(
          "archive_after", &S::archive_after,
          [](const Node& node) { return std::make_optional(PositiveOrOff(node)); },
          &S::ArchiveAfter),
      Plain("expire_after", &S::expire_after, PositiveOrOff),
      Plain("post_only", &S::post_only, YesOrNo),
      Plain("manual_resume", &S::manual_resume, YesOrNo),
      Plain("expected_version", &S::expected_version, FreeText),
      AgentKey{
          "escalation",
          [](const Node& node, const Paging& paging) { return ReadEscalation(node, paging); },
          [](const std::any& steps, S& to) { to.escalation = std::any_cast<Escalation>(steps); },
          [](const S& s) { return Show(s.escalation); }}
          .Field(kText),
      Plain("name", &S::name, Line).Field(kText),
      Plain("slug", &S::slug, Slug),
      Plain("tags", &S::tags, Line).Field(kText),
      Plain("description", &S::description, FreeText).Field(kProse),
      Key("labels", ReadLabels, MergeLabels, [](const S& s) { return Show(s.labels); })
          .Field(kPairs),
      Plain("runbook_url", &S::runbook_url, FreeText).Annotation(kAll).Field(kText),
      Plain("hint", &S::hint, HintText).Annotation(kAll),
      Plain("crashloop_hint", &S::crashloop_hint, HintText),
      Plain("include_output", &S::include_output, YesOrNo).Field(kTick),
      Plain("keep_runs", &S::keep_runs, [](const Node& node) { return node.Integer(1, 10'000); }),
  };
}

std::vector<AgentKey> CommandKeys() {
  return {
      Plain("log_command", &S::log_command, Arguments),
      Plain("stop_command", &S::stop_command, Arguments),
      Plain("stop_on", &S::stop_on, ReasonList),
  };
}

}  // namespace

std::span<const AgentKey> AgentKeys() {
  static const std::vector<AgentKey> kKeys = [] {
    std::vector<AgentKey> all;
    for (const auto& [needs, keys] : {std::pair{Source::kSelf, ScheduleAndRunKeys()},
                                      {Source::kApi, GeneralKeys()},
                                      {Source::kFile, CommandKeys()}}) {
      for (const AgentKey& key : keys) all.emplace_back(key).needs = needs;
    }
    return all;
  }();
  return kKeys;
}

std::vector<std::string> AgentKeyNames(std::vector<std::string> more) {
  for (const AgentKey& key : AgentKeys()) more.emplace_back(key.name);
  return more;
}

const AgentKey* FindAgentKey(std::string_view name) {
  const auto found = std::ranges::find_if(
      AgentKeys(), [&](const AgentKey& key) { return SameWord(name, key.name); });
  return found == AgentKeys().end() ? nullptr : &*found;
}

void Layer::Apply(const AgentKey& key, Settings& to) const {
  const auto found = std::ranges::find(assignments, &key, &Assignment::key);
  if (found != assignments.end()) key.apply(found->value, to);
}

Assignment ReadAssignment(const AgentKey& key, const Node& node, const Paging& paging) {
  Assignment assignment{&key, key.read(node, paging), ""};
  if (key.name.ends_with("_command")) {
    for (const Node& item : node.Items()) assignment.written += item.Unexpanded() + " ";
  }
  return assignment;
}

Layer ReadLayer(const Fields& fields, Source source, std::string origin, const Paging& paging) {
  Layer layer{source, std::move(origin)};
  std::string_view chosen;
  for (const AgentKey& key : AgentKeys()) {
    const std::optional<Node> node = fields.Find(key.name);
    if (!node) continue;
    if (Contains(kAlternatives, key.name)) {
      if (!chosen.empty()) node->Fail(fmt::format("cannot be combined with '{}'", chosen));
      chosen = key.name;
    }
    if (key.name == "grace" && chosen == "threshold") {
      node->Fail("'threshold' already includes the grace: use 'interval' with 'grace'");
    }
    layer.assignments.push_back(ReadAssignment(key, *node, paging));
  }
  return layer;
}

}  // namespace heartwatch
