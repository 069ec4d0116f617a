#include "evaluator/base/json.h"
#include "evaluator/store/runs.h"
#include "exporter/api/agent_view.h"
#include "exporter/api/archived.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/api/settings_view.h"
#include "exporter/ingest/packet.h"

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
      {"state", "condition", "status", "kind", "reason", "match", "q", "limit", "after"});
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

absl::StatusOr<bool> ReadManualResume(const Call& call) {
  if (absl::Status known = call.CheckQuery({"manual_resume"}); !known.ok()) return known;
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  const auto members = ReadMembers(Trim(*body).empty() ? "{}" : *body, Names("manual_resume"));
  if (!members.ok()) return members.status();
  const std::string text = call.request.Query("manual_resume").value_or(members->front());
  if (const std::optional<bool> manual = text.empty() ? false : ParseBool(text)) return *manual;
  return absl::InvalidArgumentError("manual_resume: expected true or false");
}

Answer PurgeAgent(const Call& call) {
  const std::string id = call.AgentId(2);
  const auto purge = [&](Core& core, Time now) { return core.Purge(id, now, call.caller.Who()); };
  absl::Status status =
      call.ChangeAgent([&](Core& core, const Agent&, Time now) { return purge(core, now); });
  if (absl::IsNotFound(status)) {
    status = FindArchived(call, id);
    if (status.ok() && !call.caller.Controls(call.config.TenantsOf(id)))
      status = absl::PermissionDeniedError("another tenant also lists this agent");
    if (status.ok()) status = call.Commit(purge);
  }
  if (!status.ok()) return status;
  return JsonResponse(R"({"archived":true,"purged":true})");
}

}  // namespace

Answer ListAgents(Call& call) {
  const absl::StatusOr<std::vector<Test>> tests = ReadFilters(call);
  const absl::StatusOr<size_t> limit = tests.ok() ? call.Limit() : tests.status();
  if (!limit.ok()) return limit.status();

  std::deque<AgentView> views;
  bool more = false;
  const auto collect = [&](const Agent& agent, const Core& core, Time now) {
    if (!std::ranges::all_of(*tests, [&](const Test& test) { return test(agent, now); }))
      return true;
    more = views.size() == *limit;
    if (!more) views.emplace_back(agent, core, now).HideFrom(call.caller, call.config);
    return !more;
  };
  call.ScanAgents(collect, call.request.Query("after").value_or(""),
                  Composed(call.request.Query("match").value_or("")), AmongWhich(call.request));
  std::vector<std::string> items;
  items.reserve(views.size());
  for (const AgentView& view : views) items.push_back(Dump(view.ToJson()));
  return Listing("agents", items, more ? Dump(views.back().id()) : "null");
}

Answer GetAgent(Call& call) {
  bool has_output = false;
  Output unstored;
  std::optional<SettingsView> settings;
  const absl::StatusOr<AgentView> view =
      call.backend.engine.With([&](const Core& core, Time now) -> absl::StatusOr<AgentView> {
        const absl::StatusOr<const Agent*> agent = call.FindAgent(core);
        if (!agent.ok()) return agent.status();
        has_output = (*agent)->work->output_digest != 0;
        unstored = core.fleet().logbook().UnstoredOutput((*agent)->id);
        settings.emplace(**agent, core);
        AgentView seen(**agent, core, now);
        seen.HideFrom(call.caller, call.config);
        return seen;
      });
  if (!view.ok()) return view.status();
  // Output is large and can hold secrets, so listings leave it out. A store that cannot be read
  // must not hide the rest.
  std::string output;
  if (has_output) {
    output =
        unstored ? *unstored : ReadLastOutput(call.backend.store_address, view->id()).value_or("");
  }
  Json json = view->ToJson();
  json["output"] = OrNull(output);
  settings->AddTo(json, call);
  return JsonResponse(Dump(json));
}

Answer AcknowledgeAgent(Call& call) {
  const absl::Status status = call.ChangeAgent([&](Core& core, const Agent& agent, Time now) {
    return core.Acknowledge(agent.id, "through the API", call.caller.name, now);
  });
  if (!status.ok()) return status;
  return JsonResponse(R"({"acknowledged":true})");
}

Answer PauseAgent(Call& call) {
  const absl::StatusOr<bool> manual = ReadManualResume(call);
  if (!manual.ok()) return manual.status();
  const absl::Status status = call.ChangeAgent([&](Core& core, const Agent& agent, Time now) {
    return core.Pause(agent.id, *manual, call.caller.name, now);
  });
  if (!status.ok()) return status;
  return JsonResponse(Dump({{"paused", true}, {"manualResume", *manual}}));
}

Answer ResumeAgent(Call& call) {
  const absl::Status status = call.ChangeAgent([&](Core& core, const Agent& agent, Time now) {
    return core.Resume(agent.id, call.caller.name, now);
  });
  if (!status.ok()) return status;
  return JsonResponse(R"({"paused":false})");
}

Answer ArchiveAgent(Call& call) {
  const std::optional<bool> purge = ParseBool(call.request.Query("purge").value_or("false"));
  if (!purge) return absl::InvalidArgumentError("purge: expected true or false");
  if (*purge) return PurgeAgent(call);
  const absl::Status status = call.ChangeAgent([&](Core& core, const Agent& agent, Time now) {
    return core.Archive(agent.id, now, call.caller.Who());
  });
  if (!status.ok()) return status;
  return JsonResponse(R"({"archived":true})");
}

}  // namespace heartwatch
