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
  to.by_threshold = false;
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
  using namespace takes;
  using enum Annotates;
  using enum FormField;
  return {
      Key(
          "threshold", [](const Node& node) { return node.AsDuration(2ms); },
          [](Duration whole, S& to) {
            SetTiming(whole / 2, whole - whole / 2, {}, to);
            to.by_threshold = true;
          },
          [](const S& s) {
            return s.schedule || s.timing != Timing::kGiven ? "" : Show(s.interval + s.Grace());
          })
          .Takes(Length(),
                 "How long the agent may be silent before it is down. It stands for an `interval` "
                 "and a `grace` of half this each.")
          .Flag("Silence until its deadline, in place of --interval and --grace")
          .Annotation(kAll),
      Key("interval", ReadInterval, SetInterval, ShowInterval)
          .Takes(Length().Or({"auto", "never"}),
                 "The next report is due this long after the last one. `auto` learns the schedule "
                 "from the agent's runs, and `never` expects nothing.")
          .Otherwise("half of `threshold`, or `auto` for an undeclared job")
          .Flag("How often it reports; or auto, to learn that; or never")
          .Annotation(kAll)
          .Field(kText),
      Scheduled("cron", ReadCron)
          .Takes(Text().List(), "A run is due at each time that these cron expressions give.")
          .Flag("Its cron expression. Repeat it for several")
          .Annotation(kCronJobs)
          .Field(kLines),
      Scheduled("on_calendar", ReadOnCalendar)
          .Takes(Text().List(),
                 "A run is due at each time that these `OnCalendar` expressions of a systemd timer "
                 "give.")
          .Flag("Its systemd timer's OnCalendar")
          .Field(kLines),
      Plain("scheduler", &S::scheduler, [](const Node& node) { return node.As<Scheduler>(); })
          .Takes(OneOf(AllNames<Scheduler>()),
                 "The program that runs the `cron` expression. They read some expressions and "
                 "clock changes differently.")
          .Otherwise("any of them")
          .Flag("Who runs --cron: debian, kubernetes or systemd")
          .Field(kText),
      Plain("grace", &S::grace, ZeroOrMore, &S::Grace)
          .Takes(Length(), "How long after a report was due the agent is down.")
          .Otherwise("its `interval`, up to `1h`, or `1h` with `cron` or `on_calendar`")
          .Flag("How late it may be")
          .Annotation(kAll)
          .Field(kText),
      Plain("timezone", &S::zone,
            [](const Node& node) { return node.Check(LoadZone(node.NonEmptyText())); })
          .Takes(Text(), "The zone of the schedule, such as `Europe/Oslo`.")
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
          .Takes(Text().List(), "Calendars of days off, during whose events nothing is expected.")
          .Flag("A calendar of its days off. Repeat it for several")
          .Annotation(kAll)
          .Field(kLines),
      Plain("early", &S::early, ZeroOrMore)
          .Takes(Length(),
                 "How long before its scheduled time a run may begin and still count for it.")
          .Annotation(kCronJobs),
      Plain("max_runtime", &S::max_runtime, Positive)
          .Takes(Length(), "How long a run may go without a report before it is overdue.")
          .Otherwise("worked out from its good runs")
          .Flag("How long a run may take")
          .Annotation(kCronJobs)
          .Field(kText),
      Plain("max_failed_runs", &S::max_failed_runs, Count)
          .Takes(Integer(0), "The agent is down when more runs than this have failed in a row.")
          .Flag("How many failed runs in a row do not page")
          .Annotation(kCronJobs),
      Plain("retry_window", &S::retry_window, ZeroOrMore)
          .Takes(Length(), "A failed run pages only if no good run follows within this time.")
          .Flag("How long a failed run may wait for a good one")
          .Annotation(kCronJobs),
      Plain("ok_exit_codes", &S::ok_exit_codes, ReadExitCodes)
          .Takes(Integer(INT32_MIN, UINT32_MAX).List(), "The exit codes that count as success.")
          .Annotation(kCronJobs),
      Plain("min_runtime", &S::min_runtime, ZeroOrMore)
          .Takes(Length(), "A run that ends sooner than this has failed.")
          .Flag("A shorter run has failed")
          .Annotation(kCronJobs),
      Plain("expect_values", &S::expect_values, ReadExpectedValues)
          .Takes(Keys(KeyTable::kValueBounds).ByName(),
                 "A run has failed unless it reports each of these values, within its bounds."),
      Plain("max_failure_rate", &S::max_failure_rate, ReadFailureRate)
          .Takes(Keys(KeyTable::kFailureRate).Or({"off"}),
                 "The agent is down when too large a share of its recent runs has failed.")
          .Annotation(kCronJobs),
      Plain("max_runs", &S::max_runs, ReadRunLimit)
          .Takes(Keys(KeyTable::kRunLimit).Or({"off"}), "The agent is down when it runs too often.")
          .Annotation(kCronJobs),
      Plain("max_success_age", &S::max_success_age, PositiveOrOff)
          .Takes(Length().Or({"off"}),
                 "The agent is down when the `last_success` that it reports has not moved for this "
                 "long."),
      Plain("max_idle", &S::max_idle, PositiveOrOff)
          .Takes(
              Length().Or({"off"}),
              "A scale-to-zero or presence agent is down when it has not reported for this long.")
          .Flag("How long a scale-to-zero or presence agent may be idle"),
      Plain("failure_words", &S::failure_words, Keywords)
          .Takes(Text().List(), "A report whose output has one of these words is a failed run."),
      Plain("success_words", &S::success_words, Keywords)
          .Takes(Text().List(), "A report whose output has one of these words is a good run."),
      Plain("start_words", &S::start_words, Keywords)
          .Takes(Text().List(),
                 "A report whose output has one of these words is the start of a run."),
      Plain("fail_without_words", &S::fail_without_words, YesOrNo)
          .Takes(Bool(),
                 "Whether a run has failed if its output has none of the failure, success and "
                 "start words."),
  };
}

