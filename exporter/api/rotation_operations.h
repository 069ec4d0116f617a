#pragma once

#include "exporter/api/call.h"
#include "exporter/ingest/terms.h"

namespace heartwatch::operations {

// A copy, from which shifts are worked out without the core's lock.
struct RotaView {
  Rota rota;
  std::vector<Cover> covers;  // Those that are not over.
  std::string problem;        // With its calendar.
};

// A tenant sees the rotations that it routes to, and may cover those that are its alone.
std::vector<RotaView> Rotas(const Call& call);
bool MayCover(const Caller& caller, const Rotation& rotation);

// The signature is all the access that it takes. None if that is wrong.
std::optional<RotaView> RotaByLink(const Call& call, const std::string& name,
                                   const std::string& signature);

absl::StatusOr<Cover> AddCover(const Call& call, const std::string& rotation,
                               const CoverTerms& terms);
absl::Status RemoveCover(const Call& call, const std::string& rotation, int64_t id);

}  // namespace heartwatch::operations
