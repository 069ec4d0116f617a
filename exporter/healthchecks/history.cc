#include "evaluator/store/history.h"

#include "evaluator/fleet/availability.h"
#include "evaluator/store/runs.h"
#include "exporter/healthchecks/check_operations.h"
#include "exporter/ingest/ping.h"

namespace heartwatch::healthchecks {
namespace {

constexpr size_t kMostPings = 1000;

struct Ping {
  int64_t number;
  std::string_view type;
  Time at;
  std::string run_id;
  Via via;
  std::optional<Duration> duration{};
  int64_t body_of_run = 0;  // The run whose output is its body, if it has one.
  std::string body{};       // Or else this.
};

struct Pings {
  std::string agent;
  std::string url;         // Of the check.
  std::vector<Ping> list;  // Newest first.
};

// Side pings and the reports of runs are numbered apart. `side` is newest first, and the last of
// `count`. Where the ones before it are gone, the numbers of earlier reports cannot be known.
void Interleave(std::vector<Ping>& reports, std::vector<SidePing> side, int64_t count) {
  if (!side.empty() && side.back().number > 1) {
    std::erase_if(reports,
                  [&](const Ping& ping) { return ping.number <= side.back().after_report; });
  }
  for (Ping& report : reports) {
    const auto later = std::ranges::count_if(
        side, [&](const SidePing& ping) { return ping.after_report >= report.number; });
    report.number += count - later;
  }
  for (SidePing& ping : side) {
    reports.push_back({ping.after_report + ping.number, "log", ping.at, ping.run_id, ping.via,
                       std::nullopt, 0, std::move(ping.body)});
  }
}

absl::StatusOr<Pings> ReadPings(const Call& call) {
  const auto found = operations::FindWithRuns(call, call.request.path()[3]);
  if (!found.ok()) return found.status();
  Pings pings{found->check.id(), found->check.Url(call), {}};
  for (const Run& run : found->open)
    pings.list.push_back({run.report, "start", run.started, run.id, run.via});
  call.AwaitRuns(pings.agent);
  const std::string& store = call.backend.store_address;
  const auto runs = ReadRuns(store, pings.agent, found->ended + 1, kMostPings);
  auto side = runs.ok() ? ReadSidePings(store, pings.agent, found->side_pings) : runs.status();
  if (!side.ok()) return side.status();
  for (const auto& [number, run, output_bytes] : *runs) {
    if (run.started)
      pings.list.push_back({run.start_report, "start", *run.started, run.id, run.start_via});
    if (!run.ended) continue;
    pings.list.push_back({run.end_report,
                          run.outcome == RunOutcome::kSucceeded ? "success" : "fail", *run.ended,
                          run.id, run.end_via, DurationOf(run), output_bytes > 0 ? number : 0});
  }
  std::erase_if(pings.list, [](const Ping& ping) { return ping.number == 0; });
  Interleave(pings.list, *std::move(side), found->side_pings);
  std::ranges::sort(pings.list, std::greater(), &Ping::number);
  pings.list.resize(std::min(pings.list.size(), kMostPings));
  return pings;
}

absl::StatusOr<TimeRange> FlipRange(const Call& call) {
  constexpr int64_t kLatest = 10'000'000'000;
  std::map<std::string, int64_t> given;
  for (const auto& [name, most] :
       {std::pair{"seconds", int64_t{31'536'000}}, {"start", kLatest}, {"end", kLatest}}) {
    const std::string text = call.request.Query(name).value_or("");
    const int64_t number = given[name] = text.empty() ? 0 : ParseInteger(text).value_or(-1);
    if (number < 0 || number > most) {
      return absl::InvalidArgumentError(fmt::format("{}: expected from 0 to {}", name, most));
    }
  }
  TimeRange range{Time(given["start"] * 1s), given["end"] == 0 ? kNever : Time(given["end"] * 1s)};
  if (given["seconds"] != 0) {
    range.from = std::max(range.from, call.Wall() - given["seconds"] * 1s);
  }
  return range;
}

// Whether the check is up after the event, if that is a change of its status.
std::optional<bool> UpAfter(const Json& event, bool waits_for_first) {
  using enum EventType;
  const std::optional<EventType> type = ParseName<EventType>(event.value("type", ""));
  if (type == kResumed) return !waits_for_first || event.value("detail", "") != kResumedOnRequest;
  if (type == kRecovered || type == kDown || type == kPaused) return type == kRecovered;
  return std::nullopt;
}

}  // namespace

// Where a ping came from is not kept.
Answer ListPings(Call& call) {
  const absl::StatusOr<Pings> pings = ReadPings(call);
  if (!pings.ok()) return pings.status();
  Json list = Json::array();
  for (const Ping& ping : pings->list) {
    Json& json = list.emplace_back(NewObject());
    json["type"] = ping.via.ignored ? "ign" : ping.type;
    json["date"] = IsoTime(ping.at, /*with_fraction=*/true);
    json["n"] = ping.number;
    for (const char* unknown : {"scheme", "remote_addr"}) json[unknown] = "";
    json["method"] = ping.via.method;
    json["ua"] = ping.via.user_agent;
    json["rid"] = IsUuid(ping.run_id) ? Json(ping.run_id) : Json();
    json["body_url"] = OrNull(ping.body_of_run == 0 && ping.body.empty()
                                  ? ""
                                  : fmt::format("{}/pings/{}/body", pings->url, ping.number));
    if (ping.duration) json["duration"] = static_cast<double>(*ping.duration / 10ms) / 100;
  }
  return JsonResponse(Dump({{"pings", list}}));
}

Answer GetPingBody(Call& call) {
  const absl::StatusOr<Pings> pings = ReadPings(call);
  if (!pings.ok()) return pings.status();
  const auto ping = std::ranges::find(pings->list, ParseInteger(call.request.path()[5]).value_or(0),
                                      &Ping::number);
  if (ping == pings->list.end()) return absl::NotFoundError("no such body");
  std::string text = ping->body;
  if (ping->body_of_run != 0) {
    const auto output = ReadRunOutput(call.backend.store_address, pings->agent, ping->body_of_run);
    if (!output.ok()) return output.status();
    text = output->value_or("");
  }
  if (text.empty()) return absl::NotFoundError("no such body");
  return Response(200, kTextType, std::move(text));
}

Answer ListFlips(Call& call) {
  const absl::StatusOr<Check> check = operations::Find(call, call.request.path()[3]);
  const absl::StatusOr<TimeRange> range = check.ok() ? FlipRange(call) : check.status();
  if (!range.ok()) return range.status();
  HistoryQuery query;
  query.agent = check->id();
  query.newest_first = true;
  query.limit = 10'000;
  call.AwaitHistory();
  const auto events = ReadEvents(call.backend.store_address, query);
  if (!events.ok()) return events.status();

  Json flips = Json::array();
  Time went_down = kNever;
  for (const std::string& text : events->items) {
    const Json event = Json::parse(text);
    const Time at = ParseTimestamp(event.value("at", "")).value_or(Timestamp()).time;
    const std::optional<bool> up = UpAfter(event, check->settings().wait_for_first);
    // A failed run can end a pause, and then the check was never up.
    const bool never_up = event["type"] == Name(EventType::kResumed) && at == went_down;
    if (event["type"] == Name(EventType::kDown)) went_down = at;
    if (!up || never_up || at < range->from || at >= range->to) continue;
    flips.push_back({{"timestamp", IsoTime(at)}, {"up", *up ? 1 : 0}});
  }
  return JsonResponse(Dump({{"flips", flips}}));
}

}  // namespace heartwatch::healthchecks