std::vector<AgentKey> GeneralKeys() {
  using namespace takes;
  using enum Annotates;
  using enum FormField;
  return {
      Plain("kind", &S::kind, [](const Node& node) { return node.As<Kind>(); })
          .Takes(OneOf(AllNames<Kind>()),
                 "What the agent's silence means. An undeclared `human-*` id is `presence`, if it "
                 "only sends heartbeats and has no `cron` or `on_calendar`."),
      Plain("wait_for_first", &S::wait_for_first, YesOrNo)
          .Takes(Bool(),
                 "Whether the agent is idle, with no deadline, until its first report, and again "
                 "after `resume`.")
          .Field(kTick),
      Plain("crashloop_window", &S::crashloop_window, Positive)
          .Takes(Length(), "The time within which restarts are counted toward a crashloop.")
          .Annotation(kWorkloads),
      Plain("crashloop_min_restarts", &S::crashloop_min_restarts,
            [](const Node& node) { return node.Integer(1, kMaxProcesses); })
          .Takes(Integer(1, kMaxProcesses),
                 "This many restarts within `crashloop_window` are a crashloop.")
          .Annotation(kWorkloads),
      Plain("min_instances", &S::min_instances,
            [](const Node& node) { return node.Integer(1, kMaxInstances); })
          .Takes(Integer(1, kMaxInstances),
                 "The agent is down when fewer instances than this are reporting."),
      Plain("depends_on", &S::depends_on, ReadParents)
          .Takes(Text().List(),
                 "The ids of the agents whose failure would explain this one's silence.")
          .Field(kLines),
      Plain("max_failures", &S::max_failures, Count)
          .Takes(Integer(0),
                 "The agent is down when it reports more `consecutive_failures` than this."),
      Plain("max_degraded", &S::max_degraded, ZeroOrMore)
          .Takes(Length(), "The agent is down when it has reported `degraded` for this long.")
          .Annotation(kWorkloads),
      Plain(
          "archive_after", &S::archive_after,
          [](const Node& node) { return std::make_optional(PositiveOrOff(node)); },
          &S::ArchiveAfter)
          .Takes(Length().Or({"off"}),
                 "An agent that registered itself is archived after this much silence. If it is "
                 "down, that is counted from its page.")
          .Otherwise("`off`, or `1d` if it is ephemeral"),
      Plain("expire_after", &S::expire_after, PositiveOrOff)
          .Takes(Length().Or({"off"}),
                 "The series of a pushed group are dropped after this much silence."),
      Plain("post_only", &S::post_only, YesOrNo)
          .Takes(Bool(), "Whether pings by any method but POST are answered and ignored."),
      Plain("manual_resume", &S::manual_resume, YesOrNo)
          .Takes(Bool(),
                 "Whether a pause outlasts the agent's reports, unless the pause itself says "
                 "otherwise."),
      Plain("expected_version", &S::expected_version, FreeText)
          .Takes(Text(),
                 "The version that the agent should report. Any other is logged and exported, but "
                 "never paged."),
      AgentKey{
          "escalation",
          [](const Node& node, const Paging& paging) { return ReadEscalation(node, paging); },
          [](const std::any& steps, S& to) { to.escalation = std::any_cast<Escalation>(steps); },
          [](const S& s) { return Show(s.escalation); }}
          .Takes(Steps(), "Who is paged, and when. `none` records incidents and tells nobody.")
          .Otherwise("every receiver at once")
          .Field(kText),
      Plain("name", &S::name, Line)
          .Takes(Text(), "A name for people, which the status page and pages show beside the id.")
          .Field(kText),
      Plain("slug", &S::slug, Slug)
          .Takes(Text(), "What ping URLs call the agent: up to 100 of `a-z`, `0-9`, `-` and `_`.")
          .Otherwise("its id"),
      Plain("tags", &S::tags, Line)
          .Takes(Text(), "Tags for people to search by, as one text with spaces between them.")
          .Field(kText),
      Plain("description", &S::description, FreeText)
          .Takes(Text(), "What the agent does. The status page and pages show it.")
          .Field(kProse),
      Key("labels", ReadLabels, MergeLabels, [](const S& s) { return Show(s.labels); })
          .Takes(Text().ByName(),
                 "Labels for `heartwatch_agent_info`, webhooks, PagerDuty and Alertmanager. They "
                 "are merged with those of `defaults` and `match`.")
          .Field(kPairs),
      Plain("runbook_url", &S::runbook_url, FreeText)
          .Takes(Text(), "A link that pages show. `{agent}` in it stands for the id.")
          .Annotation(kAll)
          .Field(kText),
      Plain("hint", &S::hint, HintText)
          .Takes(Text(),
                 "Advice that pages show, or `off` for none. `{agent}` stands for the id, and "
                 "backticks mark a command.")
          .Otherwise("a built-in hint for pods")
          .Annotation(kAll),
      Plain("crashloop_hint", &S::crashloop_hint, HintText)
          .Takes(Text(), "The advice that a page about a crashloop shows, written as `hint` is.")
          .Otherwise("its `hint`"),
      Plain("include_output", &S::include_output, YesOrNo)
          .Takes(Bool(), "Whether the job's output may be sent to receivers.")
          .Field(kTick),
      Plain("keep_runs", &S::keep_runs, [](const Node& node) { return node.Integer(1, 10'000); })
          .Takes(Integer(1, 10'000),
                 "How many runs are kept. The last 10 failures are kept as well."),
  };
}

std::vector<AgentKey> CommandKeys() {
  using namespace takes;
  return {
      Plain("log_command", &S::log_command, Arguments)
          .Takes(CommandLine(),
                 "A command that prints the agent's logs for a ticket. It runs without a shell, "
                 "and only for ids that the file declares."),
      Plain("stop_command", &S::stop_command, Arguments)
          .Takes(CommandLine(),
                 "A command that stops the agent, once for each incident. It runs without a shell, "
                 "and only for ids that the file declares."),
      Plain("stop_on", &S::stop_on, ReasonList)
          .Takes(OneOf(AllNames<Reason>()).List(), "The reasons for which `stop_command` runs."),
  };
}

}  // namespace

ConfigKey AgentKey::Described() const {
  ConfigKey key{name, type, help};
  if (!otherwise.empty()) return std::move(key).Otherwise(otherwise);
  const std::string value = show(Settings());
  if (value.empty()) return Contains(type.words, "off") ? std::move(key).Default("off") : key;
  return std::move(key).Default(type.plural.empty() ? value : "[" + value + "]");
}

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
