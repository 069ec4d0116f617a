#pragma once

#include "exporter/cluster/membership.h"
#include "exporter/runtime/telemetry.h"

namespace heartwatch {

// Shows this instance's place in the cluster in its metrics, and logs each change.
class ClusterStatus {
 public:
  ClusterStatus(Membership& membership, Telemetry& telemetry);

  // `config` is the digest of this instance's configuration. Returns the instance that it follows,
  // if any.
  std::optional<Member> Look(uint64_t config);

 private:
  struct View {
    InstanceStanding standing;
    std::optional<Member> followed;
    std::string unreached;  // The URL of a leader that is heard, but does not answer there.
    std::string differing;  // The URL of an instance with a different configuration.
  };

  static View ViewOf(const Election& election, uint64_t config, Time now);

  Membership& membership_;
  Telemetry& telemetry_;
  View last_;
};

}  // namespace heartwatch
