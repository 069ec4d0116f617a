#include "exporter/service/core_runtime.h"

#include <thread>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "exporter/api/routes.h"
#include "exporter/healthchecks/routes.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kWaitForDeeds = 3s;
constexpr Duration kWaitForStore = 3s;
constexpr Duration kWaitForLastWord = 1min;

void LogEvent(const Event& event) {
  const bool down = event.type == EventType::kDown || event.type == EventType::kWorsened;
  const std::string detail =
      down ? std::string(Name(event.reason)) : std::string(Trim(event.result + " " + event.detail));
  Log(down ? LogLevel::kWarning : LogLevel::kInfo,
      fmt::format("{} {} {}", Name(event.type), event.agent, detail));
}

Core::Listeners ListenersFor(Telemetry& telemetry) {
  return {
      [&telemetry](const Event& event) {
        telemetry.CountEvent(event.type);
        LogEvent(event);
      },
      [](const Agent& agent, std::string_view remark) { LogWarning("{} {}", agent.id, remark); },
      [&telemetry](Duration lag) { telemetry.ObserveDetection(lag); }};
}

// The stretch of a gap that ends now. `since` is where the last one ended, if the gap went on.
Time ExtendGap(std::optional<Time>& since, bool goes_on, Time now) {
  const Time began = std::min(since.value_or(now - Core::kTick), now);
  since = goes_on ? std::optional(now) : std::nullopt;
  return began;
}

bool HoldsOwnNews(const Core& core, Time /*now*/) {
  return std::ranges::any_of(core.outbox().lanes(), [](const auto& entry) {
    return entry.second.Holds(std::string(kSelfId));
  });
}

// It is the same on each instance, and after a crash before the first write.
Changes Seeded(Changes stored, const std::string& signing_key) {
  std::string& seed = stored.bookmark.key_seed;
  if (seed.empty() && !signing_key.empty()) seed = HmacSha256Hex(signing_key, "derived keys");
  return stored;
}

}  // namespace

CoreRuntime::CoreRuntime(const SharedServices& services, const ConfigPtr& config,
                         InitialState initial)
    : has_store_(initial.store != nullptr),
      authority_([this, granted = std::move(initial.authority)] {
        return relinquished_ ? Authority::kNone : granted();
      }),
      restarted_(has_store_ && initial.stored.bookmark.running),
      spool_read_(std::move(initial.stored.spool)),
      engine_(config, Seeded(std::move(initial.stored), initial.signing_key),
              ListenersFor(services.telemetry)),
      store_(engine_, std::move(initial.store), services.telemetry),
      timers_(engine_),
      sender_(engine_, services.telemetry, initial.signing_key, authority_),
      commands_(engine_, authority_),
      self_(
          engine_, store_, [this] { return LoopsTurning(); }, restarted_),
      spool_(engine_, services.telemetry, std::exchange(spool_read_, {})),
      backend_{engine_,
               store_,
               services.telemetry,
               services.store_address,
               initial.signing_key,
               services.reload,
               [this] { return LoopsTurning(); }} {
  if (!initial.why_no_store.empty()) store_.FailForGood(std::move(initial.why_no_store));
}

// An exception in a loop ends the process, which a supervisor then restarts.
template <class Loop>
std::future<void> CoreRuntime::Launch(Loop& loop) {
  std::promise<void> ended;
  std::future<void> future = ended.get_future();
  std::thread([held = shared_from_this(), &loop, ended = std::move(ended)]() mutable {
    loop.Run();
    ended.set_value();
  }).detach();
  return future;
}

void CoreRuntime::Open() {
  self_.Start();
  if (has_store_) Launch(store_);
  Launch(timers_);
  self_ended_ = Launch(self_);
  Launch(spool_);
  Launch(feeds_);
  awaited_at_stop_.push_back(Launch(sender_));
  for (int i = 0; i < CommandRunner::kAtATime; ++i) awaited_at_stop_.push_back(Launch(commands_));
  open_ = true;
  if (restarted_) LogWarning("the last run did not exit cleanly");
}

Response CoreRuntime::Answer(Request& request) {
  Response response =
      Dispatch(std::array{OwnApi(), healthchecks::ManagementApi()}, request, backend_);
  if (response.stream) {
    // What the stream holds goes before the runtime does.
    response.stream = [held = std::pair(shared_from_this(), std::move(response.stream))](
                          const Sink& sink) { held.second(sink); };
  }
  return response;
}

void CoreRuntime::NoteRefusal(Request& request, const absl::Status& error) {
  NoteUnrouted(request, backend_, error);
}

void CoreRuntime::NoteReload(const std::string& who, const absl::StatusOr<std::string>& outcome) {
  engine_.With([&](Core& core, Time now) {
    const AuditLog::Acting acting(core.audit(), who);
    core.audit().OfTenant(AuditAction::kReload, "",
                          outcome.value_or("refused: " + Cause(outcome.status())), now);
  });
}

// While idle or slow clients hold every thread, no heartbeat can get in: that is a gap too.
void CoreRuntime::NoteDeafness(bool deaf) {
  self_.NoteDeafness(deaf);
  if (!deaf && !deaf_since_) return;
  engine_.With([&](Core& core, Time now) {
    if (!deaf_since_) LogError("every connection is held, so other clients are left waiting");
    core.NotListening(ExtendGap(deaf_since_, deaf, now), now);
  });
}

void CoreRuntime::NoteDeafFollower(const std::string& url) {
  const bool gap = !self_.NoteDeafFollower(!url.empty()) && !url.empty();
  if (!gap && !follower_deaf_since_) return;
  if (!follower_deaf_since_) LogError("the follower at {} cannot pass reports on", url);
  engine_.With([&](Core& core, Time now) {
    core.NotRelaying(ExtendGap(follower_deaf_since_, gap, now), now);
  });
}

void CoreRuntime::StopJudging() {
  timers_.Stop();
  self_.Stop();
  spool_.Stop();
  feeds_.Stop();
}

void CoreRuntime::StopActing() {
  sender_.Stop();
  commands_.Stop();
  const SteadyTime deadline = SteadyClock::now() + kWaitForDeeds;
  for (const std::future<void>& ended : awaited_at_stop_) ended.wait_until(deadline);
}

bool CoreRuntime::Close() { return !has_store_ || store_.Close(kWaitForStore); }

void CoreRuntime::Relinquish() {
  relinquished_ = true;
  StopJudging();
  store_.Abandon();
  commands_.Stop();
}

void CoreRuntime::Abandon() {
  if (!open_) return;
  self_ended_.wait();
  if (self_.Retract()) {
    sender_.KeepToOwnNews();
    const SteadyTime deadline = SteadyClock::now() + kWaitForLastWord;
    while (SteadyClock::now() < deadline && engine_.With(HoldsOwnNews))
      std::this_thread::sleep_for(100ms);
  }
  sender_.Stop();
}

}  // namespace heartwatch
