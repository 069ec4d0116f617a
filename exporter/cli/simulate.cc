#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "evaluator/base/files.h"
#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/config/reload.h"
#include "evaluator/inquiry/dry_run.h"
#include "evaluator/load/feeds.h"
#include "evaluator/load/load.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/ticket.h"
#include "exporter/cli/subcommands.h"
#include "exporter/ingest/timeline.h"

namespace heartwatch {
namespace {

constexpr size_t kTextBytes = 2000;

void PrintMessage(const Delivery& delivery, Result result, Time now) {
  Json agents = Json::array();
  std::string_view notice = Name(delivery.first().notice);
  for (const PackedNotification& member : delivery.members) {
    if (agents.empty() || agents.back() != member->event.agent)
      agents.push_back(member->event.agent);
    if (member->notice != delivery.first().notice) notice = "digest";
  }
  const bool cancel = delivery.first().notice == Notice::kCancel;
  const char* type = cancel ? "EMERGENCY_CANCELLED" : "NOTIFICATION";
  Json line{{"type", result == Result::kRefused ? "NOTIFICATION_REFUSED" : type},
            {"at", FormatTime(now)},
            {"receiver", delivery.lane},
            {"notification", notice},
            {"urgency", Name(delivery.urgency)},
            {"agents", std::move(agents)}};
  if (!delivery.first().cause.empty()) line["cause"] = delivery.first().cause;
  if (!cancel) {
    line["text"] = delivery.receiver->pages()
                       ? MessageText(delivery, {Dialect::kMarkdown, kTextBytes, "", ""})
                       : TicketBody(delivery, {});
  }
  fmt::print("{}\n", Dump(line));
}

// A machine is told of each notification, even where they travel together.
void Print(const Delivery& delivery, Result result, Time now) {
  if (delivery.receiver->audience() != Audience::kMachine) {
    PrintMessage(delivery, result, now);
    return;
  }
  for (const PackedNotification& member : delivery.members) {
    if (member->notice == Notice::kRefresh) continue;
    PrintMessage({delivery.lane, delivery.receiver, {member}, member->urgency}, result, now);
  }
}

struct LoadedConfig {
  ConfigPtr config;
  Feeds feeds;
};

absl::StatusOr<LoadedConfig> LoadWithFeeds(const std::string& file) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig({file, ProcessEnvironment(), "", ""});
  absl::StatusOr<Feeds> feeds = config.ok() ? FetchFeeds((*config)->calendars) : config.status();
  if (!feeds.ok()) return feeds.status();
  return LoadedConfig{*config, *std::move(feeds)};
}

// Takes a dry run through the lines of a timeline, and prints what comes of them.
class TimelinePlayer {
 public:
  // A reload's file is found from `directory`.
  TimelinePlayer(LoadedConfig loaded, std::filesystem::path directory, Time start)
      : directory_(std::move(directory)),
        feeds_(std::move(loaded.feeds)),
        run_(
            std::move(loaded.config), {}, start,
            [](const Event& event) { fmt::print("{}\n", EventJson(event)); },
            [this](const Delivery& delivery, Time now) { return Deliver(delivery, now); }),
        last_at_(start) {}

  // An error is the timeline's own. What a server would have refused is only remarked on.
  absl::Status Play(const TimelineLine& line,
                    const std::function<void(const absl::Status&)>& remark) {
    if (line.at < std::exchange(last_at_, line.at))
      return absl::InvalidArgumentError("at: earlier than the line before");
    if (!line.action && line.beat.agent_id == kSelfId) return SelfIdRefusal();
    if (absl::Status read = ReadFeeds(); !read.ok()) return read;
    if (!stopped_) run_.RunUntil(line.at);
    if (line.action == Action::kBoot) {
      stopped_ = false;
      run_.BeAway(line.at);
    } else if (line.action >= Action::kReload && line.action <= Action::kAccept) {
      if (absl::Status set = SetUp(line); !set.ok()) return set;
    } else if (!stopped_) {
      if (const absl::Status status = Apply(line); !status.ok()) remark(status);
    }
    if (!stopped_) run_.RunUntil(line.at);
    return absl::OkStatus();
  }

