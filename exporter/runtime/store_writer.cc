#include "exporter/runtime/store_writer.h"

#include <malloc.h>

#include <thread>

#include "evaluator/base/status.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

// Routine heartbeats must be on disk within a second.
constexpr Duration kFlushEvery = 900ms;
constexpr Duration kRetryEvery = 500ms;
constexpr Duration kHousekeepingEvery = 1min;
constexpr Duration kLongestWait = 10s;

// After so many have failed in a row, readers get the history as it stands.
constexpr int kFoldsAwaited = 3;

constexpr size_t kRowsPerPart = 4000;
constexpr size_t kMoreRowsPerPart = 40;

// A commit that adds outputs grows the file, which costs several pages besides their own. Jobs that
// finish in a rush share that cost if they wait a moment for one another.
constexpr Duration kBetweenOutputs = 1ms;

bool HasOutputs(const Changes& changes) {
  return std::ranges::any_of(changes.logbook, [](const LogbookRow& row) {
    return row.last_output && !row.last_output->empty();
  });
}

}  // namespace

StoreWriter::StoreWriter(Engine& engine, std::unique_ptr<Store> store, Telemetry& telemetry)
    : engine_(engine), store_(std::move(store)), telemetry_(telemetry) {
  engine.WakeWhen([](const Core& core) { return core.HasUrgentChanges() ? kAtOnce : kNever; },
                  [this] { bell_.Ring(); });
}

