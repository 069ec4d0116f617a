#include "evaluator/inquiry/review.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "evaluator/load/draft.h"

namespace heartwatch {
namespace {

constexpr size_t kChangedAgentsNamed = 10;
constexpr size_t kMostChanges = 50;
constexpr size_t kMostDetails = 20;

// Settings that a replay cannot try, because heartbeats are not stored.
constexpr auto kUnreplayedKeys =
    Names("crashloop_window", "crashloop_min_restarts", "min_instances", "max_failures",
          "max_degraded", "max_success_age");

class SettingsComparison {
 public:
  SettingsComparison(const Proposal& proposal, const Viewer& viewer)
      : proposal_(proposal), viewer_(viewer), resolvers_(ResolversOf(proposal)) {}

  void Add(const ReplaySubject& subject) {
    const Pair pair{resolvers_[0].SettingsFor(subject.id, subject.job),
                    resolvers_[1].SettingsFor(subject.id, subject.job)};
    if (pair.first->IsInFile() && !pair.second->IsDeclared())
      return Note(SettingsChange::Kind::kRemoved, "", subject.id);
    // Agents that are treated alike share their settings, which are compared once.
    if (differences_.size() == kMostRemembered) differences_.clear();
    const auto [known, fresh] = differences_.try_emplace(pair);
    if (fresh)
      known->second = {RouteChange(*pair.first, *pair.second),
                       OtherChanges(*pair.first, *pair.second)};
    const auto& [route, others] = known->second;
    if (!route.empty()) Note(SettingsChange::Kind::kRerouted, route, subject.id);
    if (!others.empty()) Note(SettingsChange::Kind::kChanged, others, subject.id);
  }

  void AddNewcomers() {
    absl::flat_hash_set<std::string_view> known;
    for (const ReplaySubject& subject : proposal_.subjects) known.insert(subject.id);
    for (const auto& [id, layer] : proposal_.config->declared) {
      if (!known.contains(id)) Note(SettingsChange::Kind::kAdded, "", id);
    }
  }

  [[nodiscard]] const std::set<std::string>& keys() const { return keys_; }
  std::vector<SettingsChange> TakeChanges() {
    std::ranges::stable_sort(changes_, {}, &SettingsChange::kind);
    return std::move(changes_);
  }

 private:
  using Pair = std::pair<std::shared_ptr<const Settings>, std::shared_ptr<const Settings>>;
  static constexpr size_t kMostRemembered = 10'000;

  [[nodiscard]] std::string RouteChange(const Settings& before, const Settings& after) const {
    const auto followers = [](const Settings& settings, const Config& config) {
      std::vector<std::string> names;
      for (const std::string& tenant : settings.tenants)
        AddMissing(Existing(config.FindTenant(tenant), "the agent's tenant").notify, names);
      return names;
    };
    if (*before.escalation == *after.escalation) {
      if (followers(before, *proposal_.running) == followers(after, *proposal_.config)) return "";
      return "as its tenants' `notify` is another";
    }
    const std::string old_route = viewer_.Route(*before.escalation);
    const std::string route = viewer_.Route(*after.escalation);
    if (route == old_route) return "as the hours or the members of its route have changed";
    return fmt::format("to {}, where it was to {}", route, old_route);
  }

  std::string OtherChanges(const Settings& before, const Settings& after) {
    // A threshold is an interval plus a grace, so report a change in only one of the two forms.
    const auto is_halved = [](const Settings& of) {
      return !of.schedule && of.timing == Timing::kGiven &&
             std::chrono::abs(of.interval - of.Grace()) <= 1ms;
    };
    const auto implied = is_halved(before) && is_halved(after)
                             ? Names("escalation", "interval", "grace")
                             : Names("escalation", "threshold", "");
    std::vector<std::string> changes;
    for (const AgentKey& key : AgentKeys()) {
      if (!IsInDrafts(key) || Contains(implied, key.name)) continue;
      const std::string old_value = key.show(before);
      const std::string value = key.show(after);
      if (value == old_value) continue;
      keys_.emplace(key.name);
      // A parent may be another tenant's.
      const bool shown = viewer_.SeesAll() || key.name != "depends_on";
      const auto in_words = [](const std::string& text) {
        return text.empty() ? "unset" : AsCode(text);
      };
      changes.push_back(
          AsCode(key.name) +
          (shown ? fmt::format(" from {} to {}", in_words(old_value), in_words(value)) : ""));
    }
    if (before.tenants != after.tenants) changes.emplace_back("its tenants");
    return Listed(std::move(changes));
  }

