#include <fmt/core.h>

#include <fstream>

#include "evaluator/base/files.h"
#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/core/core.h"
#include "evaluator/load/feeds.h"
#include "evaluator/load/load.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/ticket.h"
#include "exporter/cli/subcommands.h"
#include "exporter/ingest/timeline.h"

namespace heartwatch {
namespace {

constexpr size_t kTextBytes = 2000;

void PrintMessage(const Delivery& delivery, Time now) {
  Json agents = Json::array();
  std::string_view notice = Name(delivery.first().notice);
  for (const PackedNotification& member : delivery.members) {
    if (agents.empty() || agents.back() != member->event.agent)
      agents.push_back(member->event.agent);
    if (member->notice != delivery.first().notice) notice = "digest";
  }
  const bool cancel = delivery.first().notice == Notice::kCancel;
  Json line{{"type", cancel ? "EMERGENCY_CANCELLED" : "NOTIFICATION"},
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
void Print(const Delivery& delivery, Time now) {
  if (delivery.receiver->audience() != Audience::kMachine) {
    PrintMessage(delivery, now);
    return;
  }
  for (const PackedNotification& member : delivery.members) {
    if (member->notice == Notice::kRefresh) continue;
    PrintMessage({delivery.lane, delivery.receiver, {member}, member->urgency}, now);
  }
}

// Drives the core in a world where every write, delivery and command succeeds at once.
class Replay {
 public:
  Replay(ConfigPtr config, Feeds feeds, Time start)
      : feeds_(std::move(feeds)),
        core_(std::move(config), {}, start,
              {[](const Event& event) { fmt::print("{}\n", EventJson(event)); }, {}, {}}),
        now_(start) {}

  // An error is the timeline's own. What a server would have refused is only remarked on.
  absl::Status Play(const TimelineLine& line,
                    const std::function<void(const absl::Status&)>& remark) {
    if (line.at < now_) return absl::InvalidArgumentError("at: earlier than the line before");
    if (!line.action && line.beat.agent_id == kSelfId) return SelfIdRefusal();
    if (absl::Status read = ReadFeeds(); !read.ok()) return read;
    RunUntil(line.at);
    if (line.action == Action::kBoot) {
      core_.NotListening(std::exchange(stopped_at_, std::nullopt).value_or(now_), now_);
    } else if (!stopped_at_) {
      if (const absl::Status status = Apply(line); !status.ok()) remark(status);
    }
    RunUntil(line.at);
    return absl::OkStatus();
  }

 private:
  // Each gives the next two years, so a long timeline asks again.
  absl::Status ReadFeeds() {
    for (auto& [name, feed] : feeds_) {
      const absl::StatusOr<CalendarPtr> read = feed.Around(now_);
      if (!read.ok()) return Explained("the calendar " + name, read.status());
      core_.TakeFeed(name, read, now_);
    }
    return absl::OkStatus();
  }

  absl::Status Apply(const TimelineLine& line) {
    if (!line.action) return core_.Report(line.beat, now_).status();
    if (line.action == Action::kAck) return core_.Acknowledge(line.beat.agent_id, "", "", now_);
    if (line.action == Action::kUnack) return core_.Unacknowledge(line.beat.agent_id, "", "", now_);
    if (line.action == Action::kArchive) return core_.Archive(line.beat.agent_id, now_);
    if (line.action == Action::kSilence) {
      Silence silence;
      silence.match = line.match;
      return line.silence.Add(silence, core_, now_).status();
    }
    if (line.action == Action::kCover)
      return line.cover.Add(line.rotation, "", core_, now_).status();
    if (line.action == Action::kShutdown) stopped_at_ = now_;
    return absl::OkStatus();
  }

  void RunUntil(Time end) {
    while (!stopped_at_) {
      while (const std::optional<Command> command = core_.TakeCommand(now_)) {
        core_.FinishCommand(*command, {true, "simulated", ""}, now_);
      }
      if (core_.HasUrgentChanges()) core_.Stored(core_.TakeChanges(now_, false));
      const Time next = std::min(core_.NextTimer(), core_.NextDelivery());
      if (next > end) break;
      now_ = std::max(now_, next);
      if (core_.NextTimer() <= now_) {
        core_.FireTimers(now_);
        continue;
      }
      for (const Delivery& delivery : core_.TakeDeliveries(now_)) {
        Print(delivery, now_);
        // Each new ticket gets a handle of its own, as it would from a real tracker.
        core_.FinishDelivery(
            delivery, {Result::kDelivered, "", 0s, std::to_string(delivery.first().id)}, now_);
      }
    }
    now_ = end;
  }

  Feeds feeds_;
  Core core_;
  Time now_;
  std::optional<Time> stopped_at_;
};

}  // namespace

absl::Status Simulate(const std::string& config_file, const std::string& timeline) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig({config_file, ProcessEnvironment(), "", ""});
  if (!config.ok()) return config.status();
  std::ifstream input(timeline == "-" ? "/dev/stdin" : timeline);
  if (!input) return SystemError(timeline);

  absl::StatusOr<Feeds> feeds = FetchFeeds((*config)->calendars);
  if (!feeds.ok()) return feeds.status();

  std::optional<Replay> replay;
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
    if (!replay) replay.emplace(*config, *feeds, line->at);
    if (const absl::Status played = replay->Play(*line, remark); !played.ok())
      return placed(played);
  }
  return input.bad() ? SystemError(timeline) : absl::OkStatus();
}

}  // namespace heartwatch
