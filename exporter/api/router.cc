#include "exporter/api/router.h"

#include <fmt/core.h>

#include "exporter/api/intake.h"
#include "exporter/api/page.h"

namespace heartwatch {
namespace {

bool FitsSegment(std::string_view wanted, std::string_view segment) {
  for (size_t bar = wanted.find('|'); bar != std::string_view::npos; bar = wanted.find('|')) {
    if (wanted.substr(0, bar) == segment) return true;
    wanted.remove_prefix(bar + 1);
  }
  return wanted == "*" || wanted == segment;
}

Answer Handle(const Api& api, const Route& route, const ConfigPtr& config, Call& call) {
  if (route.access == Access::kOpen) return route.handler(call);
  absl::Status admitted = call.request.CheckBody();
  if (admitted.ok()) admitted = api.admit(route, call);
  if (!admitted.ok()) {
    NoteUnreadReport(call, admitted);
    // A 401 stays as it is, since that makes a browser ask for a token.
    const bool for_person = route.access == Access::kPage && absl::IsPermissionDenied(admitted);
    return for_person && config->sign_in ? Answer(RefusalPage(admitted)) : admitted;
  }
  if (route.method != "GET" || route.access == Access::kPage) return route.handler(call);

  const absl::StatusOr<ReadSlots::Slot> slot = call.backend.read_slots.Take(call.caller.tenant);
  if (!slot.ok()) return slot.status();
  Answer answer = route.handler(call);
  if (answer.ok() && answer->stream) {
    // A stream goes on reading, and may use a copy of the call.
    answer->stream = [slot = *slot, config, stream = std::move(answer->stream)](const Sink& sink) {
      stream(sink);
    };
  }
  return answer;
}

Response RefuseUnrouted(const Call& call, const std::vector<std::string>& allowed) {
  const absl::Status error =
      allowed.empty() ? NoSuchRoute() : absl::UnimplementedError("use " + Join(allowed, " or "));
  NoteUnreadReport(call, error);
  Response refusal = ErrorResponse(error);
  if (!allowed.empty()) refusal.headers = fmt::format("Allow: {}\r\n", Join(allowed, ", "));
  return refusal;
}

// None if no route of `api` has the path.
std::optional<Response> AnswerFrom(const Api& api, const ConfigPtr& config, Call& call) {
  const std::string_view method = call.request.method() == "HEAD" ? "GET" : call.request.method();
  std::vector<std::string> allowed;
  for (const Route& route : api.routes) {
    if (!Fits(route.path, call.request.path())) continue;
    if (route.method.empty() || route.method == method) {
      Answer answer = Handle(api, route, config, call);
      return answer.ok() ? *std::move(answer) : ErrorResponse(answer.status());
    }
    allowed.emplace_back(route.method);
  }
  if (allowed.empty()) return std::nullopt;
  const bool preflight = method == "OPTIONS" && !api.cors_headers.empty();
  return preflight ? Response(204, kTextType) : RefuseUnrouted(call, allowed);
}

}  // namespace

bool Fits(std::string_view pattern, std::span<const std::string> path) {
  if (path.size() > 1 && path.back().empty()) path = path.first(path.size() - 1);
  for (size_t i = 0; i < path.size(); ++i) {
    const size_t slash = pattern.find('/');
    const std::string_view wanted = pattern.substr(0, slash);
    if (wanted == "**") return true;
    if (!FitsSegment(wanted, path[i])) return false;
    if (slash == std::string_view::npos) return i + 1 == path.size();
    pattern.remove_prefix(slash + 1);
  }
  return false;
}

Response Dispatch(std::span<const Api> apis, Request& request, Backend& backend) {
  const ConfigPtr config = backend.engine.config();
  Call call{request, backend, *config, {}};
  for (const Api& api : apis) {
    std::optional<Response> response = AnswerFrom(api, config, call);
    if (!response) continue;
    // With no tokens there is no secret, and another site must read nothing.
    if (config->has_tokens) response->headers += api.cors_headers;
    return *std::move(response);
  }
  return RefuseUnrouted(call, {});
}

void NoteUnrouted(Request& request, Backend& backend, const absl::Status& error) {
  const ConfigPtr config = backend.engine.config();
  NoteUnreadReport({request, backend, *config, {}}, error);
}

}  // namespace heartwatch
