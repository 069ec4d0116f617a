#include "exporter/runtime/sender.h"

#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr size_t kMembersPerStep = 100;

}  // namespace

Sender::Sender(Engine& engine, Telemetry& telemetry, std::string signing_key,
               AuthoritySource authority)
    : engine_(engine),
      telemetry_(telemetry),
      signing_key_(std::move(signing_key)),
      authority_(std::move(authority)) {
  engine.WakeWhen([](const Core& core) { return core.NextDelivery(); },
                  [this] { courier_.Wake(); });
}

void Sender::Run() {
  while (!stopping_ || in_flight_ > 0) {
    Time next = kNever;
    Time wall;
    std::vector<Delivery> deliveries = engine_.With([&](Core& core, Time now) {
      if (stopping_ || (authority_() == Authority::kNone && !own_news_only_)) {
        next = now + 50ms;
        return std::vector<Delivery>();
      }
      std::vector<Delivery> ready = core.TakeDeliveries(now);
      next = core.NextDelivery();
      wall = core.clock().ToWall(now);
      return ready;
    });
    for (Delivery& taken : deliveries) Send(std::move(taken), wall);
    pulse_.Beat();
    if (next == kAtOnce) engine_.GiveWay();
    courier_.Poll(std::chrono::ceil<Duration>(engine_.TimeUntil(next, 1s)));
  }
}

void Sender::Send(Delivery taken, Time wall) {
  const auto is_own = [](const PackedNotification& member) {
    return member->event.agent == kSelfId;
  };
  if (own_news_only_ && std::ranges::none_of(taken.members, is_own)) {
    return Settle(taken, {Result::kDelivered, "", 0s, ""});
  }
  const auto delivery = std::make_shared<const Delivery>(std::move(taken));
  ++in_flight_;
  courier_.Send(*delivery, {engine_.config()->external_url, signing_key_}, wall,
                [this, delivery](const Outcome& outcome) { Finish(*delivery, outcome); });
}

void Sender::Stop() {
  stopping_ = true;
  courier_.Wake();
}

void Sender::Settle(const Delivery& delivery, const Outcome& outcome) {
  size_t next = 0;
  engine_.InSlices([&](Core& core, Time now) {
    next = core.FinishDelivery(delivery, outcome, now, next, kMembersPerStep);
    return next < delivery.members.size();
  });
}

void Sender::Finish(const Delivery& delivery, const Outcome& outcome) {
  --in_flight_;
  const Time finished = engine_.Wall();
  Settle(delivery, outcome);
  const Notification first = delivery.first();
  if (first.notice != Notice::kFollow) telemetry_.CountAttempt(delivery, outcome.result, finished);
  if (!IsStored(first.notice) && outcome.result == Result::kDelivered) return;
  constexpr std::array kLevels{LogLevel::kInfo, LogLevel::kWarning, LogLevel::kError};
  const std::string what = delivery.members.size() == 1
                               ? fmt::format("{} for {}", NoticeName(first), first.event.agent)
                               : fmt::format("{} notifications", delivery.members.size());
  Log(kLevels[static_cast<size_t>(outcome.result)],
      fmt::format("receiver {}: {}: {} ({})", delivery.lane, what, Name(outcome.result),
                  outcome.answer));
}

}  // namespace heartwatch