 private:
  // Each gives the next two years, so a long timeline asks again.
  absl::Status ReadFeeds() {
    for (auto& [name, feed] : feeds_) {
      const absl::StatusOr<CalendarPtr> read = feed.Around(run_.now());
      if (!read.ok()) return Explained("the calendar " + name, read.status());
      run_.core().TakeFeed(name, read, run_.now());
    }
    return absl::OkStatus();
  }

  // A mistake in these would make a test of paging pass for the wrong reason, so it is an error.
  absl::Status SetUp(const TimelineLine& line) {
    const Config& running = *run_.core().config();
    if (line.action != Action::kReload) {
      if (running.FindReceiver(line.receiver) == nullptr)
        return absl::InvalidArgumentError("receiver: expected one of " +
                                          Join(KeysOf(running.receivers), ", "));
      answers_[line.receiver] = line.action == Action::kRefuse       ? Result::kRefused
                                : line.action == Action::kDisconnect ? Result::kRetry
                                                                     : Result::kDelivered;
      return absl::OkStatus();
    }
    if (line.config.empty()) return absl::InvalidArgumentError("config: required");
    absl::StatusOr<LoadedConfig> next = LoadWithFeeds(directory_ / line.config);
    if (!next.ok()) return next.status();
    if (const std::optional<std::string> why = WhyNotReload(running, *next->config))
      return absl::FailedPreconditionError("a server would refuse this reload: " + *why);
    feeds_ = std::move(next->feeds);
    run_.core().Reconfigure(next->config, run_.now());
    return ReadFeeds();
  }

  absl::Status Apply(const TimelineLine& line) {
    Core& core = run_.core();
    const Time now = run_.now();
    if (!line.action) return core.Report(line.beat, now).status();
    if (line.action == Action::kAck) return core.Acknowledge(line.beat.agent_id, "", "", now);
    if (line.action == Action::kUnack) return core.Unacknowledge(line.beat.agent_id, "", "", now);
    if (line.action == Action::kArchive) return core.Archive(line.beat.agent_id, now);
    if (line.action == Action::kSilence) {
      Silence silence;
      silence.match = line.match;
      return line.silence.Add(silence, core, now).status();
    }
    if (line.action == Action::kCover) return line.cover.Add(line.rotation, "", core, now).status();
    stopped_ = line.action == Action::kShutdown;
    return absl::OkStatus();
  }

  // An attempt that reaches nobody is made again and again, and is not printed.
  Result Deliver(const Delivery& delivery, Time now) {
    const Result result = answers_[delivery.lane];
    if (result != Result::kRetry) Print(delivery, result, now);
    return result;
  }

  std::filesystem::path directory_;
  Feeds feeds_;
  std::map<std::string, Result> answers_;  // By receiver.
  DryRun run_;
  Time last_at_;
  bool stopped_ = false;
};

}  // namespace

absl::Status Simulate(const std::string& config_file, const std::string& timeline) {
  const absl::StatusOr<LoadedConfig> loaded = LoadWithFeeds(config_file);
  if (!loaded.ok()) return loaded.status();
  std::ifstream input(timeline == "-" ? "/dev/stdin" : timeline);
  if (!input) return SystemError(timeline);

  std::optional<TimelinePlayer> player;
  size_t number = 0;
  const auto placed = [&](const absl::Status& status) {
    return Explained(fmt::format("{}:{}", timeline, number), status);
  };
  const std::function<void(const absl::Status&)> remark = [&](const absl::Status& status) {
    fmt::print(stderr, "heartwatch: {} (ignored)\n", Cause(placed(status)));
  };
  for (std::string text; std::getline(input, text);) {
    ++number;
    if (Trim(WithoutByteOrderMark(text)).empty()) continue;
    const absl::StatusOr<TimelineLine> line = ReadTimelineLine(text);
    if (!line.ok()) return placed(line.status());
    if (!player) player.emplace(*loaded, std::filesystem::path(timeline).parent_path(), line->at);
    if (const absl::Status played = player->Play(*line, remark); !played.ok())
      return placed(played);
  }
  return input.bad() ? SystemError(timeline) : absl::OkStatus();
}

}  // namespace heartwatch
