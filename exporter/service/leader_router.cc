#include "exporter/service/leader_router.h"

#include <absl/cleanup/cleanup.h>

#include <thread>

#include "exporter/api/routes.h"

namespace heartwatch {
namespace {

// Long enough for a leader that was killed to be replaced.
constexpr Duration kWaitForLeader = 4s;

}  // namespace

// Only the leader has agents in its metrics, so each is counted once. A tenant's scrape has nothing
// else, and only the leader knows the key of a declared agent.
bool LeaderRouter::IsAboutThisInstance(const Request& request) const {
  if (Fits("-/*", request.path())) return true;
  if (!Fits("metrics", request.path())) return false;
  const std::string secret = PresentedSecret(request);
  const ConfigPtr config = roles_.config();
  const Credential* credential = config->FindCredential(secret);
  return secret.empty() ||
         (credential != nullptr ? credential->tenant.empty() : !config->has_tokens);
}

Response LeaderRouter::Answer(Request& request) {
  if (Fits("-/peer", request.path())) return roles_.membership().AnswerPeer(request);
  if (Fits("-/handover", request.path())) return roles_.AnswerHandover(request);
  if (Fits("-/ready", request.path()) && !roles_.IsReady())
    return ErrorResponse(absl::UnavailableError("no leader can be reached"));
  if (IsAboutThisInstance(request)) return roles_.role().runtime->Answer(request);

  std::optional<Response> response = TryOnce(request);
  if (response) return *std::move(response);
  if (Forwarder::HasRelayed(request)) return Untaken("this instance does not lead");

  const absl::Cleanup leave = [this] { --waiting_; };
  // The other threads are for probes, and for the other instances.
  const bool has_room = ++waiting_ <= roles_.config()->max_connections / 2;
  const AwakeTime deadline = AwakeClock::now() + (has_room ? kWaitForLeader : 0s);
  while (!response && !stopping_ && AwakeClock::now() < deadline) {
    std::this_thread::sleep_for(20ms);
    response = TryOnce(request);
  }
  return response ? *std::move(response) : Decline(request, "no leader can be reached");
}

Response LeaderRouter::Decline(Request& request, const std::string& why) {
  roles_.role().runtime->NoteRefusal(request, absl::UnavailableError(why));
  return Untaken(why);
}

std::optional<Response> LeaderRouter::TryOnce(Request& request) {
  if (const RoleManager::InstanceRole role = roles_.role(); role.TakesRequests())
    return role.runtime->Answer(request);
  if (Forwarder::HasRelayed(request)) return std::nullopt;

  Membership& membership = roles_.membership();
  const std::optional<Member> target = membership.With([](const Election& election, Time now) {
    const Peer* peer = election.Target(now);
    return peer != nullptr ? std::optional<Member>(*peer) : std::nullopt;
  });
  if (!target) return std::nullopt;
  // It would take whoever this instance is open to for an administrator.
  if (!target->has_tokens && roles_.config()->has_tokens)
    return Decline(
        request,
        "this instance has tokens and the leader has none: give both the same configuration");
  auto passed = forwarder_.Pass(request, target->url, [&membership, id = target->id] {
    return membership.With([&](const Election& election, Time now) {
      const Peer* peer = election.peers().Find(id);
      return peer != nullptr && peer->IsHeard(now);
    });
  });
  if (!passed) return std::nullopt;
  if (passed->ok()) return **std::move(passed);
  roles_.role().runtime->NoteRefusal(request, passed->status());
  return ErrorResponse(passed->status());
}

}  // namespace heartwatch
