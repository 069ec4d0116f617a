#include "tests/simulation/host.h"

namespace heartwatch::simulation {
namespace {

// Both are rarer than in `serve`, so that a week is quick. A crash only loses more for it.
constexpr Duration kObserveEvery = 2s;
constexpr Duration kFlushEvery = 1min;

// Each pod pushes to a group of its own.
push::Push PushOf(const Heartbeat& beat) {
  Labels labels{{"job", beat.agent_id}};
  if (!beat.instance.empty()) labels["pod"] = beat.instance + "-x7k2p";
  push::Push push{push::NameGroup("", std::move(labels)), push::NoMetrics()};
  if (beat.SaysFailure()) push.metrics = absl::InvalidArgumentError("no number");
  return push;
}

}  // namespace

Host::Host(World& world, Record& record, Receivers& receivers)
    : world_(world), record_(record), receivers_(receivers), disk_(world) {
  Boot();
}

void Host::Boot() {
  world_.Trace("heartwatch starts");
  booted_ = world_.elapsed;
  record_.reloads.push_back(booted_);
  Changes stored = disk_.Load();
  written_.resize(static_cast<size_t>(stored.bookmark.last_notification) + 1);
  Core::Listeners listeners;
  listeners.on_event = [this](const Event& event) {
    world_.Count(Name(event.type));
    if (event.detail == "by archive_after") NoteForgotten(event.agent);
    if (event.type == EventType::kDown) world_.Count(Name(event.reason));
    world_.Trace("{}: {} {} {}", event.agent, Name(event.type), Name(event.reason), event.detail);
  };
  core_.emplace(Configuration(edition_), std::move(stored), world_.Wall(), std::move(listeners));
  Turn();
}

// A pod's failure is over when its page has stood for an hour.
void Host::NoteForgotten(const std::string& pod) {
  const bool stood = std::ranges::any_of(record_.messages, [&](const Message& page) {
    return page.IsPage() && !page.refused && page.agent() == pod &&
           page.arrived + 1h <= world_.elapsed;
  });
  Require(stood, "page-stands", "{} is archived before its page has stood", pod);
  for (Failure& failure : record_.failures) {
    if (failure.agent == pod) failure.span.ended = std::min(failure.span.ended, world_.elapsed);
  }
}

void Host::Stop(bool cleanly, Duration length) {
  if (!awake()) return;
  const bool stores = cleanly && !disk_.failing();
  if (stores) StoreNow();
  if (writing() || core_->HasUrgentChanges()) world_.Count("exit with changes unstored");
  if (core_->NextDelivery() != kNever) world_.Count("exit with messages queued");
  for (Message& message : record_.messages) {
    message.unconfirmed |=
        message.answered > (stores ? world_.elapsed : disk_.safe_until() - 1ms) &&
        message.arrived >= booted_;
    message.forgotten |= !stores && message.written >= disk_.safe_until();
  }
  record_.away.Add({disk_.safe_until(), world_.elapsed + length});
  disk_.Abandon();
  core_.reset();
  ++life_;
  for (uint8_t each = 0; each < kReceivers; ++each) receivers_.ForgetWait(ReceiverId{each});
  world_.After(length, [this] { Boot(); });
}

void Host::Pause(Duration length) {
  if (!awake()) return;
  paused_until_ = world_.elapsed + length;
  record_.away.Add({world_.elapsed, paused_until_});
}

void Host::Advance(Duration until) {
  if (!awake()) {
    world_.elapsed = core_ ? std::min(until, paused_until_) : until;
  } else {
    const Time due = std::min({core_->NextTimer(), core_->NextDelivery(), now_ + kObserveEvery});
    until = std::min({until, world_.elapsed + (due - now_), disk_.DoneAt()});
    world_.elapsed = std::max(until, world_.elapsed + 1ms);
  }
  if (awake()) Turn();
}

// One turn of each of the service's loops: timers, commands, sender and store.
void Host::Turn() {
  Observe();
  if (disk_.DoneAt() <= world_.elapsed) disk_.Commit(*core_);
  int rounds = 0;
  do {
    Require(++rounds < 100, "no-spinning", "there is always work due");
    core_->FireTimers(now_, 1000);
    while (const std::optional<Command> command = core_->TakeCommand(now_)) {
      record_.stops.push_back({command->agent, world_.elapsed});
      core_->FinishCommand(*command, {true, "", ""}, now_);
    }
    written_.resize(static_cast<size_t>(core_->outbox().last_id()) + 1, world_.elapsed);
    if (core_->NextDelivery() > now_) continue;
    for (Delivery& delivery : core_->TakeDeliveries(now_)) Send(std::move(delivery));
  } while (std::min(core_->NextTimer(), core_->NextDelivery()) <= now_);

  const bool flushes = world_.elapsed >= flush_at_;
  if (disk_.busy() || !(flushes || core_->HasUrgentChanges())) return;
  if (flushes) flush_at_ = world_.elapsed + kFlushEvery;
  only_times_ = !core_->HasUrgentChanges();
  disk_.Begin(core_->TakeChanges(now_, flushes), world_.Spread(1ms, 2s));
}

void Host::StoreNow() {
  if (disk_.busy()) disk_.Commit(*core_);
  disk_.Begin(core_->TakeChanges(now_), 0s);
  disk_.Commit(*core_);
}

void Host::Send(Delivery delivery) {
  const auto receiver = static_cast<ReceiverId>(std::ranges::find(kReceiverNames, delivery.lane) -
                                                &kReceiverNames[0]);
  const Answer answer = receivers_.Ask(receiver, delivery);
  const bool refused = answer.outcome.result == Result::kRefused;
  ++requests_;
  std::vector<Message*> messages;
  for (const PackedNotification& packed : delivery.members) {
    const auto member = std::make_shared<const Notification>(*packed);
    world_.Count(Name(member->notice));
    if (!IsStored(member->notice) || !(answer.taken || refused)) continue;
    const auto id = static_cast<size_t>(member->id);
    Message& message = record_.messages.emplace_back(
        Message{.receiver = receiver,
                .says = member,
                .written = id < written_.size() ? written_[id] : world_.elapsed,
                .arrived = world_.elapsed,
                .refused = refused,
                .unconfirmed = answer.outcome.result == Result::kRetry,
                .request = requests_,
                .rings = refused ? "" : EmergencyTag(delivery)});
    messages.push_back(&message);
    if (member->flapping) world_.Count("flapping");
    if (!member->cause.empty()) world_.Count("notification with a cause");
    if (world_.tracing()) world_.Trace("{}", message.Describe());
  }
  world_.After(answer.takes, [=, this, delivery = std::move(delivery), life = life_] {
    Finish(receiver, delivery, answer.outcome, messages, life);
  });
}

void Host::Finish(ReceiverId receiver, const Delivery& delivery, const Outcome& outcome,
                  const std::vector<Message*>& messages, int64_t life) {
  if (life != life_) return;
  if (!awake()) {
    world_.After(paused_until_ - world_.elapsed,
                 [=, this] { Finish(receiver, delivery, outcome, messages, life); });
    return;
  }
  for (Message* message : messages) message->answered = world_.elapsed;
  if (receiver != kHook || edition_ != Edition::kWithoutHook) receivers_.Heard(receiver, outcome);
  core_->FinishDelivery(delivery, outcome, now_);
  Turn();
}

bool Host::Report(const Heartbeat& beat, std::function<void()> on_answer) {
  if (!awake()) return false;
  record_.heard_at[beat.agent_id] = world_.elapsed;
  const bool pushes = beat.IsOfRun() && ProfileOf(beat.agent_id).style == Style::kPush;
  const auto receipt = pushes ? core_->Push(PushOf(beat), now_) : core_->Report(beat, now_);
  disk_.Promise(receipt.value().must_store, beat, std::move(on_answer));
  Turn();
  return true;
}

bool Host::Operate(absl::FunctionRef<absl::Status(Core&, Time)> request) {
  if (!awake() || disk_.failing() || !request(*core_, now_).ok()) return false;
  record_.meddled_at = world_.elapsed;
  StoreNow();
  Turn();
  return true;
}

bool Host::Blunder(Edition mistake) {
  if (edition_ == Edition::kWithoutHook) return false;
  return Operate([&](Core& core, Time now) {
    record_.reloads.push_back(world_.elapsed);
    for (const Edition edition : {mistake, edition_}) {
      core.Reconfigure(Configuration(edition), now);
      core.FireTimers(now);
    }
    for (const Profile& job : Profiles())
      core.Purge(fmt::format("{}-typo", job.id), now).IgnoreError();
    return absl::OkStatus();
  });
}

// An edit made while heartwatch is stopped takes effect when it starts.
void Host::Reload(Edition edition) {
  if (core_ && !awake()) return;
  if (edition_ == Edition::kWithoutHook) record_.removed[kHook].Add({edited_at_, world_.elapsed});
  if (edition == Edition::kWithoutHook) receivers_.ForgetWait(kHook);
  edition_ = edition;
  edited_at_ = record_.meddled_at = world_.elapsed;
  world_.Trace("edition {}", static_cast<int>(edition));
  if (!core_) return;
  record_.reloads.push_back(world_.elapsed);
  core_->Reconfigure(Configuration(edition), now_);
  Turn();
}

}  // namespace heartwatch::simulation
