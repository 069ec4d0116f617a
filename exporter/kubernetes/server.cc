#include "exporter/kubernetes/server.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/config/declarations.h"
#include "exporter/http/errors.h"
#include "exporter/kubernetes/json.h"

namespace heartwatch::kubernetes {
namespace {

// Even with the longest messages, that is under the limit of a body.
constexpr size_t kPacketsPerRequest = 250;

std::string PathOfAgent(const std::string& id) { return "/api/agents/" + PercentEncode(id); }

absl::StatusCode CodeOf(int64_t http_status) {
  if (http_status == 404) return absl::StatusCode::kNotFound;
  const bool refused = Contains(std::array<int64_t, 5>{400, 401, 403, 409, 413}, http_status);
  return refused ? absl::StatusCode::kInvalidArgument : absl::StatusCode::kUnavailable;
}

}  // namespace

absl::StatusOr<Element> Server::Call(const std::string& method, const std::string& path,
                                     const Json& body, const std::string& query) {
  const absl::StatusOr<HttpAnswer> answer = exchange_(method, path, body, query);
  if (absl::IsUnavailable(answer.status())) return answer.status();
  if (!answer.ok()) return absl::AbortedError(Cause(answer.status()));
  Element json;
  const bool readable = parser_.parse(answer->body).get(json) == simdjson::SUCCESS;
  const std::string cause = readable ? OneLine(TextOf(json, "/error")) : "";
  const auto code = ParseName<ErrorCode>(readable ? TextOf(json, "/code") : "");
  // With a failing store heartwatch goes on judging and paging, so the watcher must go on
  // reporting.
  const bool applied = code == ErrorCode::kNotStored;
  if (readable && (answer->ok() || applied || NumberAt(json, "/accepted"))) return json;
  // An answer with no cause comes from a proxy. "No such route" means that a proxy changed the
  // path.
  const bool astray = cause.empty() || code == ErrorCode::kNoSuchRoute;
  return absl::Status(
      astray ? absl::StatusCode::kUnavailable : CodeOf(answer->status),
      fmt::format("{} (HTTP {})", cause.empty() ? "unexpected answer" : cause, answer->status));
}

// Tries both a read and a report, which only a watcher's or an admin's token allows.
absl::Status Server::CheckToken() {
  absl::Status status = Call("GET", "/api/agents", {}, "limit=1").status();
  if (status.ok()) status = Call("POST", "/api/heartbeats", Json::array()).status();
  if (status.ok() || absl::IsUnavailable(status) || absl::IsAborted(status)) return status;
  // Perhaps a proxy that has no route to heartwatch just now.
  if (absl::IsNotFound(status)) return absl::UnavailableError(Cause(status));
  return absl::AbortedError(
      "--token: the watcher declares, pauses and archives agents, which takes a token with the "
      "watcher role: " +
      Cause(status));
}

absl::StatusOr<AgentState> Server::Get(const std::string& id) {
  const absl::StatusOr<Element> agent = Call("GET", PathOfAgent(id));
  if (absl::IsNotFound(agent.status())) return AgentState();
  if (!agent.ok()) return agent.status();
  return ReadAgentState(*agent);
}

absl::StatusOr<KnownRuns> Server::RunsOf(const std::string& id) {
  const absl::StatusOr<Element> runs = Call("GET", PathOfAgent(id) + "/runs", {}, "limit=100");
  if (!runs.ok()) return runs.status();
  return ReadKnownRuns(*runs);
}

absl::Status Server::Declare(const std::string& id, const Json& settings, AgentState& state) {
  const absl::StatusOr<Declaration> read = ReadDeclaration(Dump(settings), Source::kApi, id);
  if (!read.ok()) return read.status();
  if (state.declared_by == Source::kFile || read->settings == state.declaration) {
    return absl::OkStatus();
  }
  const absl::StatusOr<Element> answer = Call("PUT", PathOfAgent(id), settings);
  const bool whole = answer.ok() && !TextOf(*answer, "/agentId").empty();
  // It may be refused because the file has come to declare it since.
  if (!answer.ok() && !IsRefusal(answer.status())) return answer.status();
  absl::StatusOr<AgentState> now = whole ? ReadAgentState(*answer) : Get(id);
  if (!now.ok()) return now.status();
  state = *std::move(now);
  return state.declared_by == Source::kFile ? absl::OkStatus() : answer.status();
}

absl::Status Server::Declare(const std::string& id, const Json& settings) {
  absl::StatusOr<AgentState> state = Get(id);
  return state.ok() ? Declare(id, settings, *state) : state.status();
}

absl::Status Server::Do(const std::string& id, const std::string& action) {
  return Call("POST", PathOfAgent(id) + "/" + action,
              action == "pause" ? Json{{"manual_resume", true}} : Json::object())
      .status();
}

absl::Status Server::Archive(const std::string& id) {
  const absl::Status status = Call("DELETE", PathOfAgent(id)).status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::StatusOr<std::map<std::string, AgentState>> Server::Behind(const std::string& parent,
                                                                 const std::string& glob) {
  std::map<std::string, AgentState> agents;
  std::string after;
  do {
    const absl::StatusOr<Element> page =
        Call("GET", "/api/agents", {},
             fmt::format("limit=100&match={}&after={}", PercentEncode(glob), PercentEncode(after)));
    if (!page.ok()) return page.status();
    for (const Element agent : ItemsAt(*page, "/agents")) {
      AgentState state = ReadAgentState(agent);
      if (state.IsBehind(parent)) agents[TextOf(agent, "/agentId")] = std::move(state);
    }
    after = TextOf(*page, "/next");
  } while (!after.empty());
  return agents;
}

void Server::Queue(const std::string& id, Json packet) {
  packet["agent_id"] = id;
  queue_.push_back(std::move(packet));
}

absl::StatusOr<std::map<std::string, std::string>> Server::Flush() {
  std::vector<Json> packets = std::exchange(queue_, {});
  std::map<std::string, std::string> refusals;
  for (size_t first = 0; first < packets.size(); first += kPacketsPerRequest) {
    Json batch = Json::array();
    for (Json& packet :
         std::span(packets).subspan(first, std::min(kPacketsPerRequest, packets.size() - first))) {
      batch.push_back(std::move(packet));
    }
    const absl::StatusOr<Element> answer = Call("POST", "/api/heartbeats", batch);
    if (!answer.ok()) return answer.status();
    for (const Element error : ItemsAt(*answer, "/errors")) {
      const auto index = static_cast<size_t>(NumberAt(error, "/index").value_or(0));
      if (index < batch.size()) refusals[batch[index]["agent_id"]] = TextOf(error, "/error");
    }
  }
  return refusals;
}

}  // namespace heartwatch::kubernetes
