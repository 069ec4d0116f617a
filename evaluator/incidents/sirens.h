#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "evaluator/incidents/roster.h"
#include "evaluator/outbox/outbox.h"

namespace heartwatch {

// The emergency messages that are ringing. Each is cancelled when the last incident that it rings
// for is acknowledged or closed. Until then, its receipt is polled for an acknowledgement on the
// phone.
class Sirens {
 public:
  Sirens(Roster& roster, Outbox& outbox, Time now);

  // Call once the incidents know that the message was delivered, or may have been.
  void OnDelivered(const Delivery& delivery, const Outcome& outcome, Time now);

  // Returns the agents whose incidents the answer acknowledges.
  std::vector<std::string> OnReceipt(const Delivery& delivery, const Outcome& outcome);

  // Adopts the emergencies that another core set ringing.
  void TakeOver(Incident& incident, const std::vector<Ring>& rings);

  void Stop(Incident& incident, Time now);

  [[nodiscard]] Time NextTimer() const { return sirens_.empty() ? kNever : follow_at_; }
  void FireTimer(Time now);

 private:
  using Key = std::pair<std::string, std::string>;  // The receiver and the tag.
  struct Siren {
    std::set<int64_t> incidents;
    std::set<int64_t> rings_for;
    std::set<std::string> receipts;
  };

  void Add(int64_t incident, const Ring& ring);
  void CancelIfUnwanted(const Key& key, const Event& about, Time now);
  void Send(Notice notice, const std::string& receiver, std::string handle, const Event& about,
            Time now);

  Roster& roster_;
  Outbox& outbox_;
  std::map<Key, Siren> sirens_;
  Time follow_at_;
};

}  // namespace heartwatch
