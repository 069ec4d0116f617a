#include "evaluator/inquiry/audit.h"

#include <fmt/core.h>

#include "evaluator/incidents/evidence.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

constexpr Duration kLongQuiet = 7 * 24h;
constexpr Duration kLongIdle = 30 * 24h;
constexpr Duration kLongUnused = 60 * 24h;
constexpr size_t kAgentsNamed = 10;
constexpr size_t kMostOfAKind = 20;

// The coming week's time in which none of the hours is open, in words. Empty if there is none.
std::string HolesIn(const std::vector<const Hours*>& all, const Calendars& calendars,
                    const Viewer& viewer) {
  const Time from = std::chrono::floor<std::chrono::minutes>(viewer.wall());
  const Time end = from + 7 * 24h;
  Duration closed{};
  Span longest{from};
  for (Time wall = from; wall < end; wall += 1min) {
    Time opens = end + kLongIdle;
    for (const Hours* hours : all) opens = std::min(opens, hours->NextOpen(wall, calendars));
    closed += std::min(opens, end) - wall;
    if (opens - wall > longest.length) longest = Span::Between(wall, opens);
    wall = opens;
  }
  if (closed == 0s) return "";
  return fmt::format(
      "For {} of the coming week its route reaches nobody, longest from {} until {}.",
      FormatDuration(closed), viewer.When(longest.began()), viewer.When(longest.ended));
}

}  // namespace

void Audit::Add(Weakness kind, std::string problem, std::string_view fix,
                const std::string& agent) {
  std::vector<AuditFinding>& alike = findings_[kind];
  auto found = std::ranges::find(alike, problem, &AuditFinding::problem);
  if (found == alike.end()) {
    if (alike.size() == kMostOfAKind) problem = "There are more findings of this kind.";
    if (alike.size() <= kMostOfAKind) alike.push_back({kind, std::move(problem), std::string(fix)});
    found = alike.end() - 1;
  }
  if (agent.empty() || Contains(found->agents, agent)) return;
  if (found->agents.size() < kAgentsNamed) found->agents.push_back(agent);
  ++found->count;
}

std::vector<AuditFinding> Audit::Findings() const {
  std::vector<AuditFinding> all;
  for (const auto& [kind, alike] : findings_) std::ranges::copy(alike, std::back_inserter(all));
  return all;
}

std::vector<Audit::Flaw> Audit::FlawsOfRoute(const Settings& settings, const Calendars& calendars) {
  const Config& config = viewer_.config();
  const auto pages = [&](const std::string& name) {
    const Receiver* receiver = config.FindReceiver(name);
    return receiver != nullptr && receiver->pages();
  };
  const auto follows = [&](const std::string& name) {
    const Tenant* tenant = config.FindTenant(name);
    return tenant != nullptr && std::ranges::any_of(tenant->notify, pages);
  };
  if (config.receivers.empty()) {
    return {{Weakness::kNeverPages, "There is no receiver, so no failure pages anybody.",
             "Add one under `receivers`, or set `NTFY_URL` or `DISCORD_ADMIN_WEBHOOK_URL`."}};
  }
  if (settings.escalation != NoEscalation() && std::ranges::any_of(settings.tenants, follows))
    return {};
  std::vector<const Hours*> hours;
  std::set<std::string> names;
  for (const Step& step : *settings.escalation) {
    if (std::ranges::none_of(step.PossibleReceivers(), pages)) continue;
    if (!step.hours) return {};
    hours.push_back(&*step.hours);
    names.insert(fmt::format("{} {}", step.hours->outside, step.hours->name));
  }
  if (hours.empty()) {
    return {{Weakness::kNeverPages,
             settings.escalation == NoEscalation()
                 ? "Its failures page nobody, as its `escalation` is `none`."
                 : "Its failures page nobody, as its route has no receiver that alerts anyone.",
             "Give it an `escalation` with a receiver that pages, or archive it."}};
  }
  const auto [holes, fresh] = holes_.try_emplace(std::move(names));
  if (fresh) holes->second = HolesIn(hours, calendars, viewer_);
  if (holes->second.empty()) return {};
  return {{Weakness::kUncoveredHours, holes->second,
           "Add a step with `outside` for those hours, or one with no hours."}};
}

