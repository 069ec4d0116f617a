#include "evaluator/store/runs.h"

#include "evaluator/base/json.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/archived.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"

namespace heartwatch {
namespace {

constexpr int64_t kAllEnded = INT64_MAX - 1;  // Past the number of any run of an archived agent.

using operations::OpenRuns;

absl::StatusOr<OpenRuns> FindOpenRuns(const Call& call) {
  absl::StatusOr<OpenRuns> open = operations::OpenRunsOf(call, call.AgentId(2));
  if (open.ok()) {
    call.AwaitRuns(call.AgentId(2));
    return open;
  }
  if (absl::Status archived = FindArchived(call, call.AgentId(2)); !archived.ok()) return archived;
  return OpenRuns{kAllEnded, {}};
}

std::string RunJson(const PastRun& row, bool open) {
  const EndedRun& run = row.run;
  Json json = NewObject();
  json["id"] = open ? Json() : Json(row.number);
  json["runId"] = OrNull(run.id);
  json["instance"] = OrNull(run.instance);
  json["slot"] = OrNull(run.slot);
  json["startedAt"] = OrNull(run.started);
  json["endedAt"] = OrNull(run.ended);
  json["durationSeconds"] = OrNull(DurationOf(run));
  json["outcome"] = open ? "running" : Name(run.outcome);
  json["exitCode"] = OrNull(run.exit_code);
  json["brokenRule"] = OrNull(run.broken_rule);
  json["message"] = OrNull(run.message);
  json["values"] = run.values;
  json["outputBytes"] = row.output_bytes;
  return Dump(json);
}

}  // namespace

Answer ListRuns(Call& call) {
  const absl::Status known = call.CheckQuery({"after", "limit"});
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit() : known;
  const absl::StatusOr<std::optional<int64_t>> after = limit.ok() ? call.After() : limit.status();
  absl::StatusOr<OpenRuns> open = after.ok() ? FindOpenRuns(call) : after.status();
  if (!open.ok()) return open.status();

  const int64_t before = after->value_or(INT64_MAX);
  const auto past = ReadRuns(call.backend.store_address, call.AgentId(2),
                             std::min(before, open->ended + 1), *limit + 1);
  if (!past.ok()) return past.status();
  std::vector<PastRun>& rows = open->runs;
  std::erase_if(rows, [&](const PastRun& row) { return row.number >= before; });
  rows.insert(rows.end(), past->begin(), past->end());

  std::vector<std::string> items;
  for (const PastRun& row : std::span(rows).first(std::min(rows.size(), *limit))) {
    items.push_back(RunJson(row, row.number > open->ended));
  }
  return Listing("runs", items,
                 rows.size() > *limit ? std::to_string(rows[*limit - 1].number) : "null");
}

Answer GetRunOutput(Call& call) {
  if (const absl::StatusOr<OpenRuns> open = FindOpenRuns(call); !open.ok()) return open.status();
  const auto output = ReadRunOutput(call.backend.store_address, call.AgentId(2),
                                    ParseInteger(call.request.path()[4]).value_or(0));
  if (!output.ok()) return output.status();
  if (const std::optional<std::string>& text = *output) {
    return JsonResponse(Dump({{"output", OrNull(*text)}}));
  }
  return absl::NotFoundError("no such run");
}

}  // namespace heartwatch
