#include "exporter/api/slugs.h"
#include "exporter/healthchecks/check.h"
#include "exporter/healthchecks/fields.h"

namespace heartwatch::healthchecks {
namespace {

bool FitsQuery(const Agent& agent, const Call& call) {
  return std::ranges::all_of(call.request.query(), [&](const auto& parameter) {
    const auto& [name, value] = parameter;
    if (name == "tag") return Contains(SplitWords(agent.settings->tags), value);
    return name != "slug" || value.empty() || SlugOf(agent, call.config) == value;
  });
}

}  // namespace

// It has no pages, so each check is put into words only as it is sent.
Answer ListChecks(Call& call) {
  constexpr size_t kBytesAtATime = 64 << 10;
  const auto checks = std::make_shared<std::deque<Check>>();
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    if (agent.id != kSelfId && FitsQuery(agent, call)) checks->emplace_back(agent, core, now);
    return true;
  });
  Response response(200, kJsonType);
  response.stream = [checks, call](const Sink& sink) {
    std::string text = R"({"checks":[)";
    for (const Check& check : *checks) {
      text += (&check == &checks->front() ? "" : ",") + Dump(check.ToJson(call));
      if (text.size() >= kBytesAtATime && !sink(std::exchange(text, {}))) return;
    }
    sink(text + "]}\n");
  };
  return response;
}

Answer GetCheck(Call& call) {
  return AnswerWithCheck(call, [](Core&, const Agent&, Time) { return absl::OkStatus(); });
}

Answer DeleteCheck(Call& call) {
  std::optional<Check> deleted;
  const absl::Status status = WithCheck(call, [&](Core& core, const Agent& agent, Time now) {
    deleted.emplace(agent, core, now);
    return core.Archive(agent.id, now, call.caller.Who());
  });
  return status.ok() && deleted ? Answer(deleted->ToResponse(call)) : status;
}

Answer PauseCheck(Call& call) {
  return AnswerWithCheck(call, [&](Core& core, const Agent& agent, Time now) {
    return core.Pause(agent.id, ResumesManually(agent), call.caller.Who(), now);
  });
}

Answer ResumeCheck(Call& call) {
  return AnswerWithCheck(call, [&](Core& core, const Agent& agent, Time now) {
    if (!agent.paused_at) return absl::FailedPreconditionError("check is not paused");
    return core.Resume(agent.id, call.caller.Who(), now);
  });
}

}  // namespace heartwatch::healthchecks
