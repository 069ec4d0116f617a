#include "tests/simulation/receivers.h"

namespace heartwatch::simulation {
namespace {

constexpr Duration kLongestWait = 90s;

// For a request that is under way to end, its wait to pass, and the backlog to go out.
constexpr Duration kAftermath = kLongestWait + 30s;

Answer Reply(World& world, Result result, Duration wait = {}) {
  return {world.Spread(1ms, 3s), {result, "", wait, "handle"}, result == Result::kDelivered};
}

}  // namespace

const std::vector<Trouble>& Troubles() {
  static const std::vector<Trouble> troubles{
      {"outage", [](World& world, const Delivery&) { return Reply(world, Result::kRetry); }},
      {"refusal", [](World& world, const Delivery&) { return Reply(world, Result::kRefused); }},
      {"outage with refusals",
       [](World& world, const Delivery&) {
         return Reply(world, world.OneIn(12) ? Result::kRefused : Result::kRetry);
       }},
      {"rate limit",
       [](World& world, const Delivery&) {
         return Reply(world, Result::kRetry, world.Spread(400ms, kLongestWait));
       }},
      {"slow receiver",
       [](World& world, const Delivery&) {
         return Answer{world.Spread(5s, 14s), {Result::kDelivered, "", 0s, "handle"}, true};
       }},
      {"poisoned message",
       [](World& world, const Delivery& delivery) {
         const bool spoilt = std::ranges::any_of(
             delivery.members,
             [](const PackedNotification& one) { return IsPoisoned(one->event.agent); });
         return Reply(world, spoilt ? Result::kRetry : Result::kDelivered);
       },
       true},
      {"lost answer",
       [](World&, const Delivery&) {
         return Answer{15s, {Result::kRetry, "", 0s, ""}, true};
       }},
  };
  return troubles;
}

void Receivers::Break(ReceiverId receiver, const Trouble& trouble, Duration length) {
  Service& service = services_[receiver];
  if (world_.elapsed < service.troubled_until) return;
  service.trouble = &trouble;
  service.troubled_until = world_.elapsed + length;
  service.patchy = world_.OneIn(3);
  const Span span{world_.elapsed, service.troubled_until + kAftermath};
  record_.troubled[receiver].Add(span);
  if (!trouble.only_poisoned) record_.troubled_for_all[receiver].Add(span);
  world_.Trace("{}: {}{} until {}", kReceiverNames[receiver], service.patchy ? "patchy " : "",
               trouble.name, World::Stamp(service.troubled_until));
}

Answer Receivers::Ask(ReceiverId receiver, const Delivery& delivery) {
  const Service& service = services_[receiver];
  Require(world_.elapsed >= service.wait_ends, "wait-obeyed", "{} is asked {} too soon",
          delivery.lane, FormatDuration(service.wait_ends - world_.elapsed));
  if (world_.elapsed < service.troubled_until && !(service.patchy && world_.OneIn(2))) {
    world_.Count(service.trouble->name);
    return service.trouble->answer(world_, delivery);
  }
  world_.Count(kReceiverNames[receiver]);
  if (receiver == kChat && !delivery.Sole()) world_.Count("digest");
  // Some services say, along with a success, that the next request would be one too many.
  return Reply(world_, Result::kDelivered, world_.OneIn(20) ? 2s : 0s);
}

void Receivers::Heard(ReceiverId receiver, const Outcome& outcome) {
  Duration& wait_ends = services_[receiver].wait_ends;
  wait_ends = std::max(wait_ends, world_.elapsed + outcome.wait);
}

}  // namespace heartwatch::simulation
