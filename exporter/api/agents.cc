#include "evaluator/base/json_writer.h"
#include "evaluator/policy/footprint.h"
#include "evaluator/store/runs.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/handlers.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/unknown_name.h"

namespace heartwatch {
namespace {

using Test = std::function<bool(const Agent&, Time)>;

// `?name=a,b` keeps the agents for which `value_of` is a or b.
template <class Enum, class ValueOf>
absl::Status AddFilter(const Request& request, std::string_view name, ValueOf value_of,
                       std::vector<Test>& tests) {
  const std::string text = request.Query(name).value_or("");
  if (text.empty()) return absl::OkStatus();
  std::vector<Enum> wanted;
  for (const std::string_view word : Split(text, ',')) {
    const std::optional<Enum> value = ParseName<Enum>(word);
    if (!value)
      return absl::InvalidArgumentError(fmt::format("{}: {}", name, ExpectedNames<Enum>()));
    wanted.push_back(*value);
  }
  tests.push_back(
      [=](const Agent& agent, Time now) { return Contains(wanted, value_of(agent, now)); });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Test>> ReadFilters(const Call& call) {
  const Request& request = call.request;
  std::vector<Test> tests;
  absl::Status status = call.CheckQuery(
      {"state", "condition", "status", "kind", "reason", "match", "q", "fields", "limit", "after"});
  status.Update(AddFilter<State>(request, "state", StateOf, tests));
  status.Update(AddFilter<Condition>(request, "condition", ConditionOf, tests));
  status.Update(AddFilter<Bucket>(request, "status", BucketOf, tests));
  status.Update(AddFilter<Kind>(
      request, "kind", [](const Agent& agent, Time) { return agent.settings->kind; }, tests));
  status.Update(AddFilter<Reason>(
      request, "reason", [](const Agent& agent, Time) { return agent.holding.First(); }, tests));
  if (!status.ok()) return status;

  if (const std::string part = Composed(Trim(request.Query("q").value_or(""))); !part.empty()) {
    tests.emplace_back([part](const Agent& agent, Time) {
      return strcasestr(agent.id.c_str(), part.c_str()) != nullptr;
    });
  }
  return tests;
}

// Those that are down or paused are few, and have an index of their own.
Among AmongWhich(const Request& request) {
  const auto only_those = [&](std::string_view name) {
    const std::string words = request.Query(name).value_or("");
    return std::ranges::all_of(Split(words, ','), [](std::string_view word) {
      return SameWord(word, Name(State::kDown)) || SameWord(word, Name(State::kPaused));
    });
  };
  const bool by_reason = !request.Query("reason").value_or("").empty();
  return by_reason || only_those("state") || only_those("condition") ? Among::kDownOrPaused
                                                                     : Among::kAll;
}

// Those that `fields` names, or all.
absl::StatusOr<std::vector<AgentView::Member>> ReadFields(const Request& request) {
  const std::span<const AgentView::Member> all = AgentView::Members();
  const std::string text = request.Query("fields").value_or("");
  std::vector<AgentView::Member> members(all.begin(), all.end());
  if (text.empty()) return members;
  std::vector<std::string> known;
  for (const AgentView::Member& member : all) known.emplace_back(member.name);
  std::set<std::string_view> wanted;
  for (const std::string_view name : Split(text, ',')) {
    if (!Contains(known, Trim(name))) return UnknownName("field", std::string(name), known);
    wanted.insert(Trim(name));
  }
  std::erase_if(members, [&](const auto& member) { return !wanted.contains(member.name); });
  return members;
}

absl::StatusOr<std::optional<bool>> ReadManualResume(const Call& call) {
  if (absl::Status known = call.CheckQuery({"manual_resume"}); !known.ok()) return known;
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  const auto members = ReadMembers(Trim(*body).empty() ? "{}" : *body, Names("manual_resume"));
  if (!members.ok()) return members.status();
  const std::string text = call.request.Query("manual_resume").value_or(members->front());
  if (const std::optional<bool> manual = ParseBool(text); manual || text.empty()) return manual;
  return absl::InvalidArgumentError("manual_resume: expected true or false");
}

Answer IfDone(const absl::Status& status, std::string json) {
  return status.ok() ? Answer(JsonResponse(std::move(json))) : status;
}

}  // namespace

Answer ListAgents(Call& call) {
  const absl::StatusOr<std::vector<Test>> tests = ReadFilters(call);
  const absl::StatusOr<size_t> limit = tests.ok() ? call.Limit() : tests.status();
  const absl::StatusOr<std::string> match = limit.ok() ? call.Match() : limit.status();
  if (!match.ok()) return match.status();

  const auto members = ReadFields(call.request);
  if (!members.ok()) return members.status();

  size_t listed = 0;
  size_t bytes = 0;
  bool more = false;
  const auto collect = [&](const Agent& agent, const Core& core, Time now,
                           std::vector<AgentView>& views) {
    if (!std::ranges::all_of(*tests, [&](const Test& test) { return test(agent, now); }))
      return true;
    more = listed++ == *limit || bytes >= kMostViewedBytes;
    bytes += FootprintOf(agent);
    if (!more) views.emplace_back(agent, call.caller, core, now);
    return !more;
  };
  std::string json = R"({"agents":[)";
  std::string last;
  const auto write = [&](std::vector<AgentView>& views) {
    for (AgentView& view : views) {
      view.HideFrom(call.caller, call.config);
      view.AppendTo(json.back() == '[' ? json : json += ',', *members);
    }
    last = views.back().id();
    return true;
  };
  call.ScanViews<AgentView>(collect, write, call.request.Query("after").value_or(""), *match,
                            AmongWhich(call.request));
  json += ']';
  AppendMember(json, "next", UnlessEmpty(more ? last : ""));
  return JsonResponse(std::move(json += '}'));
}

Answer GetAgent(Call& call) {
  const absl::StatusOr<operations::AgentDetail> agent = operations::Describe(call, call.AgentId(2));
  if (!agent.ok()) return agent.status();
  // Output is large and can hold secrets, so listings leave it out. A store that cannot be read
  // must not hide the rest.
  std::string output;
  if (agent->has_output && agent->unstored_output) {
    output = *agent->unstored_output;
  } else if (agent->has_output) {
    call.backend.store.AwaitFolded(agent->view.id());
    output = ReadLastOutput(call.backend.store_address, agent->view.id()).value_or("");
  }
  Json json = agent->view.ToJson();
  json["output"] = OrNull(output);
  agent->settings.AddTo(json, call);
  Response response = JsonResponse(Dump(json));
  response.headers = fmt::format("ETag: {}\r\n", agent->settings.Etag(call));
  return response;
}

Answer AcknowledgeAgent(Call& call) {
  const absl::StatusOr<Time> as_of = call.AsOf();
  const absl::StatusOr<bool> fresh =
      as_of.ok() ? operations::Acknowledge(call, call.AgentId(2), *as_of) : as_of.status();
  if (!fresh.ok()) return fresh.status();
  return JsonResponse(*fresh ? R"({"acknowledged":true})"
                             : R"({"acknowledged":true,"already":true})");
}

Answer UnacknowledgeAgent(Call& call) {
  const absl::StatusOr<Time> as_of = call.AsOf();
  if (!as_of.ok()) return as_of.status();
  return IfDone(operations::Unacknowledge(call, call.AgentId(2), *as_of),
                R"({"acknowledged":false})");
}

Answer PauseAgent(Call& call) {
  const auto asked = ReadManualResume(call);
  const absl::StatusOr<bool> manual =
      asked.ok() ? operations::Pause(call, call.AgentId(2), *asked) : asked.status();
  if (!manual.ok()) return manual.status();
  return JsonResponse(Dump({{"paused", true}, {"manualResume", *manual}}));
}

Answer ResumeAgent(Call& call) {
  return IfDone(operations::Resume(call, call.AgentId(2)), R"({"paused":false})");
}

Answer ArchiveAgent(Call& call) {
  const std::optional<bool> purge = ParseBool(call.request.Query("purge").value_or("false"));
  if (!purge) return absl::InvalidArgumentError("purge: expected true or false");
  const std::string id = call.AgentId(2);
  return *purge ? IfDone(operations::Purge(call, id), R"({"archived":true,"purged":true})")
                : IfDone(operations::Archive(call, id), R"({"archived":true})");
}

}  // namespace heartwatch
