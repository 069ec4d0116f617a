#include "exporter/service/succession.h"

#include <thread>

#include "evaluator/base/status.h"
#include "evaluator/store/state.h"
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

Succession::Succession(Office::House house, ConfigPtr config)
    : house_(std::move(house)),
      membership_(config->database_url, [this] { return Describe(); }),
      lookout_(membership_, house_.telemetry),
      config_(std::move(config)) {
  Install(Election::kVacant, true, {});
}

void Succession::Start(const std::string& listen) {
  membership_.Start(listen, config()->advertise_url);
  std::thread(&Succession::Run, this).detach();
  std::thread(&Succession::RunCopying, this).detach();
}

Membership::Self Succession::Describe() const {
  const MutexLock lock(mutex_);
  return {seat_.office->LoopsTurning(), config_->has_tokens, config_->digest,
          seat_.office->self_beat().passed_on()};
}

void Succession::Run() {
  while (!frozen_) {
    const int64_t wanted = membership_.With(
        [](const Election& election, Time now) { return election.WantedSeat(now); });
    const int64_t seated = seat().term;
    if (wanted != seated && (seated > 0 || wanted == Election::kVacant)) {
      if (seated > 0) LogWarning("this instance no longer leads");
      Install(Election::kVacant, true, {});
    } else if (wanted != seated) {
      wanted == Election::kStandingIn ? StandIn() : Lead(wanted);
    }
    LookOut();
    std::this_thread::sleep_for(kLookEvery);
  }
}

void Succession::Lead(int64_t term) {
  std::unique_ptr<Store> store = Store::Shared(house_.store_address, term);
  absl::StatusOr<Changes> stored = store->Load();
  if (!stored.ok()) {
    LogError("cannot lead: {}", Cause(stored.status()));
    load_failure_ = Cause(stored.status());
    return membership_.Resign(absl::IsUnavailable(stored.status()) ? 1s : kAbstainAfterFailure);
  }
  load_failure_.clear();
  while (!membership_.With([](const Election& election, Time) { return election.HasAnnounced(); }))
    std::this_thread::sleep_for(5ms);
  Install(term, false, {*std::move(stored), std::move(store), "", ""});
  const MutexLock lock(mutex_);
  copy_.reset();
}

void Succession::StandIn() {
  const bool remembers =
      membership_.With([](const Election& election, Time) { return election.Remembers(); });
  std::optional<Changes> copy;
  if (const MutexLock lock(mutex_); remembers) copy = std::exchange(copy_, std::nullopt);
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

void Succession::Install(int64_t term, bool blank, Office::Papers papers) {
  const MutexLock change(change_mutex_);
  if (frozen_) return;
  papers.signing_key = membership_.link_key();
  papers.mandate = [this, term] {
    return membership_.With(
        [&](const Election& election, Time now) { return election.MandateOf(term, now); });
  };
  Seat seat{std::make_shared<Office>(house_, blank ? WithoutAgents(*config()) : config(),
                                     std::move(papers)),
            term, blank};
  if (term != Election::kVacant) seat.office->Open();
  {
    const MutexLock lock(mutex_);
    std::swap(seat, seat_);
  }
  membership_.With([&](Election& election, Time) { election.Seated(term, blank); });
  membership_.Announce();
  if (term > 0) LogInfo("this instance leads, in term {}", term);
  if (seat.office) std::thread(&Office::Abandon, std::move(seat.office)).detach();
}

// Only a follower needs one.
void Succession::RunCopying() {
  while (true) {
    const SteadyTime began = SteadyClock::now();
    const bool follows = membership_.With([](const Election& election, Time now) {
      return election.lease() && election.term() == 0 && election.Leader(now) != nullptr;
    });
    absl::StatusOr<Changes> copy = absl::UnavailableError("");
    if (follows) copy = ReadStore(house_.store_address, ReadState);
    if (!copy.ok()) {
      std::this_thread::sleep_for(follows ? kShortestRest : 100ms);
      continue;
    }
    std::optional<Changes> older = *std::move(copy);
    if (const MutexLock lock(mutex_); seat_.term == Election::kVacant) {
      std::swap(older, copy_);
      membership_.With([](Election& election, Time now) { election.Copied(now); });
    }
    older.reset();
    const auto took = std::chrono::ceil<Duration>(SteadyClock::now() - began);
    std::this_thread::sleep_for(std::clamp(took * kRestPerCopy, kShortestRest, kLongestRest));
  }
}

// A watchdog on this machine must not page while the leader is well.
void Succession::LookOut() {
  const Seat own = seat();
  const ConfigPtr own_config = config();
  const std::optional<Member> followed = lookout_.Look(own_config->digest);
  if (own.TakesRequests() || followed) ready_until_ = AwakeClock::now() + kLongestChange;
  if (followed && std::exchange(leaders_beats_, followed->self_beats) < followed->self_beats)
    own.office->self_beat().WritePacketFile(own_config->self);
}

std::shared_ptr<Office> Succession::Freeze() {
  membership_.With([](Election& election, Time) { election.Abstain(kNever); });
  const MutexLock change(change_mutex_);
  frozen_ = true;
  return seat().office;
}

void Succession::Reconfigure(const ConfigPtr& config) {
  const MutexLock change(change_mutex_);
  const Seat own = seat();
  own.office->Reconfigure(own.blank ? WithoutAgents(*config) : config);
  const MutexLock lock(mutex_);
  config_ = config;
}

Succession::Seat Succession::seat() const {
  const MutexLock lock(mutex_);
  return seat_;
}

ConfigPtr Succession::config() const {
  const MutexLock lock(mutex_);
  return config_;
}

}  // namespace heartwatch
