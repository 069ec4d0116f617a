#include "evaluator/incidents/fleet_scanner.h"

#include <absl/functional/function_ref.h>

#include "evaluator/config/audience.h"
#include "evaluator/policy/outages.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

constexpr int64_t kFewestToCutOff = 5;
constexpr size_t kLargePartIsOneIn = 5;

bool ShouldBeHeard(const Agent& agent) {
  return agent.heard_at && MustRun(agent) && agent.id != kSelfId;
}

// Plainly late, with no open run. A started job still owes its slot, but can evidently be heard.
bool IsQuiet(const Agent& agent, const Gaps& gaps, Time now) {
  return agent.work->runs.empty() && IsPlainlyLate(agent, gaps, now);
}

// Counts the silent agents that suggest a cut-off. A tenant can make its own agents as late as it
// likes, so agents outside it must be silent too, unless the fleet has no others.
class CutOffQuorum {
 public:
  void Expect(const Agent& agent) { Count(agent, &Counts::expected); }
  void NoteSilent(const Agent& agent) { Count(agent, &Counts::silent); }
  [[nodiscard]] int64_t silent() const { return all_.silent; }

  [[nodiscard]] bool Agree() const {
    return std::ranges::all_of(by_tenant_, [&](const auto& entry) {
      const Counts& own = entry.second;
      return all_.silent - own.silent >= std::min<int64_t>(all_.expected - own.expected, 2);
    });
  }

 private:
  struct Counts {
    int64_t expected = 0;
    int64_t silent = 0;
  };

  void Count(const Agent& agent, int64_t Counts::*count) {
    ++(all_.*count);
    for (const std::string& tenant : agent.settings->tenants) ++(by_tenant_[tenant].*count);
  }

  Counts all_;
  StringMap<Counts> by_tenant_;
};

// Bounds the cost of examining a tenant's agents, whose number and cost the tenant controls. It
// examines ever fewer of them, and reuses each answer for the agents up to the next.
class Sampler {
 public:
  explicit Sampler(const Silences& silences) : silences_(silences) {}

  bool Answer(const Agent& agent, absl::FunctionRef<bool()> look) {
    const std::string& tenant = SoleTenant(agent.settings->tenants);
    if (tenant.empty()) return look();
    Sample& sample = by_tenant_[tenant];
    if (sample.seen++ < sample.next) return sample.answer;
    sample.cost += 1 + agent.settings->ancestors.size() + silences_.WeightOf(tenant);
    sample.next += size_t{1} << std::min<size_t>(sample.cost / kCostPerDoubling, 30);
    return sample.answer = look();
  }

 private:
  static constexpr size_t kCostPerDoubling = 2000;

  struct Sample {
    size_t seen = 0;
    size_t next = 0;
    size_t cost = 0;
    bool answer = false;
  };

  const Silences& silences_;
  StringMap<Sample> by_tenant_;
};

// A placeholder for heartwatch's own agent, which may not have been added yet.
const Agent& BareSelf() {
  static const Agent self = [] {
    Agent agent;
    agent.id = kSelfId;
    agent.settings = std::make_shared<const Settings>();
    return agent;
  }();
  return self;
}

}  // namespace

std::optional<int64_t> FleetScanner::CutOffFrom(Time now) {
  if (now < not_cut_off_until_ || fleet_.partial()) return std::nullopt;
  CutOffQuorum quorum;
  Sampler sampler(silences_);
  int64_t unexplained = 0;
  const Gaps& gaps = fleet_.gaps();
  const Time last_heard = fleet_.last_heard();
  const Duration heard_nothing = now - last_heard - gaps.AwaySince(last_heard);
  // A silence that covers heartwatch too says nothing of which agents are meant to be quiet.
  const bool all_count = silences_.Cover(BareSelf(), now).has_value();
  const auto is_witness = [&](const Agent& agent) {
    const Time from = NextReport(agent).from;
    // A crash loses the latest routine heartbeats but keeps other reports, so an agent may only
    // seem to have been late before the lull.
    const bool may_be_lost = gaps.AnyAfter(last_heard) && !agent.IsOccasional() && !agent.IsDown();
    if (agent.due + gaps.AwayBetween(from, last_heard) <= last_heard && !may_be_lost) return false;
    // A gap renews allowances, but does not cancel a long silence of the whole fleet before it.
    const bool late = IsPlainlyLate(agent, gaps, now) ||
                      (!agent.IsOccasional() && heard_nothing >= 2 * (agent.due - from));
    if (!late || !agent.work->runs.empty() || (!all_count && silences_.Cover(agent, now)))
      return false;
    const auto explains = [&](const std::string& id) {
      const Agent* parent = fleet_.Find(id);
      return parent != nullptr && parent != &agent && (parent->IsDown() || IsLate(*parent, now));
    };
    if (unexplained < 2 && std::ranges::none_of(agent.settings->ancestors, explains)) ++unexplained;
    return true;
  };
  fleet_.ForEach([&](const Agent& agent) {
    if (!ShouldBeHeard(agent)) return;
    quorum.Expect(agent);
    // Agents that were already late before the lull must not use up the samples.
    if (now < agent.due || (agent.due <= last_heard && !gaps.AnyAfter(agent.SilentSince()))) return;
    if (sampler.Answer(agent, [&] { return is_witness(agent); })) quorum.NoteSilent(agent);
  });
  if (quorum.silent() >= kFewestToCutOff && unexplained > 1 && quorum.Agree())
    return quorum.silent();
  not_cut_off_until_ = FreshUntil(now);
  return std::nullopt;
}

bool FleetScanner::IsLateWithMany(const Agent& agent, Time now) {
  if (now >= counted_until_) {
    counted_until_ = FreshUntil(now);
    on_time_ = 0;
    late_deadlines_.clear();
    fleet_.ForEach([&](const Agent& other) {
      // Agents that a tenant controls must neither block a stop command nor allow one.
      const bool operators = other.settings->tenants.empty() || other.settings->IsInFile();
      if (!operators || !ShouldBeHeard(other)) return;
      IsQuiet(other, Gaps(), now) ? late_deadlines_.push_back(other.deadline) : void(++on_time_);
    });
    std::ranges::sort(late_deadlines_);
  }
  // Agents that were down before this one fell silent do not count.
  auto late = static_cast<size_t>(late_deadlines_.end() -
                                  std::ranges::upper_bound(late_deadlines_, agent.SilentSince()));
  if (late > 0 && ShouldBeHeard(agent) && IsQuiet(agent, Gaps(), now)) --late;
  return late * kLargePartIsOneIn >= late + on_time_ && late >= (on_time_ == 0 ? 1 : 2);
}

Time FleetScanner::LastDeadlineBehind(const std::string& cause, Time limit, Time now) {
  if (now > jobs_listed_until_) {
    jobs_listed_until_ = FreshUntil(now);
    deadlines_behind_.clear();
    fleet_.ForEach([&](const Agent& job) {
      if (now < job.due || job.IsDown() || !job.IsOccasional() || !job.work->runs.empty()) return;
      for (const Agent* other : fleet_.PossibleCauses(job)) {
        if (job.due < other->outage->span.ended)
          deadlines_behind_[other->id].push_back(job.deadline);
      }
    });
    for (auto& [id, deadlines] : deadlines_behind_) std::ranges::sort(deadlines);
  }
  const std::vector<Time>& deadlines = deadlines_behind_[cause];
  const auto later = std::ranges::upper_bound(deadlines, limit);
  return later == deadlines.begin() ? now : std::max(*std::prev(later), now);
}

}  // namespace heartwatch
