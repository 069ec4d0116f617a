// A configuration file. Whatever loads must be able to run an incident, whose messages and commands
// are taken from the core and go nowhere.

#include <sys/mman.h>

#include <filesystem>

#include "evaluator/base/crypto.h"
#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "evaluator/notify/message.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

// The only files that a configuration can reach: one secret, in memory, and one time zone.
class Sandbox {
 public:
  Sandbox() {
    std::filesystem::create_directory(path_);
    std::filesystem::copy_file("/usr/share/zoneinfo/Europe/Oslo", path_ / "Oslo");
    setenv("TZDIR", path_.c_str(), 1);
  }
  ~Sandbox() { std::filesystem::remove_all(path_); }

  [[nodiscard]] int Open(std::string_view name) const {
    errno = ENOENT;
    if (name != "secret") return -1;
    const int file = memfd_create("secret", 0);
    REQUIRE(WriteAll(file, "http://127.0.0.1/" + marker_ + "\n") && lseek(file, 0, SEEK_SET) == 0);
    return file;
  }

  // libFuzzer learns the strings that are compared, so each input gets a secret it cannot know.
  void RenewSecret() { marker_ = RandomHex(16); }

  [[nodiscard]] bool Leaks(std::string_view text) const {
    return text.find(marker_) != std::string_view::npos;
  }

 private:
  std::string marker_;
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("heartwatch-" + RandomHex(8));
};

Sandbox sandbox;
thread_local bool loading = false;

void CheckSettings(const ConfigPtr& config, const std::string& id) {
  Resolver resolver(config);
  const std::shared_ptr<const Settings> settings = resolver.SettingsFor(id, false);
  REQUIRE(settings->schedule || settings->interval > 0s);
  REQUIRE(settings->Grace() >= 0s && settings->max_runtime.value_or(1s) > 0s);
  REQUIRE(!settings->escalation->empty());
  for (const Step& step : *settings->escalation) {
    for (const std::string& name : step.notify) REQUIRE(config->FindReceiver(name) != nullptr);
  }
  for (const Resolver::Explanation& row : resolver.Explain(id)) {
    REQUIRE(!sandbox.Leaks(row.value));
  }
}

void CheckIncident(const ConfigPtr& config, const std::string& id) {
  Time now{1799107200s};
  Core core(config, {}, now);
  Heartbeat beat;
  beat.agent_id = id;
  beat.status = Health::kFailed;
  if (!core.Report(beat, now).ok()) return;  // The declared agents fill max_agents.
  REQUIRE(core.incidents().OfAgent(id) != nullptr);
  for (int turn = 0; turn < 10; ++turn) {
    core.Stored(core.TakeChanges(now));
    while (const std::optional<Command> command = core.TakeCommand(now)) {
      core.FinishCommand(*command, {}, now);
    }
    for (const Delivery& delivery : core.TakeDeliveries(now)) {
      const std::string text = MessageText(delivery, {});
      REQUIRE(IsCleanText(text, MessageStyle().max_bytes));
      REQUIRE(!sandbox.Leaks(text));
      core.FinishDelivery(delivery, {}, now);
    }
    if (core.NextTimer() == kNever) return;
    now = std::max(now, core.NextTimer());
    core.FireTimers(now);
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  sandbox.RenewSecret();
  static const bool kConfined = ParseConfig("self: {ping_url_file: secret}").ok();
  REQUIRE(kConfined);

  loading = true;
  const absl::StatusOr<ConfigPtr> config = ParseConfig(input, {"hw.yml", {{"A", "5"}}, "", ""});
  loading = false;
  if (!config.ok()) {
    CheckError(config.status());
    REQUIRE(Cause(config.status()).starts_with("hw.yml"));
    REQUIRE(!sandbox.Leaks(Cause(config.status())));
    return;
  }
  const Config& loaded = **config;
  REQUIRE(loaded.listen.starts_with("127.") || loaded.has_tokens || loaded.allow_anonymous);
  const std::string id = loaded.declared.empty() ? "a" : loaded.declared.begin()->first;
  CheckSettings(*config, id);
  CheckIncident(*config, id);
}

}  // namespace heartwatch

// The linker sends the product's calls of `open` here.
extern "C" int __wrap_open(const char* path, int /*flags*/, ...) {
  return heartwatch::sandbox.Open(path);
}

// And those of `stat`, with which each `include` starts. libFuzzer needs it too, between inputs.
extern "C" int __real_stat(const char* path, struct stat* about);
extern "C" int __wrap_stat(const char* path, struct stat* about) {
  if (!heartwatch::loading) return __real_stat(path, about);
  errno = ENOENT;
  return -1;
}
