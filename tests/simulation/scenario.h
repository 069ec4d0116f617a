#pragma once

#include <absl/time/civil_time.h>

#include <array>
#include <string_view>
#include <vector>

#include "evaluator/load/load.h"

// The simulated installation. The actors and the judge read these tables, and the core reads the
// YAML that is written from them.
#include "tests/simulation/spans.h"

namespace heartwatch::simulation {

inline constexpr Duration kBeatEvery = 1min;
inline constexpr Duration kCrashloopWindow = 20min;
inline constexpr int kCrashloopStarts = 3;
inline constexpr int kMaxFailures = 3;
inline constexpr Duration kMaxDegraded = 8min;
inline constexpr Duration kMaxSuccessAge = 12min;
inline constexpr Duration kStartupGrace = 30min;
inline constexpr Duration kAckTimeout = 25min;
inline constexpr Duration kRepeatEvery = 20min;

// Some agents have a maintenance window in each hour.
inline constexpr Duration kMaintenanceOpens = 20min;
inline constexpr Duration kMaintenanceLasts = 10min;

enum ReceiverId : uint8_t {
  kChat,
  kPhone,
  kDuty,
  kAlerts,
  kHook,
  kTickets,
  kAcme,
  kFirst,
  kSecond,
  kThird,
  kReceivers
};
inline constexpr std::array<std::string_view, kReceivers> kReceiverNames{
    "chat", "phone", "duty", "alerts", "hook", "tickets", "acme", "first", "second", "third"};

// Those that wake an operator: neither tickets nor a tenant's.
inline constexpr std::array kPagers{kChat, kPhone, kDuty, kAlerts, kHook, kFirst, kSecond, kThird};
inline constexpr std::array kMachines{kDuty, kAlerts, kHook};

// The rotation's members take turns from midnight on, and each day has the same shifts.
inline constexpr std::array kMembers{kFirst, kSecond, kThird};
inline constexpr Duration kShift = 40min;

// A feed has this part of each day as time off.
inline constexpr Span kClosed{90min, 150min};

enum class Seat : uint8_t { kNone, kOnCall, kNext };

struct Rung {
  Duration after;
  std::vector<ReceiverId> notify;
  Urgency urgency = Urgency::kNormal;
  bool repeats = false;
  Seat seat = Seat::kNone;  // In the rotation, beside `notify`.
};
using Ladder = std::vector<Rung>;

enum class Role : uint8_t { kProxy, kGateway, kService, kWorker, kPods, kJob, kFlakyJob };

// What tells an agent's processes apart.
enum class Identity : uint8_t { kNone, kBootId, kStableName, kPodName };

// How a job reports: as under `heartwatch run`, with a ping at its end, with `beat --exit-code`, or
// with a push of metrics, which is refused if the run has failed.
enum class Style : uint8_t { kWrapped, kPing, kExitCode, kPush };

inline constexpr Duration kMonthly = 31 * 24h;

// When a job that nobody declares really runs.
struct Habit {
  std::string_view zone = "UTC";
  bool (*runs_at)(absl::CivilMinute) = nullptr;  // Or else each run follows the one before.
  Duration cycle = 24h;                          // In which it repeats itself.
  bool by_chance = false;                        // People start it.

  // Its crontab is changed, and heartwatch is not told.
  Duration changes_at = kForever;
  bool (*then_runs_at)(absl::CivilMinute) = nullptr;
};

struct Profile {
  std::string_view id;  // For pods, the start of their ids.
  Role role = Role::kService;
  const Ladder* ladder = nullptr;
  std::string_view parent{};
  Identity identity = Identity::kNone;
  size_t replicas = 1;
  size_t min_instances = 0;
  Duration interval = kBeatEvery;  // A cron job runs at each multiple of it, plus `offset`.
  Duration grace = 4min;
  Duration retry_window{};
  Duration beats_every = kBeatEvery;
  bool maintained = false;

  // Of a job.
  Duration offset{};
  bool by_cron = true;  // Or else each run follows the one before.
  Style style = Style::kWrapped;
  Span takes{10s, 3min};
  bool rests_when_closed = false;

  // Of a job that is not declared. Its `grace` is then how soon the manual promises a page.
  std::optional<Habit> habit{};

  [[nodiscard]] Duration MaxRuntime() const {
    return std::max(grace, habit ? 2 * (takes.ended + 4min) : takes.ended + 4min);
  }

  // The first slot after `moment`, for a machine whose calendar is so many days `ahead`.
  [[nodiscard]] Duration SlotAfter(Duration moment, Duration ahead = {}) const;
  [[nodiscard]] Duration Threshold() const { return interval + grace; }
  [[nodiscard]] bool AlwaysOn() const { return role == Role::kGateway || role == Role::kService; }
  [[nodiscard]] bool IsJob() const { return role == Role::kJob || role == Role::kFlakyJob; }
  [[nodiscard]] bool OfTenant() const { return id.starts_with("acme-"); }

  // Whether its reports pass through `other`. All pass through the proxy.
  [[nodiscard]] bool Behind(const Profile& other) const;
};

// The proxy is no agent. Pages about it come under heartwatch's own id.
const std::vector<Profile>& Profiles();

// Jobs with no schedule in the configuration. Only a quarter is long enough for them.
const std::vector<Profile>& UndeclaredJobs();

// Whether the clocks have just changed somewhere. A run that does not come may then be on time.
bool FollowsClockChange(Duration moment);
Duration NextHabitualRun(const Habit& habit, Duration moment);

const Profile& ProfileOf(std::string_view agent);

// What a reload switches between. The last two are mistakes, which are mended at once.
enum class Edition : uint8_t { kUsual, kWithHints, kWithoutHook, kJobsRenamed, kLongerLimits };
inline constexpr std::array kEditions{Edition::kUsual, Edition::kWithHints, Edition::kWithoutHook};

// The feed `closed`, from before any run begins until after it ends.
CalendarPtr ClosedTimes();

ConfigPtr Configuration(Edition edition);

}  // namespace heartwatch::simulation
