#include "tests/simulation/scenario.h"

#include "tests/simulation/world.h"

namespace heartwatch::simulation {
namespace {

// Nothing is ever sent to these.
constexpr std::array<std::string_view, kReceivers> kReceiverKeys{
    "type: discord, url: 'http://127.0.0.1/chat', test_every: 17m",
    "type: pushover, token: token, user: user",
    "type: pagerduty, routing_key: key, test_every: 1h",
    "type: alertmanager, urls: ['http://127.0.0.1/alerts']",
    "type: webhook, url: 'http://127.0.0.1/hook'",
    "type: directory, path: /tickets",
    "type: ntfy, url: 'http://127.0.0.1/acme'",
    "type: ntfy, url: 'http://127.0.0.1/first'",
    "type: slack, url: 'http://127.0.0.1/second'",
    "type: telegram, token: '1:token', chat: 3",
};

bool Present(size_t receiver, Edition edition) {
  return receiver != kHook || edition != Edition::kWithoutHook;
}

std::string StepsYaml(const Ladder& ladder, Edition edition) {
  std::vector<std::string> steps;
  for (const Rung& rung : ladder) {
    std::vector<std::string> names;
    for (const ReceiverId receiver : rung.notify) {
      if (Present(receiver, edition)) names.emplace_back(kReceiverNames[receiver]);
    }
    if (rung.seat != Seat::kNone)
      names.emplace_back(rung.seat == Seat::kNext ? "'rota:next'" : "rota");
    steps.push_back(fmt::format("{{after: {}, notify: [{}], urgency: {}{}}}",
                                FormatDuration(rung.after), Join(names, ", "), Name(rung.urgency),
                                rung.repeats ? ", repeat: " + FormatDuration(kRepeatEvery) : ""));
  }
  return "[" + Join(steps, ", ") + "]";
}

// The run begins on Tuesday 5 January.
std::string CronOf(const Profile& job) {
  if (job.interval < 1h) return fmt::format("*/{} * * * *", job.interval / 1min);
  const int64_t minute = job.offset / 1min % 60;
  if (job.interval == 1h) return fmt::format("{} * * * *", minute);
  return fmt::format("{} {} {} * {}", minute, job.offset / 1h, job.interval == kMonthly ? "5" : "*",
                     job.interval == 7 * 24h ? "tue" : "*");
}

std::string AgentYaml(const Profile& profile, Edition edition) {
  const bool renamed = profile.IsJob() && edition == Edition::kJobsRenamed;
  const int longer = edition == Edition::kLongerLimits ? 100 : 1;
  std::vector<std::string> keys{
      profile.role == Role::kPods
          ? fmt::format("match: '{}*', kind: ephemeral, archive_after: 1h", profile.id)
          : fmt::format("id: {}{}", profile.id, renamed ? "-typo" : ""),
      profile.IsJob() && profile.by_cron ? fmt::format("cron: '{}'", CronOf(profile))
                                         : "interval: " + FormatDuration(profile.interval),
      "grace: " + FormatDuration(longer * profile.grace),
      "escalation: " + StepsYaml(*profile.ladder, edition)};
  if (edition == Edition::kWithHints) keys.emplace_back("hint: Look at it");
  if (profile.IsJob()) {
    keys.push_back("retry_window: " + FormatDuration(longer * profile.retry_window));
    keys.push_back("max_runtime: " + FormatDuration(longer * profile.MaxRuntime()));
  }
  if (profile.rests_when_closed) keys.emplace_back("except: [closed]");
  if (profile.role == Role::kWorker) keys.emplace_back("kind: scale-to-zero");
  if (profile.AlwaysOn()) keys.emplace_back("stop_command: [stop, '{agent}']");
  if (profile.AlwaysOn())
    keys.push_back("max_success_age: " + FormatDuration(longer * kMaxSuccessAge));
  // Silence after a stop command is no news, and a lone service is to get worse in that way.
  if (profile.AlwaysOn() && profile.replicas == 1) keys.emplace_back("stop_on: [heartbeat-stale]");
  if (!profile.parent.empty()) keys.push_back(fmt::format("depends_on: [{}]", profile.parent));
  if (profile.min_instances > 0) {
    keys.push_back(fmt::format("min_instances: {}", profile.min_instances));
  }
  return "- {" + Join(keys, ", ") + "}\n";
}

std::string Yaml(Edition edition) {
  std::vector<std::string> maintained;
  for (const Profile& profile : Profiles()) {
    if (profile.maintained) maintained.emplace_back(profile.id);
  }
  std::string yaml = fmt::format(
      "startup_grace: {}\nack_timeout: {}\nburst: 2\n"
      "tenants: {{acme: {{agents: ['acme-*'], notify: [acme]}}}}\n"
      "maintenance: [{{match: [{}], cron: '{} * * * *', duration: {}}}]\n"
      "defaults: {{crashloop_window: {}, crashloop_min_restarts: {}, max_failures: {}, "
      "max_degraded: {}, escalation: {}}}\nagents:\n",
      FormatDuration(kStartupGrace), FormatDuration(kAckTimeout), Join(maintained, ", "),
      kMaintenanceOpens / 1min, FormatDuration(kMaintenanceLasts), FormatDuration(kCrashloopWindow),
      kCrashloopStarts, kMaxFailures, FormatDuration(kMaxDegraded),
      StepsYaml(*ProfileOf("heartwatch").ladder, edition));
  for (const Profile& profile : Profiles()) {
    if (profile.role != Role::kProxy) yaml += AgentYaml(profile, edition);
  }
  for (const Profile& job : UndeclaredJobs()) {
    yaml += fmt::format("- {{match: {}, escalation: {}, depends_on: [{}]}}\n", job.id,
                        StepsYaml(*job.ladder, edition), job.parent);
  }
  yaml += fmt::format(
      "calendars: {{closed: {{url: 'http://127.0.0.1/closed.ics'}}}}\n"
      "rotations: {{rota: {{members: [first, second, third], every: {}, from: 2026-01-01}}}}\n"
      "receivers:\n",
      FormatDuration(kShift));
  for (size_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (!Present(receiver, edition)) continue;
    yaml += fmt::format("  {}: {{{}}}\n", kReceiverNames[receiver], kReceiverKeys[receiver]);
  }
  return yaml;
}

}  // namespace

const std::vector<Profile>& Profiles() {
  using enum Role;
  using enum Identity;
  using enum Urgency;
  // A ladder names a receiver again only at a higher urgency, so each of its pages is news.
  static const Ladder lone{{0min, {kChat}}};
  static const Ladder quiet{{0min, {kChat, kHook}}};
  static const Ladder critical{{0min, {kChat, kPhone, kDuty, kHook}, kEmergency}};
  static const Ladder patient{{2min, {kAlerts, kHook}}, {12min, {kPhone, kTickets}, kEmergency}};
  static const Ladder standard{{0min, {kChat, kTickets}},
                               {10min, {kDuty, kHook}, kLoud},
                               {20min, {kPhone, kChat}, kEmergency, true}};
  static const Ladder by_shift{{0min, {kChat}, kNormal, false, Seat::kOnCall},
                               {15min, {}, kLoud, true, Seat::kOnCall}};
  static const Ladder backed{{0min, {}, kNormal, false, Seat::kOnCall},
                             {10min, {}, kLoud, false, Seat::kNext}};
  static const std::vector<Profile> profiles{
      {"heartwatch", kProxy, &quiet},
      {"api", kService, &standard, "", kBootId, 5},
      {.id = "slow", .ladder = &lone, .identity = kBootId, .replicas = 4, .beats_every = 100s},
      {"web", kService, &standard, "", kPodName, 5},
      {"search", kService, &quiet, "", kPodName, 3, 2},
      {"queue", kService, &patient, "", kStableName, 5, 4},
      {"database", kService, &critical, "", kStableName, 3, 3},
      {"legacy", kService, &lone, "", kNone, 5},
      {"etl", kService, &standard},
      {"mailer", kService, &lone, "", kBootId},
      {.id = "indexer", .ladder = &standard, .identity = kStableName, .maintained = true},
      {"billing", kService, &critical, "", kBootId},
      {"payments", kService, &by_shift},
      {"checkout", kService, &backed, "", kBootId},
      {"acme-app", kService, &patient},
      {.id = "gateway", .role = kGateway, .ladder = &quiet, .grace = 6min},
      {"till", kService, &critical, "gateway", kBootId},
      {"stock", kService, &standard, "gateway"},
      {"signage", kService, &quiet, "gateway"},
      {"scales", kService, &by_shift, "gateway"},
      {"acme-kiosk", kService, &quiet, "gateway"},
      {"acme-locker", kService, &lone, "gateway", kBootId},
      {.id = "host", .role = kGateway, .ladder = &lone, .parent = "gateway", .grace = 3min},
      {"cameras", kService, &patient, "host"},
      {"printer", kService, &quiet, "host", kBootId},
      {"renderer", kWorker, &standard, "", kBootId, 4},
      {"transcoder", kWorker, &quiet, "", kPodName, 4},
      {"thumbnailer", kWorker, &lone},
      {.id = "pod-", .role = kPods, .ladder = &quiet, .replicas = 4},
      {.id = "sync", .role = kFlakyJob, .ladder = &quiet, .interval = 10min, .grace = 8min},
      {.id = "report", .role = kJob, .ladder = &patient, .interval = 1h, .grace = 10min},
      {.id = "settle",
       .role = kJob,
       .ladder = &by_shift,
       .interval = 1h,
       .grace = 10min,
       .rests_when_closed = true},
      {.id = "acme-export", .role = kJob, .ladder = &quiet, .interval = 1h, .grace = 10min},
      {.id = "cleanup",
       .role = kJob,
       .ladder = &lone,
       .identity = kPodName,
       .interval = 30min,
       .grace = 10min,
       .retry_window = 9min},
      {.id = "encode",
       .role = kJob,
       .ladder = &lone,
       .interval = 20min,
       .grace = 5min,
       .takes = {19min, 19min + 30s}},
      {.id = "poll",
       .role = kJob,
       .ladder = &lone,
       .interval = 5min,
       .grace = 6min,
       .style = Style::kPing,
       .takes = {4min, 4min + 30s}},
      {.id = "dump",
       .role = kJob,
       .ladder = &quiet,
       .identity = kStableName,
       .replicas = 2,
       .interval = 1h,
       .grace = 10min},
      {.id = "compact",
       .role = kJob,
       .ladder = &lone,
       .interval = 25min,
       .grace = 5min,
       .maintained = true,
       .by_cron = false,
       .takes = {10s, 1min}},
      {.id = "rotate",
       .role = kJob,
       .ladder = &lone,
       .parent = "host",
       .interval = 1h,
       .grace = 10min},
      {.id = "acme-upload",
       .role = kJob,
       .ladder = &lone,
       .parent = "gateway",
       .interval = 1h,
       .grace = 15min,
       .offset = 30min},
      {.id = "backup",
       .role = kJob,
       .ladder = &quiet,
       .parent = "host",
       .interval = 24h,
       .grace = 30min,
       .offset = 2h},
      {.id = "digest",
       .role = kJob,
       .ladder = &quiet,
       .interval = 7 * 24h,
       .grace = 20min,
       .offset = 90min,
       .style = Style::kExitCode},
      {.id = "pusher",
       .role = kJob,
       .ladder = &lone,
       .interval = 1h,
       .grace = 10min,
       .style = Style::kPush},
      {.id = "pushing-pods",
       .role = kJob,
       .ladder = &quiet,
       .parent = "gateway",
       .identity = kPodName,
       .interval = 1h,
       .grace = 15min,
       .offset = 40min,
       .style = Style::kPush},
      {.id = "invoices",
       .role = kJob,
       .ladder = &critical,
       .parent = "host",
       .interval = kMonthly,
       .grace = 25min,
       .offset = 2h + 5min},
  };
  return profiles;
}

const Profile& ProfileOf(std::string_view agent) {
  const auto found = std::ranges::find_if(Profiles(), [&](const Profile& profile) {
    return profile.role == Role::kPods ? agent.starts_with(profile.id) : agent == profile.id;
  });
  if (found != Profiles().end()) return *found;
  const auto job = std::ranges::find(UndeclaredJobs(), agent, &Profile::id);
  Require(job != UndeclaredJobs().end(), "known-agent", "there is no agent '{}'", agent);
  return *job;
}

bool Profile::Behind(const Profile& other) const {
  if (other.role == Role::kProxy) return role != Role::kProxy;
  return other.role == Role::kGateway && !parent.empty() &&
         (parent == other.id || ProfileOf(parent).Behind(other));
}

Duration Profile::SlotAfter(Duration moment, Duration ahead) const {
  if (habit) return NextHabitualRun(*habit, moment);
  const Duration step = std::min<Duration>(interval, 24h);
  for (Duration slot = offset + (moment - offset + step) / step * step;; slot += step) {
    const auto day = std::chrono::floor<std::chrono::days>(World::kStart + slot + ahead);
    const bool runs = interval == kMonthly
                          ? std::chrono::year_month_day(day).day() == std::chrono::day(5)
                          : interval == step || std::chrono::weekday(day) == std::chrono::Tuesday;
    if (runs && !(rests_when_closed && kClosed.Covers(slot % 24h))) return slot;
  }
}

CalendarPtr ClosedTimes() {
  static const CalendarPtr closed = [] {
    Calendar calendar;
    for (Time day = World::kStart - 100 * 24h; day < World::kStart + 200 * 24h; day += 24h)
      calendar.occurrences.push_back({{day + kClosed.ended, kClosed.ended - kClosed.began}});
    return std::make_shared<const Calendar>(std::move(calendar));
  }();
  return closed;
}

ConfigPtr Configuration(Edition edition) {
  static std::map<Edition, ConfigPtr> parsed;
  ConfigPtr& config = parsed[edition];
  if (!config) config = ParseConfig(Yaml(edition)).value();
  return config;
}

}  // namespace heartwatch::simulation
