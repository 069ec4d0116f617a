// Why an agent pages or does not, what would go unnoticed, and what a change would do.

#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/inquiry/review.h"
#include "evaluator/inquiry/story.h"
#include "evaluator/load/includes.h"
#include "exporter/api/handlers.h"
#include "exporter/api/inquiry_operations.h"
#include "exporter/api/refusals.h"

namespace heartwatch {
namespace {

constexpr Duration kFurthestQuestion = 10 * 365 * 24h;
constexpr Duration kScrapedLately = 10min;
constexpr Duration kRefusedLately = 7 * 24h;
constexpr size_t kRefusalsTold = 3;
constexpr int64_t kUsualReplayDays = 30;
constexpr size_t kMostReplayedListed = 1000;

absl::StatusOr<Viewer> ViewerOf(const Call& call) {
  const absl::StatusOr<absl::TimeZone> zone = call.Zone();
  if (!zone.ok()) return zone.status();
  call.AwaitHistory();
  return Viewer(call.config, call.caller.reader(), *zone, call.Wall());
}

absl::StatusOr<std::optional<Time>> MomentOf(const Call& call, Time wall) {
  const std::optional<std::string> text = call.request.Query("at");
  if (!text) return std::nullopt;
  const absl::StatusOr<Time> at = ParseTimeIn(*text, call.Zone().value_or(absl::UTCTimeZone()));
  if (!at.ok()) return Explained("at", at.status());
  if (std::chrono::abs(*at - wall) > kFurthestQuestion)
    return absl::InvalidArgumentError("at: at most ten years from now");
  return *at;
}

Json StoryJson(const AgentStory& story) {
  Json json{{"summary", story.summary},
            {"parts", Json::array()},
            {"told", Json::array()},
            {"forecast", Json()}};
  for (const auto& [title, sentences] : story.parts)
    json["parts"].push_back({{"title", title}, {"sentences", sentences}});
  for (const PastNotification& row : story.told) {
    json["told"].push_back({{"at", FormatTime(row.finished_at.value_or(row.queued_at))},
                            {"receiver", row.receiver},
                            {"agentId", row.agent},
                            {"notification", row.notice},
                            {"urgency", row.urgency},
                            {"state", row.progress}});
  }
  if (!story.forecast) return json;
  Json& forecast = json["forecast"] = Json::array();
  for (const Forecast::Page& page : story.forecast->pages) {
    forecast.push_back({{"at", FormatTime(page.at)},
                        {"receiver", page.receiver},
                        {"agentId", page.about},
                        {"notification", Name(page.notice)},
                        {"urgency", Name(page.urgency)}});
  }
  return json;
}

// A client tries again by itself when heartwatch is unavailable.
void AuditRefusals(const Call& call, const Viewer& viewer, Audit& audit) {
  for (const auto& [report, first_at, last_at, count] : VisibleRefusals(call)) {
    if (report.cause == RefusalCause::kUnavailable || last_at + kRefusedLately < viewer.wall())
      continue;
    audit.Add(Weakness::kRefusedReports,
              fmt::format("Reports are refused: {}.", AsCode(report.error)),
              "Correct the job's URL, token or report. `GET /api/refusals` says who sent them.",
              report.agent);
  }
}

Json BeforeAndAfter(const PageCounts& pages) { return {{"before", pages[0]}, {"after", pages[1]}}; }

Json ReviewJson(const Review& review, const Span& range) {
  Json json{{"summary", review.summary},        {"from", FormatTime(range.began())},
            {"to", FormatTime(range.ended)},    {"runs", review.replay.runs},
            {"outages", review.replay.outages}, {"pages", BeforeAndAfter(review.replay.pages)},
            {"changes", Json::array()},         {"agents", Json::array()},
            {"details", review.details},        {"caveats", review.caveats}};
  for (const SettingsChange& change : review.changes) {
    json["changes"].push_back({{"kind", Name(change.kind)},
                               {"agents", change.agents},
                               {"agentCount", change.count},
                               {"text", ChangeInWords(change)}});
  }
  for (const AgentReplay& agent : review.replay.agents) {
    if (json["agents"].size() == kMostReplayedListed) break;
    json["agents"].push_back({{"agentId", agent.id},
                              {"pages", BeforeAndAfter(agent.pages)},
                              {"unpagedIncidents", agent.lost.size()},
                              {"newIncidents", agent.added.size()}});
  }
  return json;
}

Answer AnswerWithReview(Call& call, const std::string& only,
                        absl::FunctionRef<absl::StatusOr<Proposal>()> propose) {
  const std::optional<std::string> given = call.request.Query("days");
  const int64_t kept = std::max<int64_t>(call.config.event_retention / 24h, 1);
  const int64_t days = given ? ParseInteger(*given).value_or(0) : std::min(kUsualReplayDays, kept);
  if (days < 1 || days > kept)
    return absl::InvalidArgumentError(
        fmt::format("days: expected 1 to {}, which is how long history is kept", kept));
  const absl::StatusOr<ReadSlots::Slot> slot = call.backend.read_slots.Take(call.caller.tenant);
  if (!slot.ok()) return slot.status();
  const MutexLock one_at_a_time(call.backend.replays.Of(call.caller.tenant));
  const absl::StatusOr<Viewer> viewer = ViewerOf(call);
  absl::StatusOr<Proposal> proposal = viewer.ok() ? propose() : viewer.status();
  if (!proposal.ok()) return proposal.status();
  proposal->range = {viewer->wall(), days * 24h};
  call.AwaitRuns();
  const absl::StatusOr<Review> review =
      ReviewProposal(*proposal, only, *viewer, ReaderAt(call.backend.store_address));
  if (!review.ok()) return review.status();
  return JsonResponse(Dump(ReviewJson(*review, proposal->range)));
}

}  // namespace

Answer GetExplanation(Call& call) {
  const absl::Status known = call.CheckQuery({"at", "timezone"});
  const absl::StatusOr<Viewer> viewer = known.ok() ? ViewerOf(call) : known;
  const auto at = viewer.ok() ? MomentOf(call, viewer->wall()) : viewer.status();
  if (!at.ok()) return at.status();
  const std::string id = call.AgentId(2);
  if (!viewer->SeesAgent(id)) return absl::NotFoundError("no such agent");
  call.AwaitRuns(id);
  Question question{id, *at, operations::TakeExcerpt(call, id)};
  for (const auto& [report, first_at, last_at, count] : VisibleRefusals(call, id)) {
    if (question.refusals.size() == kRefusalsTold) break;
    question.refusals.push_back(fmt::format("heartwatch refused {}, the last on {}: {}.",
                                            Counted(count, "report"), viewer->When(last_at),
                                            AsCode(report.error)));
  }
  const absl::StatusOr<AgentStory> story =
      Explain(question, *viewer, ReaderAt(call.backend.store_address));
  if (!story.ok()) return story.status();
  Json json{{"agentId", id},
            {"at", FormatTime(at->value_or(viewer->wall()))},
            {"watched", question.excerpt.has_value()}};
  json.update(StoryJson(*story));
  return JsonResponse(Dump(json));
}

Answer GetAudit(Call& call) {
  const absl::Status known = call.CheckQuery({"timezone"});
  const absl::StatusOr<Viewer> viewer = known.ok() ? ViewerOf(call) : known;
  if (!viewer.ok()) return viewer.status();
  Audit audit(*viewer);
  operations::ShowCore(call, audit);
  AuditRefusals(call, *viewer, audit);
  audit.LookAtWatchers(call.backend.scraped_at.load() + kScrapedLately > viewer->wall());
  if (viewer->SeesAll() && !call.backend.store.Healthy())
    audit.Add(Weakness::kOwnTrouble, "The store is failing, so a restart would lose pages.",
              "See heartwatch's log.");
  if (const std::string error = call.backend.telemetry.ReloadError();
      viewer->SeesAll() && !error.empty()) {
    audit.Add(
        Weakness::kOwnTrouble,
        fmt::format("The last reload was refused, so the file is not in force: {}.", AsCode(error)),
        "Mend the file, and reload.");
  }
  const absl::StatusOr<Traffic> traffic =
      ReadStore(call.backend.store_address, [&](Database& database) {
        return ReadTraffic(database, viewer->wall() - Audit::kBusiestOver);
      });
  if (!traffic.ok()) return traffic.status();
  audit.LookAtTraffic(*traffic);

  Json json{{"findings", Json::array()}, {"busiest", Json::array()}};
  for (const AuditFinding& finding : audit.Findings()) {
    json["findings"].push_back({{"kind", Name(finding.kind)},
                                {"problem", finding.problem},
                                {"fix", finding.fix},
                                {"agents", finding.agents},
                                {"agentCount", finding.count}});
  }
  for (const auto& [id, pages] : BusiestAgents(*traffic, *viewer))
    json["busiest"].push_back({{"agentId", id}, {"pages", pages}});
  return JsonResponse(Dump(json));
}

Answer ReplayConfig(Call& call) {
  const absl::StatusOr<std::string> draft = call.request.ReadBody(kMaxFileBytes);
  if (!draft.ok()) return draft.status();
  return AnswerWithReview(call, "", [&] { return operations::Propose(call, *draft); });
}

Answer ReplayDeclaration(Call& call) {
  const std::string id = call.AgentId(2);
  const absl::StatusOr<Declaration> declaration = DeclarationIn(call, id);
  if (!declaration.ok()) return declaration.status();
  return AnswerWithReview(call, id, [&] { return operations::Propose(call, id, *declaration); });
}

}  // namespace heartwatch
