#include "exporter/service/role_manager.h"

#include <malloc.h>

#include <thread>

#include "evaluator/base/status.h"
#include "evaluator/store/state.h"
#include "exporter/cluster/handover_wire.h"
#include "exporter/http/errors.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kLookEvery = 20ms;
constexpr Duration kLongestChange = 10s;

// For a store that is damaged or newer, which trying again soon does not mend.
constexpr Duration kAbstainAfterFailure = 30s;

// A follower spends a fiftieth of its time on copies, within these bounds.
constexpr int kRestPerCopy = 50;
constexpr Duration kShortestRest = 5s;
constexpr Duration kLongestRest = 4min;

// A core that knows nothing of the past must not time the file's agents.
ConfigPtr WithoutAgents(const Config& config) {
  auto bare = std::make_shared<Config>(config);
  bare->declared.clear();
  bare->spool_dirs.clear();
  return bare;
}

}  // namespace

RoleManager::RoleManager(CoreRuntime::SharedServices services, ConfigPtr config)
    : services_(std::move(services)),
      membership_(config->database_url, [this] { return Describe(); }),
      status_(membership_, services_.telemetry),
      config_(std::move(config)) {
  Install(Election::kVacant, true, {});
}

void RoleManager::Start(const std::string& listen) {
  membership_.Start(listen, config()->advertise_url);
  std::thread(&RoleManager::Run, this).detach();
  std::thread(&RoleManager::RunCopying, this).detach();
  std::thread(&RoleManager::RunHandingOver, this).detach();
}

Membership::Self RoleManager::Describe() const {
  const MutexLock lock(mutex_);
  return {role_.runtime->LoopsTurning(), config_->has_tokens, config_->digest,
          role_.runtime->self_beat().passed_on(), overloaded_};
}

void RoleManager::NoteDeafness(bool deaf) {
  overloaded_ = deaf;
  const InstanceRole own = role();
  if (own.blank) return;
  own.runtime->NoteDeafFollower(membership_.With([](const Election& election, Time now) {
    const Peer* follower = election.DeafFollower(now);
    return follower != nullptr ? follower->url : "";
  }));
}

void RoleManager::Run() {
  while (!frozen_) {
    const int64_t wanted = membership_.With(
        [](const Election& election, Time now) { return election.WantedRole(now); });
    const int64_t current = role().term;
    if (wanted != current && (current > 0 || wanted == Election::kVacant)) {
      if (current > 0) LogWarning("this instance no longer leads");
      Install(Election::kVacant, true, {});
    } else if (wanted != current) {
      wanted == Election::kStandingIn ? StandIn() : Lead(wanted);
    }
    PublishStatus();
    std::this_thread::sleep_for(kLookEvery);
  }
}

void RoleManager::Lead(int64_t term) {
  std::unique_ptr<Store> store = Store::Shared(services_.store_address, term);
  absl::StatusOr<Changes> stored = store->Load();
  if (!stored.ok()) {
    LogError("cannot lead: {}", Cause(stored.status()));
    load_failure_ = Cause(stored.status());
    return membership_.Resign(absl::IsUnavailable(stored.status()) ? 1s : kAbstainAfterFailure);
  }
  load_failure_.clear();
  stored->bookmark.running &=
      membership_.With([](const Election& election, Time) { return election.FollowsAnExit(); });
  while (!membership_.With([](const Election& election, Time) { return election.HasAnnounced(); }))
    std::this_thread::sleep_for(5ms);
  DropCopy();  // So that the core can have its memory.
  Install(term, false, {*std::move(stored), std::move(store), "", ""});
  DropCopy();  // One that was being read meanwhile.
}

void RoleManager::DropCopy() {
  std::optional<Changes> copy;
  if (const MutexLock lock(mutex_); copy_) copy.swap(copy_);
  if (!copy) return;
  copy.reset();
  malloc_trim(0);  // It may have been in another thread's arena.
}

void RoleManager::StandIn() {
  std::optional<Changes> copy;
  if (const MutexLock lock(mutex_); copy_) copy.swap(copy_);
  const std::string trouble = membership_.database_trouble();
  const std::string why =
      fmt::format("no leader can be found, and {} ({})",
                  copy ? "this instance is paging from its last copy of the store"
                       : "this instance can watch no agent",
                  trouble.empty() ? load_failure_ : trouble);
  LogError("standing in: {}", why);
  const bool blank = !copy;
  Install(Election::kStandingIn, blank, {std::move(copy).value_or(Changes()), nullptr, why, ""});
}

void RoleManager::Install(int64_t term, bool blank, CoreRuntime::InitialState initial) {
  const MutexLock change(change_mutex_);
  if (frozen_) return;
  initial.signing_key = membership_.link_key();
  initial.authority = [this, term] {
    return membership_.With(
        [&](const Election& election, Time now) { return election.AuthorityOf(term, now); });
  };
  InstanceRole role{std::make_shared<CoreRuntime>(
                        services_, blank ? WithoutAgents(*config()) : config(), std::move(initial)),
                    term, blank};
  const InstanceRole last = this->role();
  Succeed(last, role);
  if (term != Election::kVacant) role.runtime->Open();
  {
    const MutexLock lock(mutex_);
    std::swap(role, role_);
  }
  membership_.With([&](Election& election, Time) {
    election.TookRole(term, blank);
    if (term == Election::kVacant && !last.blank) election.Copied(WallNow());
  });
  membership_.Announce();
  if (term > 0) LogInfo("this instance leads, in term {}", term);
  if (role.runtime) std::thread(&CoreRuntime::Abandon, std::move(role.runtime)).detach();
}

