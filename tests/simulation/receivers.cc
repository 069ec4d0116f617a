#include "tests/simulation/receivers.h"

namespace heartwatch::simulation {

void Receivers::Break(size_t receiver, Trouble trouble, Duration length) {
  Service& service = services_[receiver];
  service.trouble = trouble;
  service.troubled_until = world_.elapsed + length;
  service.patchy = world_.OneIn(3);
}

void Receivers::Mend() {
  for (Service& service : services_) service.troubled_until = 0s;
}

Receivers::Answer Receivers::Ask(const Delivery& delivery) {
  const Service& service = services_[IndexOf(kReceiverNames, delivery.lane)];
  Require(world_.elapsed >= service.wait_ends, "wait-obeyed", "{} is asked {} too soon",
          delivery.lane, FormatDuration(service.wait_ends - world_.elapsed));
  const Duration takes = world_.Spread(1ms, 3s);
  if (world_.elapsed >= service.troubled_until || (service.patchy && world_.OneIn(2))) {
    CountMessages(delivery);
    // Some services say, along with a success, that the next request would be one too many.
    return {takes, {Result::kDelivered, "taken", world_.OneIn(20) ? 2s : 0s, "handle"}};
  }
  switch (service.trouble) {
    case Trouble::kOutage:
      world_.Count("request in an outage");
      return {takes, {Result::kRetry, "outage", 0s, ""}};
    case Trouble::kLostAnswers:
      world_.Count("lost answer");
      return {15s, {Result::kRetry, "taken, but the answer is lost", 0s, ""}};
    case Trouble::kRateLimit:
      world_.Count("429");
      return {takes, {Result::kRetry, "429", world_.Spread(400ms, 90s), ""}};
    default:
      world_.Count("refusal");
      return {takes, {Result::kRefused, "refused", 0s, ""}};
  }
}

void Receivers::CountMessages(const Delivery& delivery) {
  world_.Count(kReceiverNames[IndexOf(kReceiverNames, delivery.lane)]);
  if (delivery.members.size() > 1 && delivery.receiver->audience() == Audience::kPeople) {
    world_.Count("digest");
  }
  for (const NotificationPtr& member : delivery.members) {
    world_.Count(Name(member->notice));
    if (member->flapping) world_.Count("flapping");
  }
}

void Receivers::Heard(const Delivery& delivery, const Outcome& outcome) {
  Duration& wait_ends = services_[IndexOf(kReceiverNames, delivery.lane)].wait_ends;
  wait_ends = std::max(wait_ends, world_.elapsed + outcome.wait);
}

void Receivers::ForgetWaits(ReceiverSet receivers) {
  for (size_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (receivers[receiver]) services_[receiver].wait_ends = 0s;
  }
}

}  // namespace heartwatch::simulation
