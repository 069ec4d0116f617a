#pragma once

#include <span>

#include "exporter/api/call.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {

enum class Access : uint8_t {
  kOpen,  // Or the handler checks a secret in the path.
  kPage,  // As kRead, but a link from another site may lead here.
  kIngest,
  kRead,
  kRespond,
  kAdmin,
};

struct Route {
  std::string_view method;  // Empty for any.
  std::string_view path;    // A pattern for Fits.
  Access access;
  Answer (*handler)(Call&);

  // All that a responder's or an admin's route of heartwatch's own takes, with spaces between. It
  // refuses any other.
  std::string_view parameters{};
  std::string_view fields{};
  size_t most_bytes = kMaxBodyBytes;

  [[nodiscard]] Role role() const {
    if (access == Access::kIngest) return Role::kIngest;
    if (access == Access::kRespond) return Role::kResponder;
    return access == Access::kAdmin ? Role::kAdmin : Role::kRead;
  }
};

// Routes whose callers prove who they are in the same way.
struct Api {
  std::span<const Route> routes;

  // Sets the caller, or refuses it. It is not asked about an open route.
  absl::Status (*admit)(const Route&, Call&);

  // For one whose secret a browser never adds by itself, so that any site may use one that it has.
  std::string_view cors_headers{};
};

// Finds the route, checks the caller's access, and answers.
Response Dispatch(std::span<const Api> apis, Request& request, Backend& backend);

// For a request that reaches no route. If it was a report, its refusal leaves a trace.
void NoteUnrouted(Request& request, Backend& backend, const absl::Status& error);

// In a pattern, `*` is one segment, `**` is one or more, and `a|b` is either. A trailing slash
// makes no difference.
bool Fits(std::string_view pattern, std::span<const std::string> path);

}  // namespace heartwatch
