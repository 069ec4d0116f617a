#include "exporter/runtime/feed_reader.h"

#include <thread>

#include "evaluator/base/status.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kSoonestRetry = 30s;
constexpr Duration kLookForFetched = 20ms;

// Unlike that of std::async, this future can be dropped while a fetch hangs.
std::future<absl::Status> FetchAside(std::shared_ptr<Feed> feed) {
  std::packaged_task<absl::Status()> fetch([feed = std::move(feed)] { return feed->Fetch(); });
  std::future<absl::Status> fetched = fetch.get_future();
  std::thread(std::move(fetch)).detach();
  return fetched;
}

}  // namespace

void FeedReader::Run() {
  ConfigPtr config;
  while (!stopping_) {
    if (const ConfigPtr before = std::exchange(config, engine_.config()); before != config)
      Configure(*config);
    SteadyTime next = SteadyClock::now() + 1h;
    for (auto& [name, round] : rounds_) {
      if (!round.fetched.valid() && SteadyClock::now() >= round.due)
        round.fetched = FetchAside(round.feed);
      if (round.fetched.valid() && round.fetched.wait_for(0s) == std::future_status::ready)
        Finish(name, round);
      next =
          std::min(next, round.fetched.valid() ? SteadyClock::now() + kLookForFetched : round.due);
    }
    bell_.Sleep(next - SteadyClock::now());
  }
}

// A fetch that is under way is left to end, or else frequent reloads would never let one.
void FeedReader::Configure(const Config& config) {
  std::map<std::string, Round> before = std::exchange(rounds_, {});
  for (const auto& [name, source] : config.calendars) {
    if (!source.IsFeed()) continue;
    Round& round = rounds_[name] = std::move(before[name]);
    if (!round.feed || round.feed->source() != source) round = {std::make_shared<Feed>(source)};
    round.due = {};
  }
}

// Feeds are expanded one at a time, which bounds the memory that it takes.
void FeedReader::Finish(const std::string& name, Round& round) {
  const absl::Status fetched = round.fetched.get();
  const absl::StatusOr<CalendarPtr> read =
      fetched.ok() ? round.feed->Around(engine_.Wall()) : fetched;
  const Duration refresh = round.feed->source().refresh;
  round.due = SteadyClock::now() + (read.ok() ? refresh : std::min(refresh, kSoonestRetry));
  const bool news = engine_.With(
      [&](Core& core, Time now) { return !stopping_ && core.TakeFeed(name, read, now); });
  if (news && !read.ok())
    LogWarning("the calendar {} cannot be read: {}", name, Cause(read.status()));
  if (news && read.ok())
    LogInfo("the calendar {} has {}", name, Counted(std::ssize((*read)->occurrences), "event"));
}

}  // namespace heartwatch
