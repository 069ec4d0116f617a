#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "evaluator/incidents/incident_table.h"
#include "evaluator/outbox/outbox.h"

namespace heartwatch {

// The emergency messages that are ringing. Each is cancelled when the last incident that it rings
// for is acknowledged or closed. Until then, its receipt is polled for an acknowledgement on the
// phone.
class Emergencies {
 public:
  Emergencies(IncidentTable& table, Outbox& outbox, Time now);

  // Call once the incidents know that the message was delivered, or may have been.
  void OnDelivered(const Delivery& delivery, const Outcome& outcome, Time now);

  // Returns the agents whose incidents the answer acknowledges.
  std::vector<std::string> OnReceipt(const Delivery& delivery, const Outcome& outcome);

  // Adopts the emergencies that another core set ringing.
  void TakeOver(Incident& incident, const std::vector<EmergencyPage>& rings);

  void Stop(Incident& incident, Time now);

  [[nodiscard]] Time NextTimer() const { return emergencies_.empty() ? kNever : follow_at_; }
  void FireTimer(Time now);

 private:
  using Key = std::pair<std::string, std::string>;  // The receiver and the tag.
  struct RingingEmergency {
    std::set<int64_t> incidents;
    std::set<int64_t> rings_for;
    std::set<std::string> receipts;
  };

  void Add(int64_t incident, const EmergencyPage& ring);
  void CancelIfUnwanted(const Key& key, const Event& about, Time now);
  void Send(Notice notice, const std::string& receiver, std::string handle, const Event& about,
            Time now);

  IncidentTable& table_;
  Outbox& outbox_;
  std::map<Key, RingingEmergency> emergencies_;
  Time follow_at_;
};

}  // namespace heartwatch
