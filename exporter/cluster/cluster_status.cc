#include "exporter/cluster/cluster_status.h"

#include "exporter/runtime/log.h"

namespace heartwatch {

ClusterStatus::ClusterStatus(Membership& membership, Telemetry& telemetry)
    : membership_(membership), telemetry_(telemetry) {
  telemetry.SetStanding(last_.standing);
}

ClusterStatus::View ClusterStatus::ViewOf(const Election& election, uint64_t config, Time now) {
  View view;
  if (const Peer* target = election.Target(now)) view.followed = *target;
  // A leader that is just starting or stopping is briefly unreachable too, so wait before saying
  // so.
  const Peer* leader = election.Leader(now);
  if (leader != nullptr && !view.followed &&
      leader->heard_at > std::max(leader->known_since, leader->answered_at) + 8s) {
    view.unreached = leader->url;
  }
  const auto differs = [&](const Peer& peer) { return peer.config != config; };
  if (const Peer* other = election.peers().FindAlive(now, differs)) view.differing = other->url;

  const bool leads = election.PostAt(now) >= Post::kUnconfirmed;
  view.standing = {.leads = leads,
                   .reaches_leader = leads || (view.followed && view.followed->Leads()),
                   .reaches_database = election.lease().has_value(),
                   .config_differs = !view.differing.empty()};
  return view;
}

std::optional<Member> ClusterStatus::Look(uint64_t config) {
  const View view = membership_.With(
      [&](const Election& election, Time now) { return ViewOf(election, config, now); });
  if (view.standing != last_.standing) telemetry_.SetStanding(view.standing);
  if (view.followed && view.followed->id != last_.followed.value_or(Member()).id)
    LogInfo("this instance follows the one at {}", view.followed->url);
  if (!view.unreached.empty() && last_.unreached.empty()) {
    LogError("the leader does not answer at {}: check the network, or give it an advertise_url",
             view.unreached);
  }
  if (!view.differing.empty() && last_.differing.empty())
    LogWarning("the instance at {} has a different configuration", view.differing);
  if (view.differing.empty() && !last_.differing.empty())
    LogInfo("no instance has a different configuration now");
  last_ = view;
  return view.followed;
}

}  // namespace heartwatch
