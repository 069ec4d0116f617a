#pragma once

#include "exporter/cluster/membership.h"
#include "exporter/runtime/telemetry.h"

namespace heartwatch {

// Shows where an instance stands among the others: in its metrics, and each change in its log.
class ClusterStatus {
 public:
  ClusterStatus(Membership& membership, Telemetry& telemetry);

  // `config` is the digest of its own. Returns the instance that it follows, if any.
  std::optional<Member> Look(uint64_t config);

 private:
  struct View {
    InstanceStanding standing;
    std::optional<Member> followed;
    std::string unreached;  // The URL of a leader that is heard, but does not answer there.
    std::string differing;  // That of an instance with another configuration.
  };

  static View ViewOf(const Election& election, uint64_t config, Time now);

  Membership& membership_;
  Telemetry& telemetry_;
  View last_;
};

}  // namespace heartwatch
