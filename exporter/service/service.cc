#include "exporter/service/service.h"

#include <filesystem>

#include "evaluator/base/status.h"
#include "evaluator/config/reload.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

void LogReceivers(const Config& config) {
  const std::vector<std::string> names = KeysOf(config.receivers);
  if (names.empty()) {
    LogWarning("no receiver is configured: events are recorded, but nobody is paged");
  } else {
    LogInfo("receivers: {}", Join(names, ", "));
  }
}

// The store holds ping keys, and the data directory may have been made for all to read.
void KeepFromOthers(const std::string& store) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const char* suffix : {"", "-wal", "-shm"}) {
    fs::permissions(store + suffix, fs::perms::others_all, fs::perm_options::remove, ignored);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Open(const ConfigSource& source) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig(source);
  if (!config.ok()) return config.status();
  std::unique_ptr<Service> service(new Service(source));
  const absl::Status opened =
      (*config)->database_url.empty() ? service->OpenAlone(*config) : service->OpenShared(*config);
  if (!opened.ok()) return opened;
  return service;
}

Service::Service(ConfigSource source)
    : source_(std::move(source)),
      server_(
          [this](Request& request) {
            return router_ ? router_->Answer(request) : only_runtime_->Answer(request);
          },
          [this](Request& request, const absl::Status& error) {
            if (const std::shared_ptr<CoreRuntime> current = runtime())
              current->NoteRefusal(request, error);
          }) {}

CoreRuntime::SharedServices Service::ServicesFor(std::string store_address) {
  // An HTTP thread's stack is too small for the YAML parser.
  return {telemetry_, std::move(store_address), [this](const std::string& who) {
            return std::async(std::launch::async, &Service::Reload, this, who).get();
          }};
}

absl::Status Service::OpenAlone(const ConfigPtr& config) {
  absl::StatusOr<DataDir> directory = DataDir::Claim(config->data_dir);
  if (!directory.ok()) return directory.status();
  directory_ = *std::move(directory);
  const std::string path = StorePath(config->data_dir);
  absl::StatusOr<std::unique_ptr<Store>> store = Store::Open(path);
  absl::StatusOr<Changes> stored = store.ok() ? (*store)->Load() : store.status();
  if (!stored.ok()) return Explained(path, stored.status());
  KeepFromOthers(path);
  only_runtime_ = std::make_shared<CoreRuntime>(
      ServicesFor(path), config,
      CoreRuntime::InitialState{*std::move(stored), *std::move(store), "", directory_.signing_key});
  return absl::OkStatus();
}

// A database that is away is no reason not to start: somebody must be told of it.
absl::Status Service::OpenShared(const ConfigPtr& config) {
  roles_ = std::make_unique<RoleManager>(ServicesFor(config->database_url), config);
  router_ = std::make_unique<LeaderRouter>(*roles_);
  const absl::StatusOr<bool> has_store = roles_->membership().DatabaseHasStore();
  if (absl::IsFailedPrecondition(has_store.status()))
    return Explained("the database", has_store.status());
  const std::string path = StorePath(config->data_dir);
  if (std::error_code ignored;
      !has_store.value_or(true) && std::filesystem::exists(path, ignored)) {
    return absl::FailedPreconditionError(fmt::format(
        "the database is empty, and {} would be left behind: run 'heartwatch copy-store --to "
        "postgresql', or move it away",
        path));
  }
  return absl::OkStatus();
}

absl::Status Service::Start() {
  const MutexLock lock(reload_mutex_);
  const ConfigPtr config = Running();
  // Passing a request on takes a second socket, and libcurl's own pair.
  const int connections = ConnectionsThatFit(config->max_connections, roles_ ? 4 : 1);
  const absl::StatusOr<std::string> address = server_.Listen(config->listen, connections);
  if (!address.ok()) return address.status();
  roles_ ? roles_->Start(*address) : only_runtime_->Open();
  LogReceivers(*config);
  LogInfo("heartwatch {} has its data in {} and is listening on http://{}", HEARTWATCH_VERSION,
          roles_ ? "PostgreSQL" : config->data_dir, *address);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Service::Reload(const std::string& who) {
  const MutexLock lock(reload_mutex_);
  absl::StatusOr<std::string> changes = Apply(LoadConfig(source_));
  telemetry_.SetReloadError(changes.ok() ? "" : Cause(changes.status()));
  runtime()->NoteReload(who, changes);
  if (!changes.ok())
    LogError("reload failed, so the old configuration stays: {}", Cause(changes.status()));
  return changes;
}

absl::StatusOr<std::string> Service::Apply(const absl::StatusOr<ConfigPtr>& config) {
  if (!config.ok()) return config.status();
  const ConfigPtr running = Running();
  if (const std::optional<std::string> why = WhyNotReload(*running, **config)) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", source_.file, *why));
  }
  roles_ ? roles_->Reconfigure(*config) : only_runtime_->Reconfigure(*config);
  std::string changes = DescribeReload(*running, **config);
  LogInfo("reloaded the configuration: {}", changes);
  LogReceivers(**config);
  return changes;
}

bool Service::Stop() {
  const std::shared_ptr<CoreRuntime> last = roles_ ? roles_->Freeze() : only_runtime_;
  last->StopJudging();
  server_.Refuse();
  if (router_) router_->StopWaiting();
  last->StopActing();
  server_.AwaitAnswers(1s);
  const bool stored = last->Close();
  if (roles_) roles_->membership().Leave();
  return stored;
}

}  // namespace heartwatch