const std::vector<Audit::Flaw>& Audit::FlawsOf(const Agent& agent, const Core& core) {
  const auto [known, fresh] = flaws_.try_emplace(agent.settings);
  if (!fresh) return known->second;
  const Settings& settings = *agent.settings;
  std::vector<Flaw> flaws = FlawsOfRoute(settings, core.rotas().calendars());
  const auto time_off = [&](Time wall) {
    return Earlier(WindowAfter(settings, wall), DayOffAfter(settings, wall));
  };
  if (const Time ends = FirstOutside(viewer_.wall(), time_off);
      ends > viewer_.wall() + kLongQuiet) {
    flaws.push_back(
        {Weakness::kLongSilence,
         fmt::format("Maintenance or days off last until {} at least.", viewer_.When(ends)),
         "Check its `maintenance` and `except`, and their calendars."});
  }
  if (!settings.declaration_problem.empty()) {
    flaws.push_back({Weakness::kBrokenDeclaration,
                     "It is watched without part of its declaration: " +
                         AsCode(settings.declaration_problem) + ".",
                     "Declare it again, or put back what the file had."});
  }
  for (const std::string& parent : settings.depends_on) {
    if (core.fleet().Find(parent) != nullptr || !viewer_.SeesAgent(parent)) continue;
    flaws.push_back(
        {Weakness::kUnknownParent,
         fmt::format("Its `depends_on` names {}, which is not watched.", AsCode(parent)),
         "Correct the id, or declare that agent so that its silence pages."});
  }
  if (agent.id != kSelfId) {
    const Config& config = viewer_.config();
    std::ranges::copy(config.match_globs.Match(agent.id),
                      std::inserter(used_matches_, used_matches_.end()));
    std::ranges::copy(config.maintenance_globs.Match(agent.id),
                      std::inserter(used_windows_, used_windows_.end()));
  }
  return known->second = std::move(flaws);
}

void Audit::LookAt(const Agent& agent, const Core& core, Time now) {
  const Settings& settings = *agent.settings;
  oldest_ = std::min(oldest_, core.clock().ToWall(agent.known_since));
  for (const Flaw& flaw : FlawsOf(agent, core)) Add(flaw.kind, flaw.problem, flaw.fix, agent.id);
  core.silences().ForEachOf(agent,
                            [&](const Silence& silence) { used_silences_.insert(silence.id); });
  if (agent.IsPaused()) {
    if (now - *agent.interruptions->paused_at > kLongQuiet)
      Add(Weakness::kLongPause, "It has been paused for over a week.", "Resume it, or archive it.",
          agent.id);
    return;
  }
  const bool never_due = (agent.due == kNever || !SilenceCounts(agent)) && !settings.max_idle;
  if (agent.AwaitsFirstReport() && now - agent.SilentSince() > kLongQuiet) {
    Add(Weakness::kLongIdle,
        "It has waited for its first report for over a week, and cannot page until then.",
        "Check that its job reports, or take away `wait_for_first`.", agent.id);
  } else if (never_due && settings.kind != Kind::kPresence &&
             now - agent.SilentSince() > kLongIdle) {
    Add(Weakness::kLongIdle, "It has not reported for over 30 days, and its silence never pages.",
        "Give it a schedule or a `max_idle`, or archive it.", agent.id);
  }
  if (settings.Learns() || !agent.IsJob()) return;
  Evidence evidence;
  AddHistory(agent, core.clock(), evidence);
  if (std::string drift = WhatHistorySays(evidence, settings, Markup(Dialect::kPlain));
      !drift.empty())
    Add(Weakness::kDrift, std::move(drift), "Correct its schedule, or set `interval: auto`.",
        agent.id);
}

void Audit::LookAtSilence(const Silence& silence, const Clock& clock, Time now) {
  const bool own = viewer_.SeesAll() || viewer_.Sees({silence.tenant});
  if (!own) return;
  const std::string which = fmt::format(
      "Silence {}, of {},", silence.id,
      silence.match.empty() ? Counted(std::ssize(silence.agents), "agent") : AsCode(silence.match));
  if (!used_silences_.contains(silence.id)) {
    Add(Weakness::kUnusedSilence, which + " fits no agent.", "Correct its match, or lift it.");
  } else if (silence.starts_at <= now &&
             silence.until - std::max(silence.starts_at, silence.created_at) > kLongQuiet) {
    Add(Weakness::kLongSilence,
        fmt::format("{} lasts for over a week, until {}.", which,
                    viewer_.When(clock.ToWall(silence.until))),
        "Lift it, or pause or archive what it is for.");
  }
}

