#include "tests/unit/support/rig.h"

#include <fmt/core.h>

#include "evaluator/load/load.h"
#include "evaluator/notify/message.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

// Batches and answers are taken in slices, as the server takes those of a mass outage.
constexpr size_t kSlice = 3;

// Late for a tick, but not late enough to be a gap. Days pass four times as quickly for it.
constexpr Duration kLazyTick = 2s;

std::string PacketOf(const std::string& id, std::string_view fields) {
  std::string json = fmt::format(R"({{"agent_id": "{}")", id);
  for (const std::string_view field : Split(fields, ' ')) {
    if (!field.empty()) json += fmt::format(R"(, "{}")", Replace(field, "=", R"(": ")"));
  }
  return json + "}";
}

std::string EventWords(const Event& event) {
  switch (event.type) {
    case EventType::kDown:
      return std::string(Name(event.reason));
    case EventType::kRecovered:
      return "up";
    case EventType::kAcknowledged:
      return "acknowledged";
    case EventType::kUnacknowledged:
      return "unacknowledged";
    case EventType::kArchived:
      return "archived";
    case EventType::kPaused:
      return "paused";
    case EventType::kDeclared:
      return "declared";
    case EventType::kResumed:
      return "resumed";
    case EventType::kWorsened:
      return fmt::format("worse {}", Name(event.reason));
    case EventType::kStopCommand:
      return "stop " + event.result;
  }
  return "";
}

}  // namespace

std::string Attempt::Words() const {
  const Notification& first = delivery.first();
  std::vector<std::string> words{FormatDuration(at), delivery.lane};
  words.emplace_back(NoticeName(first));
  if (delivery.members.size() > 1) words.push_back(fmt::format("x{}", delivery.members.size()));
  if (delivery.urgency != Urgency::kNormal) words.emplace_back(Name(delivery.urgency));
  if (first.handed_over && IsPage(first.notice)) words.emplace_back("handed-over");
  if (first.flapping && first.notice == Notice::kDown) words.emplace_back("flapping");
  if (result == Result::kRefused) words.emplace_back("refused");
  return Join(words, " ");
}

std::string Attempt::Text() const { return MessageText(delivery, {}); }

Rig::Rig(std::string yaml, Time start)
    : yaml_(std::move(yaml)), origin_(start), store_(Must(Store::Open(":memory:"))) {
  Boot();
}

void Rig::Boot() {
  Core::Listeners listeners;
  listeners.on_event = [this](const Event& event) { events_.emplace_back(elapsed_, event); };
  core_.emplace(Must(ParseConfig(yaml_)), Must(store_->Load()), wall(), std::move(listeners));
  booted_ = elapsed_;
}

void Rig::Reload(std::string yaml) {
  yaml_ = std::move(yaml);
  if (core_) core_->Reconfigure(Must(ParseConfig(yaml_)), now());
}

void Rig::Pause(Duration length) { Observe(elapsed_ + length); }

void Rig::Observe(Duration elapsed) {
  elapsed_ = elapsed;
  core().Observe(elapsed_ - booted_, wall());
}

void Rig::StepClock(Duration by) {
  origin_ += by;
  if (core_) Observe(elapsed_);
}

Core::Receipt Rig::Beat(const std::string& id, std::string_view fields) {
  if (!core_) return {};
  return Must(core_->Report(Must(ReadPacket(PacketOf(id, fields))), now()));
}

int64_t Rig::AddSilence(std::string match, Duration length, std::string tenant) {
  Silence silence;
  silence.match = std::move(match);
  silence.tenant = std::move(tenant);
  silence.created_by = "on-call";
  return Must(core().AddSilence(silence, length, now()));
}

void Rig::Feed(const std::string& calendar, std::vector<Occurrence> occurrences) {
  core().TakeFeed(calendar, std::make_shared<const Calendar>(Calendar{std::move(occurrences)}),
                  now());
}

void Rig::Answer(const std::string& receiver, Result result, Duration wait) {
  answers_[receiver] = {result, "", wait, ""};
}

void Rig::Save() { Write(true); }

void Rig::Write(bool with_times) {
  if (store_stalled_) return;
  std::vector<Changes> parts;
  while (std::optional<Changes> part = core().TakePart(kSlice)) parts.push_back(*std::move(part));
  parts.push_back(core().TakeChanges(now(), with_times));
  const Changes changes = JoinParts(std::move(parts));
  Must(store_->Write(changes));
  core_->Stored(changes);
}

void Rig::RunTo(Duration elapsed) {
  while (core_) {
    RunCommands();
    if (core_->HasUrgentChanges()) Write(false);
    if (core_->NextTimer() <= now()) {
      core_->FireTimers(now());
    } else if (core_->NextDelivery() <= now()) {
      Send();
    } else if (elapsed_ < elapsed) {
      TickToward(elapsed);
    } else {
      return;
    }
  }
  elapsed_ = elapsed;
}

// Stops where the core has something to do.
void Rig::TickToward(Duration elapsed) {
  const Time delivery = core_->NextDelivery();
  while (elapsed_ < elapsed && now() < std::min(core_->NextTimer(), delivery)) {
    const Time next = std::min({core_->NextTimer(), delivery, now() + kLazyTick});
    Observe(std::min(elapsed, elapsed_ + (next - now())));
  }
}

void Rig::RunCommands() {
  while (const std::optional<Command> command = core_->TakeCommand(now())) {
    commands_.push_back(*command);
    if (command_result_) core_->FinishCommand(*command, *command_result_, now());
  }
}

void Rig::Send() {
  for (const Delivery& delivery : core_->TakeDeliveries(now())) {
    Outcome outcome = answers_[delivery.lane];
    const auto poisoned = [&](const PackedNotification& member) {
      return poisons_.contains(delivery.lane) &&
             member->event.agent.starts_with(poisons_[delivery.lane]);
    };
    if (std::ranges::any_of(delivery.members, poisoned)) outcome.result = Result::kRetry;
    if (delivery.first().notice != Notice::kFollow) {
      outcome.receipt = std::to_string(attempts_.size());
      outcome.handle = fmt::format("#{}", attempts_.size() + 1);
      attempts_.push_back({elapsed_, delivery, outcome.result});
    } else if (delivery.first().handle == acknowledged_) {
      outcome.acknowledged_by = "";
    }
    for (size_t next = 0; next < delivery.members.size();)
      next = core_->FinishDelivery(delivery, outcome, now(), next, kSlice);
  }
}

std::string Rig::Events(const std::string& agent) const {
  std::vector<std::string> lines;
  for (const auto& [at, event] : events_) {
    if (event.agent == agent) lines.push_back(FormatDuration(at) + " " + EventWords(event));
  }
  return Join(lines, "; ");
}

std::string Rig::Messages() const {
  std::vector<std::string> lines;
  for (const Attempt& attempt : attempts_) {
    if (attempt.result != Result::kRetry) lines.push_back(attempt.Words());
  }
  return Join(lines, "; ");
}

size_t Rig::Count(EventType type) const {
  return static_cast<size_t>(
      std::ranges::count(events_, type, [](const auto& entry) { return entry.second.type; }));
}

std::vector<Attempt> Rig::AttemptsAt(const std::string& receiver) const {
  std::vector<Attempt> attempts;
  for (const Attempt& attempt : attempts_) {
    if (attempt.delivery.lane == receiver) attempts.push_back(attempt);
  }
  return attempts;
}

}  // namespace heartwatch
