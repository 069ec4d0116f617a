#pragma once

#include <absl/status/statusor.h>

#include "evaluator/core/core.h"
#include "exporter/ingest/packet.h"

// The terms of a silence and of a cover, which the API and `simulate` spell alike.
namespace heartwatch {

struct SilenceTerms {
  std::optional<Time> starts_at;  // Wall times.
  std::optional<Time> ends_at;
  Duration duration{};  // If it has no `ends_at`.
  bool expect_runs = true;

  static absl::StatusOr<SilenceTerms> Read(MemberOf member);
  // Adds `silence` on these terms, and gives its id.
  absl::StatusOr<int64_t> Add(Silence silence, Core& core, Time now) const;
};

// Its times stay text until the rotation is known, as they are in that one's zone.
struct CoverTerms {
  std::string member;
  std::string from;   // Now, if it is empty.
  std::string until;  // The end of the shift, if it is empty.

  static CoverTerms Read(MemberOf member);
  absl::StatusOr<Cover> Add(const std::string& rotation, std::string by, Core& core,
                            Time now) const;
};

}  // namespace heartwatch
