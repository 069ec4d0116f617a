#include "exporter/service/service.h"

#include <thread>

#include "evaluator/base/status.h"
#include "evaluator/config/reload.h"
#include "exporter/api/routes.h"
#include "exporter/healthchecks/routes.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kWaitForRequests = 3s;
constexpr Duration kWaitForStore = 3s;

// An exception in a loop ends the process, which a supervisor then restarts.
template <class Loop>
std::future<void> Launch(Loop& loop) {
  std::promise<void> ended;
  std::future<void> future = ended.get_future();
  std::thread([&loop, ended = std::move(ended)]() mutable {
    loop.Run();
    ended.set_value();
  }).detach();
  return future;
}

void LogEvent(const Event& event) {
  const bool down = event.type == EventType::kDown || event.type == EventType::kWorsened;
  const std::string detail =
      down ? std::string(Name(event.reason)) : std::string(Trim(event.result + " " + event.detail));
  Log(down ? LogLevel::kWarning : LogLevel::kInfo,
      fmt::format("{} {} {}", Name(event.type), event.agent, detail));
}

void LogReceivers(const Config& config) {
  const std::vector<std::string> names = KeysOf(config.receivers);
  if (names.empty()) {
    LogWarning("no receiver is configured: events are recorded, but nobody is paged");
  } else {
    LogInfo("receivers: {}", Join(names, ", "));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Open(const ConfigSource& source) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig(source);
  if (!config.ok()) return config.status();
  absl::StatusOr<DataDir> directory = DataDir::Claim((*config)->data_dir);
  if (!directory.ok()) return directory.status();
  const std::string path = StorePath((*config)->data_dir);
  absl::StatusOr<std::unique_ptr<Store>> store = Store::Open(path);
  absl::StatusOr<Changes> stored = store.ok() ? (*store)->Load() : store.status();
  if (!stored.ok()) return Explained(path, stored.status());
  return std::unique_ptr<Service>(
      new Service(source, *config, *std::move(directory), *std::move(store), *std::move(stored)));
}

Service::Service(ConfigSource source, const ConfigPtr& config, DataDir directory,
                 std::unique_ptr<Store> store, Changes stored)
    : source_(std::move(source)),
      directory_(std::move(directory)),
      restarted_(stored.bookmark.running),
      spool_read_(std::move(stored.spool)),
      engine_(config, std::move(stored), Listeners()),
      store_(engine_, std::move(store), telemetry_),
      timers_(engine_),
      sender_(engine_, telemetry_, directory_.signing_key),
      commands_(engine_),
      self_(
          engine_, store_, [this] { return LoopsTurning(); }, restarted_),
      spool_(engine_, telemetry_, std::exchange(spool_read_, {})),
      backend_{engine_, store_, telemetry_, StorePath(config->data_dir), directory_.signing_key,
               // An HTTP thread's stack is too small for the YAML parser.
               [this] { return std::async(std::launch::async, &Service::Reload, this).get(); },
               [this] { return LoopsTurning(); }},
      server_([this](Request& request) {
        return (healthchecks::Serves(request) ? healthchecks::Route : Route)(request, backend_);
      }) {}

Core::Listeners Service::Listeners() {
  return {
      [this](const Event& event) {
        telemetry_.CountEvent(event.type);
        LogEvent(event);
      },
      [](const Agent& agent, std::string_view remark) { LogWarning("{} {}", agent.id, remark); },
      [this](Duration lag) { telemetry_.ObserveDetection(lag); }};
}

absl::Status Service::Start() {
  const ConfigPtr config = engine_.config();
  const absl::StatusOr<std::string> address =
      server_.Listen(config->listen, ConnectionsThatFit(config->max_connections, 1));
  if (!address.ok()) return address.status();
  self_.Start();
  Launch(store_);
  Launch(timers_);
  Launch(self_);
  Launch(spool_);
  awaited_at_stop_.push_back(Launch(sender_));
  for (int i = 0; i < CommandRunner::kAtATime; ++i) awaited_at_stop_.push_back(Launch(commands_));

  if (restarted_) LogWarning("the last run did not exit cleanly");
  LogReceivers(*config);
  LogInfo("heartwatch {} has its data in {} and is listening on http://{}", HEARTWATCH_VERSION,
          config->data_dir, *address);
  return absl::OkStatus();
}

// While idle or slow clients hold every thread, no heartbeat can get in: that is a gap too.
void Service::Tick() {
  const bool deaf = server_.Tick();
  if (!deaf && !deaf_since_) return;
  engine_.With([&](Core& core, Time now) {
    if (!deaf_since_) LogError("every connection is held, so other clients are left waiting");
    core.NotListening(std::min(deaf_since_.value_or(now - Core::kTick), now), now);
    deaf_since_ = deaf ? std::optional(now) : std::nullopt;
  });
}

absl::Status Service::Reload() {
  const MutexLock lock(reload_mutex_);
  absl::Status status = Apply(LoadConfig(source_));
  telemetry_.SetReloadSucceeded(status.ok());
  if (!status.ok()) LogError("reload failed, so the old configuration stays: {}", Cause(status));
  return status;
}

absl::Status Service::Apply(const absl::StatusOr<ConfigPtr>& config) {
  if (!config.ok()) return config.status();
  const ConfigPtr running = engine_.config();
  if (const std::optional<std::string> why = WhyNotReload(*running, **config)) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", source_.file, *why));
  }
  engine_.Reconfigure(*config);
  LogInfo("reloaded the configuration: {}", DescribeReload(*running, **config));
  LogReceivers(**config);
  return absl::OkStatus();
}

bool Service::Stop() {
  // The timers stop first: from here on, silence is heartwatch's own.
  timers_.Stop();
  self_.Stop();
  spool_.Stop();
  server_.Refuse();
  sender_.Stop();
  commands_.Stop();
  const SteadyTime deadline = SteadyClock::now() + kWaitForRequests;
  for (const std::future<void>& ended : awaited_at_stop_) ended.wait_until(deadline);
  server_.AwaitAnswers(1s);
  return store_.Close(kWaitForStore);
}

}  // namespace heartwatch
