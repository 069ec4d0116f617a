#include <malloc.h>
#include <unistd.h>

#include <filesystem>

#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "evaluator/store/store.h"
#include "tests/simulation/simulation.h"

// A sanitizer replaces the allocator, and keeps its own count.
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace heartwatch::simulation {
namespace {

constexpr int kDaysInAYear = 365;
constexpr int kDaysToLevelOff = 60;
constexpr int kBeatsADay = 96;
constexpr int kPodsAlive = 8;
constexpr Duration kRoundEvery = Duration(24h) / kBeatsADay;

constexpr std::string_view kYearYaml = R"(
event_retention: 14d
receivers:
  chat: {type: discord, url: "http://127.0.0.1/chat"}
  phone: {type: pushover, token: token, user: user}
  hook: {type: webhook, url: "http://127.0.0.1/hook"}
defaults:
  threshold: 20m
  escalation: [{after: 0s, notify: [chat, hook]}, {after: 30m, notify: [phone], urgency: emergency}]
agents:
  - {match: "pod-*", archive_after: 2h}
  - {id: service}
  - {id: job}
)";

size_t HeapInUse() {
  if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// One process for the whole year, since a restart would hide a leak.
class Year {
 public:
  explicit Year(std::string path) : path_(std::move(path)), store_(Store::Open(path_).value()) {}

  void LiveADay() {
    for (int beat = 0; beat < kBeatsADay; ++beat) {
      ++serial_;
      SendHeartbeats();
      Pass(kRoundEvery);
      // A gap each hour, so that their list is full before the first measurement.
      if (serial_ * kRoundEvery % 1h == 0s) core_.NotListening(now_ - 1s, now_);
    }
    Silence silence;
    silence.match = fmt::format("pod-{}*", serial_);
    core_.AddSilence(silence, 1h, now_).value();
    core_.Reconfigure(ParseConfig(kYearYaml).value(), now_);

    const Changes changes = core_.TakeChanges(now_);
    Require(store_->Write(changes).ok() && store_->FoldAll().ok(), "store-works", "a write failed");
    core_.Stored(changes);
    while (store_->Prune(now_ - core_.config()->event_retention).value()) continue;
  }

  size_t StoreSize() {
    Require(store_->Checkpoint().ok(), "store-works", "a checkpoint failed");
    return std::filesystem::file_size(path_);
  }

  int64_t archived = 0;
  int64_t messages = 0;

 private:
  // Every hour a pod dies and one with a new name starts. Ids of boots and runs never repeat.
  void SendHeartbeats() {
    const int64_t hour = serial_ * kRoundEvery / 1h;
    for (int64_t pod = hour; pod < hour + kPodsAlive; ++pod) {
      Heartbeat beat;
      beat.agent_id = fmt::format("pod-{}", pod);
      core_.Report(beat, now_).value();
    }
    Heartbeat service;
    service.agent_id = "service";
    service.boot_id = std::to_string(hour);
    if (hour % 24 == 12) service.status = Health::kFailed;
    core_.Report(service, now_).value();

    Heartbeat job;
    job.agent_id = "job";
    job.run_id = std::to_string(serial_);
    for (const BeatType type : {BeatType::kRunStarted, BeatType::kRunFinished}) {
      job.type = type;
      core_.Report(job, now_).value();
    }
  }

  void Pass(Duration length) {
    const Time end = now_ + length;
    while (now_ < end) {
      now_ = std::clamp(std::min(core_.NextTimer(), core_.NextDelivery()), now_, end);
      core_.FireTimers(now_);
      for (const Delivery& delivery : core_.TakeDeliveries(now_)) {
        core_.FinishDelivery(delivery, {}, now_);
        ++messages;
      }
    }
  }

  Core::Listeners CountArchived() {
    Core::Listeners listeners;
    listeners.on_event = [this](const Event& event) {
      if (event.type == EventType::kArchived) ++archived;
    };
    return listeners;
  }

  std::string path_;
  std::unique_ptr<Store> store_;
  Time now_ = World::kStart;
  int64_t serial_ = 0;
  Core core_{ParseConfig(kYearYaml).value(), {}, now_, CountArchived()};
};

// Longer ids and the packing of pages account for a little. Eight bytes a pod would be more.
void RequireFlat(std::string_view check, size_t early, size_t late, size_t slack) {
  Require(early > 0 && late <= early + slack, check, "it grew from {} to {} bytes", early, late);
}

struct ScratchDirectory {
  ScratchDirectory() { std::filesystem::create_directory(path); }
  ~ScratchDirectory() { std::filesystem::remove_all(path); }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("heartwatch-year-{}", getpid());
};

}  // namespace

void RunYear() {
  const ScratchDirectory scratch;
  Year year(scratch.path / "store.db");
  size_t early_heap = 0;
  size_t early_store = 0;
  for (int day = 1; day <= kDaysInAYear; ++day) {
    year.LiveADay();
    if (day % kDaysToLevelOff != 0 && day != kDaysInAYear) continue;
    const size_t store = year.StoreSize();
    const size_t heap = HeapInUse();
    fmt::print("day {:3}: heap {} bytes, store {} bytes, {} agents archived, {} messages\n", day,
               heap, store, year.archived, year.messages);
    if (day == kDaysToLevelOff) std::tie(early_heap, early_store) = std::pair(heap, store);
    RequireFlat("store-is-flat", early_store, store, 48 << 10);
    RequireFlat("heap-is-flat", early_heap, heap, 48 << 10);
  }
  Require(year.archived > (kDaysInAYear - 1) * 24 && year.messages > year.archived, "churn",
          "only {} agents were archived", year.archived);
}

}  // namespace heartwatch::simulation
