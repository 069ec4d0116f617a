#include "tests/simulation/disk.h"

namespace heartwatch::simulation {
namespace {

constexpr Batch kBatchesPerFold = 200;

void RequireOk(const absl::Status& status) {
  Require(status.ok(), "store-works", "{}", std::string(status.message()));
}

}  // namespace

void Disk::Begin(Changes changes, Duration takes) {
  if (failing()) world_.Count("failed commit");
  writing_ = std::move(changes);
  began_at_ = world_.elapsed;
  done_at_ = world_.elapsed + takes;
}

Duration Disk::DoneAt() const {
  return busy() ? std::max(done_at_, fails_until_) : Duration::max();
}

void Disk::Commit(Core& core) {
  const Changes changes = *std::exchange(writing_, std::nullopt);
  RequireOk(store_->Write(changes));
  // Seldom, so that most crashes find runs in the journal.
  if (changes.batch % kBatchesPerFold == 0) RequireOk(store_->Fold({}, /*in_pass=*/true).status());
  core.Stored(changes);
  stored_batch_ = changes.batch;
  safe_until_ = began_at_;
  for (const Packed<Event>& event : changes.events) CheckHistory(*event);
  AnswerWaiters();
}

void Disk::CheckHistory(const Event& event) {
  bool fits = true;
  if (event.type == EventType::kDown) fits = down_.insert(event.agent).second;
  if (event.type == EventType::kWorsened) fits = down_.contains(event.agent);
  if (event.type == EventType::kRecovered) fits = down_.erase(event.agent) == 1;
  if (event.type == EventType::kArchived) down_.erase(event.agent);
  Require(fits, "events-alternate", "{} of {} is out of turn", Name(event.type), event.agent);
}

void Disk::Abandon() {
  writing_.reset();
  waiters_.clear();
  stored_batch_ = 0;
}

Changes Disk::Load() {
  absl::StatusOr<Changes> stored = store_->Load();
  RequireOk(stored.status());
  std::map<std::string, int64_t> kept;
  for (const AgentRow& row : stored->agents) {
    const Agent agent = *row.agent;
    kept[agent.id] = ParseInteger(agent.symptoms->message).value_or(kept[agent.id]);
  }
  for (const auto& [agent, number] : answered_) {
    Require(kept[agent] >= number, "nothing-lost", "report {} of {} is gone", number, agent);
  }
  return *std::move(stored);
}

void Disk::Promise(Batch batch, const Heartbeat& beat, std::function<void()> on_answer) {
  if (beat.message.empty() && !on_answer) return;
  waiters_.push_back({batch, beat.agent_id, beat.message, std::move(on_answer)});
  AnswerWaiters();
}

void Disk::AnswerWaiters() {
  std::erase_if(waiters_, [&](const Waiter& waiter) {
    if (waiter.batch > stored_batch_) return false;
    if (const auto number = ParseInteger(waiter.message)) answered_[waiter.agent] = *number;
    if (waiter.on_answer) waiter.on_answer();
    return true;
  });
}

}  // namespace heartwatch::simulation