void StoreWriter::Run() {
  SteadyTime next_flush;
  for (bool last = false; !last;) {
    last = closing_;
    const bool flush = last || SteadyClock::now() >= next_flush;
    if (flush) next_flush = SteadyClock::now() + kFlushEvery;
    if (flush || engine_.With([](const Core& core, Time) { return core.HasUrgentChanges(); }))
      WriteUntilStored(flush, !last);
    if (abandoned_) return;
    if (!last) Fold();
    if (!last) KeepHouse(flush);
    if (!closing_) bell_.Sleep(next_flush - SteadyClock::now());
  }
  store_->Checkpoint().IgnoreError();  // The log is just as safe.
  const MutexLock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

// A large batch is taken in parts. They grow, so that no stream of changes can outrun them.
Changes StoreWriter::TakeBatch(bool with_times) {
  std::vector<Changes> parts;
  for (bool whole = false; !whole;) {
    if (!parts.empty()) engine_.GiveWay();
    parts.push_back(engine_.With([&](Core& core, Time now) {
      std::optional<Changes> part = core.TakePart(kRowsPerPart + parts.size() * kMoreRowsPerPart);
      whole = !part;
      return part ? *std::move(part) : core.TakeChanges(now, with_times);
    }));
  }
  return JoinParts(std::move(parts));
}

// Meanwhile the core gathers the next batch as a set, so a failing disk costs little memory.
void StoreWriter::WriteUntilStored(bool with_times, bool running) {
  const auto progress = [this] { last_progress_ = AwakeClock::now(); };
  const SteadyTime began = SteadyClock::now();
  std::optional<Changes> taken;
  const auto take = [&]() -> const Changes& {
    if (taken) return *taken;
    last_progress_ = kIdle;  // A wait for the core's lock is no stall of the store.
    taken = TakeBatch(with_times);
    taken->bookmark.running = running;
    progress();
    return *taken;
  };
  std::optional<Changes> everything;
  while (!abandoned_) {
    progress();
    const absl::Status status =
        everything ? store_->Rewrite(take(), *everything, progress) : store_->Write(take, progress);
    const Changes& changes = take();
    last_progress_ = kIdle;
    if (absl::IsDataLoss(status)) {
      LogError("{}, so it is given all that this instance remembers", Cause(status));
      engine_.With([](Core& core, Time) { core.MarkAllChanged(); });
      everything = TakeBatch(true);
      everything->bookmark.running = running;
      continue;
    }
    const Changes& tried = everything ? *everything : changes;
    NoteWrite(tried.batch, status);
    changed_.notify_all();
    if (status.ok()) {
      engine_.With([&](Core& core, Time) { core.Stored(tried); });
      if (HasOutputs(tried)) std::this_thread::sleep_until(began + kBetweenOutputs);
      return;
    }
    absl::IsResourceExhausted(status) ? MakeRoom(tried) : std::this_thread::sleep_for(kRetryEvery);
  }
}

void StoreWriter::FailForGood(std::string why) {
  const MutexLock lock(mutex_);
  failing_ = true;
  failing_since_ = AwakeClock::now() - 24h;
  failure_ = std::move(why);
}

void StoreWriter::Abandon() {
  abandoned_ = true;
  bell_.Ring();
  changed_.notify_all();
}

void StoreWriter::NoteWrite(Batch batch, const absl::Status& status) {
  const MutexLock lock(mutex_);
  if (status.ok()) {
    stored_ = batch;
    if (store_->IsFolded()) folded_ = batch;
    if (failing_.exchange(false)) LogInfo("the store works again");
  } else if (!abandoned_) {
    telemetry_.CountStoreError();
    failure_ = Cause(status);
    if (!failing_.exchange(true)) {
      failing_since_ = AwakeClock::now();
      LogError("the store is failing, so pages go out from memory: {}", failure_);
    }
  }
}

void StoreWriter::BeginPass() {
  if (!pass_from_) pass_from_ = stored_;
}

// One slice at a time, so that no batch waits for long.
void StoreWriter::Fold() {
  const SteadyTime now = SteadyClock::now();
  std::set<std::string> agents;
  {
    const MutexLock lock(mutex_);
    agents = wanted_agents_;
    if (wanted_folded_ > folded_ || store_->WantsFolding()) BeginPass();
  }
  if ((!pass_from_ && agents.empty()) || now < next_fold_) return;
  const auto progress = [this] { last_progress_ = AwakeClock::now(); };
  progress();
  const absl::StatusOr<bool> ended = store_->Fold(agents, pass_from_.has_value(), progress);
  last_progress_ = kIdle;
  if (!ended.ok()) {
    telemetry_.CountStoreError();
    if (failed_folds_++ == 0)
      LogError("the latest runs are stored, but cannot be listed yet: {}", Cause(ended.status()));
    next_fold_ = now + kRetryEvery;
    if (absl::IsResourceExhausted(ended.status())) next_prune_ = now;
    return;
  }
  failed_folds_ = 0;
  const MutexLock lock(mutex_);
  for (const std::string& agent : agents) wanted_agents_.erase(agent);
  if (*ended) {
    folded_ = store_->IsFolded() ? stored_.load() : pass_from_.value_or(folded_);
    pass_from_.reset();
  }
  if (pass_from_ || wanted_folded_ > folded_) bell_.Ring();
  if (*ended || !agents.empty()) changed_.notify_all();
}

void StoreWriter::AwaitFolded(const std::string& agent) {
  const MutexLock lock(mutex_);
  const Batch batch = stored_;
  if (folded_ >= batch || !Healthy()) return;
  if (agent.empty()) {
    wanted_folded_ = batch;
  } else {
    wanted_agents_.insert(agent);
  }
  bell_.Ring();
  WaitUntil([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return folded_ >= batch || failed_folds_ >= kFoldsAwaited ||
           !(agent.empty() || wanted_agents_.contains(agent));
  });
}

// What the store has been told to keep no longer must not wait behind the batch that lacks room.
// A purge takes less room by itself than in a batch.
void StoreWriter::MakeRoom(const Changes& waiting) {
  std::vector<std::string> purged =
      engine_.With([](const Core& core, Time) { return core.fleet().logbook().Erased(); });
  for (const LogbookRow& row : waiting.logbook) {
    if (row.erased) purged.push_back(row.agent);
  }
  for (const std::string& agent : purged) store_->Purge(agent).IgnoreError();
  const SteadyTime until = SteadyClock::now() + kRetryEvery;
  store_->FoldAll(/*most_slices=*/100).IgnoreError();
  while (Prune() && SteadyClock::now() < until) continue;
  next_prune_ = SteadyClock::now();  // Housekeeping goes on from here once the batch is stored.
  MeasureDisk();
  std::this_thread::sleep_until(until);
}

// One slice. Returns whether there may be more.
bool StoreWriter::Prune() {
  pruned_for_ = engine_.config();
  const Time cutoff = engine_.Wall() - pruned_for_->event_retention;
  last_progress_ = AwakeClock::now();
  store_->Configure(pruned_for_);
  const absl::StatusOr<bool> more = store_->Prune(cutoff);
  last_progress_ = kIdle;
  if (!more.ok()) telemetry_.CountStoreError();
  for (const std::string& share : store_->TakeCutShares()) {
    if (cut_shares_.insert(share).second)
      LogWarning("tenant {} has reached max_tenant_history_mib, and loses its oldest history",
                 share);
  }
  return more.value_or(false);
}

void StoreWriter::KeepHouse(bool flushed) {
  const bool due = SteadyClock::now() >= next_prune_ || pruned_for_ != engine_.config();
  const bool more = (due || store_->WantsPruning()) && Prune();
  if (more) {
    next_prune_ = SteadyClock::now();
    bell_.Ring();
  } else if (due) {
    next_prune_ = SteadyClock::now() + std::min(kHousekeepingEvery, pruned_for_->event_retention);
    BeginPass();     // Pruning reaches only what has left the journal.
    malloc_trim(0);  // Hands back what archived agents and past storms held.
  }
  // A server is asked only once pruning is done.
  if (pruned_for_->database_url.empty() ? flushed : due && !more) MeasureDisk();
}

void StoreWriter::MeasureDisk() {
  if (const absl::StatusOr<DiskUsage> usage = store_->MeasureDisk(); usage.ok())
    telemetry_.SetDiskUsage(*usage);
}

bool StoreWriter::StalledFor(Duration least) const {
  const AwakeTime progress = last_progress_;
  return progress != kIdle && AwakeClock::now() - progress >= least;
}

void StoreWriter::WaitUntil(absl::FunctionRef<bool()> done) {
  const AwakeTime give_up = AwakeClock::now() + kLongestWait;
  while (!done() && Healthy() && AwakeClock::now() < give_up) {
    mutex_.Wait(changed_, SteadyClock::now() + 100ms);
  }
}

absl::Status StoreWriter::Await(Batch batch) {
  if (!Has(batch)) {
    const MutexLock lock(mutex_);
    WaitUntil([&] { return Has(batch); });
  }
  if (Has(batch) && Healthy()) return absl::OkStatus();
  if (abandoned_) return absl::UnavailableError("another instance has taken over");
  return absl::UnavailableError(failing_ ? "the store is failing" : "the store is stalled");
}

std::optional<std::string> StoreWriter::Trouble(Duration least) const {
  const MutexLock lock(mutex_);
  if (failing_ && AwakeClock::now() - failing_since_ >= least) {
    return "the store is failing: " + failure_;
  }
  if (StalledFor(least)) return "the store is stalled: a write has not returned";
  return std::nullopt;
}

bool StoreWriter::Close(Duration longest) {
  closing_ = true;
  bell_.Ring();
  const SteadyTime deadline = SteadyClock::now() + longest;
  const MutexLock lock(mutex_);
  while (!closed_ && mutex_.Wait(changed_, deadline)) {
  }
  return closed_;
}

}  // namespace heartwatch