  void Note(SettingsChange::Kind kind, std::string what, const std::string& id) {
    const auto find = [&] {
      return std::ranges::find_if(changes_,
                                  [&](auto& one) { return one.kind == kind && one.what == what; });
    };
    if (find() == changes_.end() && changes_.size() >= kMostChanges && !what.empty())
      what = "in other ways";
    SettingsChange& change =
        find() != changes_.end() ? *find() : changes_.emplace_back(SettingsChange{kind, what});
    if (change.agents.size() < kChangedAgentsNamed) change.agents.push_back(id);
    ++change.count;
  }

  const Proposal& proposal_;
  const Viewer& viewer_;
  std::array<Resolver, 2> resolvers_;
  absl::flat_hash_map<Pair, std::pair<std::string, std::string>> differences_;
  std::vector<SettingsChange> changes_;
  std::set<std::string> keys_;  // The keys that change for any agent.
};

// Whether the agent reported a failure, rather than being late or silent.
bool IsReportedFailure(const Event& down) {
  return !Reasons{Reason::kHeartbeatStale, Reason::kRunOverdue, Reason::kIdleTooLong}.Has(
      down.reason);
}

std::string CountInWords(const Replay& replay) {
  const int64_t more = replay.pages[1] - replay.pages[0];
  if (more == 0)
    return replay.agents.empty() ? "the same pages" : "as many pages, but not the same";
  return Counted(std::abs(more), more > 0 ? "more page" : "fewer page");
}

std::string SummaryOf(const Replay& replay, Duration length, bool of_one) {
  std::string text = fmt::format("In the last {} this would have sent {}",
                                 Counted(length / 24h, "day"), CountInWords(replay));
  if (replay.agents.empty()) return text + ".";
  if (!of_one) {
    text += replay.agents.size() == 1 ? ", all for " + AsCode(replay.agents[0].id)
                                      : ", for " + Counted(std::ssize(replay.agents), "agent");
  }
  int64_t failures = 0;
  for (const AgentReplay& agent : replay.agents)
    failures += std::ranges::count_if(agent.lost, IsReportedFailure);
  if (failures == 0) return text + ", and lost none for a run that failed.";
  return fmt::format("{}, and paged nobody for {}.", text, Counted(failures, "reported failure"));
}

std::string DetailOf(const AgentReplay& agent, const Viewer& viewer) {
  std::vector<std::string> parts{
      fmt::format("{} in place of {}", Counted(agent.pages[1], "page"), agent.pages[0])};
  const auto add = [&](std::string_view verb, const std::vector<Event>& downs, bool failures) {
    const auto fits = [&](const Event& down) { return IsReportedFailure(down) == failures; };
    const int64_t count = std::ranges::count_if(downs, fits);
    if (count == 0) return;
    parts.push_back(fmt::format(
        "{} for {}, {}on {}", verb, Counted(count, failures ? "failure" : "silence"),
        count == 1 ? "" : "the first ", viewer.When(std::ranges::find_if(downs, fits)->at)));
  };
  for (const bool failures : {true, false}) {
    add("none", agent.lost, failures);
    add("new ones", agent.added, failures);
  }
  if (agent.latest >= 1s) parts.push_back("up to " + RoughDuration(agent.latest) + " later");
  if (agent.soonest >= 1s) parts.push_back("up to " + RoughDuration(agent.soonest) + " sooner");
  if (agent.other_urgency) parts.emplace_back("with another urgency");
  for (const auto& [receiver, pages] : agent.receivers) {
    if (viewer.SeesReceiver(receiver) && agent.pages[0] > 0 && agent.pages[1] > 0 &&
        pages != agent.pages)
      parts.push_back(fmt::format("{} to {} in place of {}", pages[1], AsCode(receiver), pages[0]));
  }
  return fmt::format("{}: {}.", AsCode(agent.id), Join(parts, "; "));
}

std::vector<std::string> CaveatsOf(const Proposal& proposal, const std::set<std::string>& keys,
                                   bool of_one) {
  std::vector<std::string> caveats{
      "Heartbeats are not stored, so a shorter threshold shows no new page for a silence that was "
      "tolerated.",
      "Of runs before a job's last `keep_runs`, only the times and the outcome are known. Words in "
      "the output are not judged again.",
      "Every receiver is taken to work. People acknowledge and silence only where they really "
      "did."};
  if (!of_one) caveats.emplace_back("Agents that are new or archived have no part in it.");
  std::vector<std::string> unreplayed;
  std::ranges::copy_if(keys, std::back_inserter(unreplayed),
                       [](auto& key) { return Contains(kUnreplayedKeys, key); });
  if (!unreplayed.empty())
    caveats.push_back(fmt::format("The change to {} cannot be tried, as that takes the heartbeats.",
                                  ListedAsCode(unreplayed)));
  for (const auto& [name, source] : proposal.config->calendars) {
    const auto running = proposal.running->calendars.find(name);
    if (source.IsFeed() &&
        (running == proposal.running->calendars.end() || !running->second.IsFeed()))
      caveats.push_back(
          fmt::format("The calendar {} has not been read yet, and counts as empty.", AsCode(name)));
  }
  return caveats;
}

}  // namespace

absl::StatusOr<Review> ReviewProposal(const Proposal& proposal, const std::string& only,
                                      const Viewer& viewer, const StoreReader& store) {
  const auto counts = [&](const std::string& id) { return only.empty() || id == only; };
  Review review;
  {
    SettingsComparison comparison(proposal, viewer);
    for (const ReplaySubject& subject : proposal.subjects) {
      if (counts(subject.id)) comparison.Add(subject);
    }
    if (only.empty()) comparison.AddNewcomers();
    review.caveats = CaveatsOf(proposal, comparison.keys(), !only.empty());
    review.changes = comparison.TakeChanges();
  }
  absl::StatusOr<Replay> replay = PlayHistory(proposal, store, counts);
  if (!replay.ok()) return replay.status();
  review.replay = *std::move(replay);
  review.summary = SummaryOf(review.replay, proposal.range.length, !only.empty());

  // A lost page matters most.
  std::vector<AgentReplay>& agents = review.replay.agents;
  std::ranges::stable_sort(agents, std::greater(), [](const AgentReplay& agent) {
    return std::tuple(std::ranges::count_if(agent.lost, IsReportedFailure), agent.lost.size(),
                      std::abs(agent.pages[1] - agent.pages[0]));
  });
  for (const AgentReplay& agent : std::span(agents).first(std::min(agents.size(), kMostDetails)))
    review.details.push_back(DetailOf(agent, viewer));
  if (agents.size() > kMostDetails)
    review.details.push_back(
        fmt::format("It differs for {} too.",
                    Counted(std::ssize(agents) - std::ssize(review.details), "more agent")));
  return review;
}

std::string ChangeInWords(const SettingsChange& change) {
  const std::string agents = ListedAsCode(change.agents, change.count);
  switch (change.kind) {
    case SettingsChange::Kind::kAdded:
      return fmt::format("Added: {}. One that never reports will page.", agents);
    case SettingsChange::Kind::kRemoved:
      return fmt::format("Removed: {}. One that reports again registers itself.", agents);
    case SettingsChange::Kind::kRerouted:
      return fmt::format("Rerouted: {}, {}.", agents, change.what);
    case SettingsChange::Kind::kChanged:
      break;
  }
  return fmt::format("Changed for {}: {}.", agents, change.what);
}

}  // namespace heartwatch
