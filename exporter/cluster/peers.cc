#include "exporter/cluster/peers.h"

namespace heartwatch {

void Peers::Hear(const Member& member, Time now) {
  Peer& peer = peers_[member.id];
  if (member.sequence <= peer.sequence) return;
  if (peer.sequence == 0) peer.known_since = now;
  static_cast<Member&>(peer) = member;
  peer.heard_at = now;
}

void Peers::Tried(const std::string& id, Contact contact, int64_t told_term, Time now) {
  const auto found = peers_.find(id);
  if (found == peers_.end()) return;
  Peer& peer = found->second;
  peer.gone_since = contact == Contact::kGone ? std::min(peer.gone_since, now) : kNever;
  peer.told_term = told_term;
  if (contact == Contact::kAnswered) peer.answered_at = now;
}

void Peers::ForgetSilent(const std::vector<Member>& listed, Time now) {
  std::erase_if(peers_, [&](const auto& entry) {
    return now >= entry.second.heard_at + 1min &&
           std::ranges::count(listed, entry.first, &Member::id) == 0;
  });
}

}  // namespace heartwatch