void Audit::LookAtMatches() {
  const Config& config = viewer_.config();
  const auto look = [&](const std::vector<std::string>& names, const std::set<int64_t>& used,
                        const char* under) {
    for (int64_t index = 0; index < std::ssize(names); ++index) {
      if (used.contains(index)) continue;
      Add(Weakness::kUnusedMatch,
          fmt::format("Under `{}`, the match {} fits no agent.", under,
                      AsCode(names[static_cast<size_t>(index)])),
          "Correct it. If its agents have never reported, declare them by `id`, so that their "
          "silence pages.");
    }
  };
  look(config.match_names, used_matches_, "agents");
  look(config.maintenance_names, used_windows_, "maintenance");
}

// A tenant's audit is about its own receivers, and not those that it may borrow.
bool Audit::Owns(const Receiver& receiver) const { return viewer_.Sees(receiver.tenants); }

void Audit::LookAtService(const Core& core, Time now) {
  for (const auto& [id, silence] : core.silences().all())
    LookAtSilence(*silence, core.clock(), now);
  for (const auto& [name, lane] : core.outbox().lanes()) {
    if (!lane.receiver() || !lane.failing() || !Owns(*lane.receiver())) continue;
    failing_.insert(name);
    Add(Weakness::kFailingReceiver,
        fmt::format("The receiver {} is failing: {}.", AsCode(name),
                    AsCode(OneLine(lane.last_answer()))),
        "Mend it, and try it with `heartwatch test-receiver`.");
  }
  if (!viewer_.SeesAll()) return;
  LookAtMatches();
  for (const std::string& trouble : core.rotas().calendars().Trouble(now))
    Add(Weakness::kOwnTrouble, "heartwatch finds that " + trouble + ".",
        "Try it with `heartwatch check-config --calendar`.");
}

void Audit::LookAtTraffic(const Traffic& traffic) {
  const Time since = viewer_.wall() - kLongUnused;
  const bool known = oldest_ <= since && traffic.whole_from <= since &&
                     viewer_.config().event_retention >= kLongUnused;
  for (const auto& [name, receiver] : viewer_.config().receivers) {
    if (!Owns(*receiver) || failing_.contains(name)) continue;
    const auto found = traffic.receivers.find(name);
    const Traffic::OfReceiver of =
        found != traffic.receivers.end() ? found->second : Traffic::OfReceiver();
    if (of.refused) {
      Add(Weakness::kFailingReceiver,
          fmt::format("The receiver {} refused its last message, on {}: {}.", AsCode(name),
                      viewer_.When(of.refused->queued_at), AsCode(OneLine(of.refused->answer))),
          "Mend it, and try it with `heartwatch test-receiver`.");
    } else if (known && of.delivered_at.value_or(kAtOnce) < since) {
      Add(Weakness::kUnusedReceiver,
          fmt::format("The receiver {} has carried nothing for 60 days, so it may no longer work.",
                      AsCode(name)),
          "Try it with `heartwatch test-receiver`.");
    }
  }
}

void Audit::LookAtWatchers(bool scraped) {
  const SelfConfig& self = viewer_.config().self;
  if (!viewer_.SeesAll() || scraped || !self.ping_url.empty() || !self.packet_file.empty()) return;
  Add(Weakness::kUnwatched,
      "Nothing watches heartwatch itself, so its own death would page nobody.",
      "Set `ping_url` under `self` to an outside switch, or have Prometheus scrape it and load its "
      "rules.");
}

std::vector<std::pair<std::string, int64_t>> BusiestAgents(const Traffic& traffic,
                                                           const Viewer& viewer) {
  constexpr size_t kMostBusiest = 5;
  std::vector<std::pair<std::string, int64_t>> agents;
  std::ranges::copy_if(traffic.pages, std::back_inserter(agents),
                       [&](const auto& one) { return viewer.SeesAgent(one.first); });
  std::ranges::sort(agents, [](const auto& one, const auto& other) {
    return std::tie(other.second, one.first) < std::tie(one.second, other.first);
  });
  agents.resize(std::min(agents.size(), kMostBusiest));
  return agents;
}

}  // namespace heartwatch