// What the last core could not store is for the leader. If this instance now follows, all that the
// core knew is its copy until it can make another.
void RoleManager::Succeed(const InstanceRole& last, const InstanceRole& next) {
  if (last.runtime) last.runtime->Relinquish();
  if (!last.blank) {
    Engine& engine = last.runtime->engine();
    std::vector<Handover> parts = engine.With([](Core& core, Time) { return core.HandOver(); });
    std::optional<Changes> copy;
    if (next.term == Election::kVacant)
      copy = engine.With([](Core& core, Time now) { return core.TakeSnapshot(now); });
    const MutexLock lock(mutex_);
    std::ranges::move(parts, std::back_inserter(handovers_));
    copy_ = std::move(copy);
  }

  Engine& engine = next.runtime->engine();
  if (next.term == Election::kStandingIn) {
    const Duration leaderless = membership_.With(
        [](const Election& election, Time now) { return now - election.led_at(); });
    engine.With([&](Core& core, Time now) { core.AllowForOldCopy(now - leaderless, now); });
  }
  std::deque<Handover> own;
  if (const MutexLock lock(mutex_); next.term > 0) own.swap(handovers_);
  for (const Handover& part : own)
    engine.With([&](Core& core, Time now) { core.TakeOver(part, now); });
}

void RoleManager::RunHandingOver() {
  while (true) {
    const std::string url = membership_.With([](const Election& election, Time now) {
      const Peer* target = election.Target(now);
      return target != nullptr && target->Leads() ? target->url : "";
    });
    std::optional<Handover> part;
    if (const MutexLock lock(mutex_); !url.empty() && !handovers_.empty())
      part = handovers_.front();
    if (!part || !SendHandover(*part, url, membership_.link_key())) {
      std::this_thread::sleep_for(100ms);
    } else if (const MutexLock lock(mutex_); !handovers_.empty()) {
      handovers_.pop_front();
    }
  }
}

Response RoleManager::AnswerHandover(Request& request) {
  const std::optional<Handover> part = ReadHandover(request, membership_.link_key());
  if (!part) return ErrorResponse(NoSuchRoute());
  const InstanceRole own = role();
  if (own.term <= 0 || !own.TakesRequests())
    return ErrorResponse(absl::UnavailableError("this instance does not lead"));
  own.runtime->engine().With([&](Core& core, Time now) { core.TakeOver(*part, now); });
  return {200, kTextType, ""};
}

// Only a follower needs one.
void RoleManager::RunCopying() {
  while (true) {
    const SteadyTime began = SteadyClock::now();
    const bool follows = membership_.With([](const Election& election, Time now) {
      return election.lease() && election.term() == 0 && election.Leader(now) != nullptr;
    });
    absl::StatusOr<Changes> copy = absl::UnavailableError("");
    if (follows) copy = ReadStore(services_.store_address, ReadState);
    if (!copy.ok()) {
      std::this_thread::sleep_for(follows ? kShortestRest : 100ms);
      continue;
    }
    std::optional<Changes> older = *std::move(copy);
    if (const MutexLock lock(mutex_); role_.term == Election::kVacant) {
      std::swap(older, copy_);
      membership_.With([](Election& election, Time) { election.Copied(WallNow()); });
    }
    older.reset();
    const auto took = std::chrono::ceil<Duration>(SteadyClock::now() - began);
    std::this_thread::sleep_for(std::clamp(took * kRestPerCopy, kShortestRest, kLongestRest));
  }
}

// A watchdog on this machine must not page while the leader is well.
void RoleManager::PublishStatus() {
  const InstanceRole own = role();
  const ConfigPtr own_config = config();
  const std::optional<Member> followed = status_.Look(own_config->digest);
  if (own.TakesRequests() || followed) ready_until_ = AwakeClock::now() + kLongestChange;
  if (followed && std::exchange(leaders_beats_, followed->self_beats) < followed->self_beats)
    own.runtime->self_beat().WritePacketFile(own_config->self);
}

std::shared_ptr<CoreRuntime> RoleManager::Freeze() {
  membership_.With([](Election& election, Time) { election.Abstain(kNever); });
  const MutexLock change(change_mutex_);
  frozen_ = true;
  return role().runtime;
}

void RoleManager::Reconfigure(const ConfigPtr& config) {
  const MutexLock change(change_mutex_);
  const InstanceRole own = role();
  own.runtime->Reconfigure(own.blank ? WithoutAgents(*config) : config);
  const MutexLock lock(mutex_);
  config_ = config;
}

RoleManager::InstanceRole RoleManager::role() const {
  const MutexLock lock(mutex_);
  return role_;
}

ConfigPtr RoleManager::config() const {
  const MutexLock lock(mutex_);
  return config_;
}

}  // namespace heartwatch
