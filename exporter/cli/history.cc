#include <fmt/core.h>

#include <cmath>

#include "evaluator/base/text.h"
#include "exporter/api/report_csv.h"
#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

std::string LengthCell(const std::string& seconds) {
  const absl::StatusOr<Duration> length = ParseDuration(seconds);
  if (!length.ok()) return "";
  return FormatDuration(*length < 10s ? *length : *length - *length % 1s);
}

Row RunCells(Client::Value run) {
  const auto text = [&](std::string_view pointer) { return TextOf(run, pointer); };
  std::vector<std::string> details;
  for (const auto [name, value] : simdjson::dom::object(run["values"])) {
    details.push_back(fmt::format("{}={}", name, double(value)));
  }
  if (!text("/instance").empty()) details.push_back("on " + text("/instance"));
  for (const char* words : {"/brokenRule", "/message"}) {
    if (!text(words).empty()) details.push_back(text(words));
  }
  return {text("/id"),        text("/outcome"),   text("/slot"),
          text("/startedAt"), text("/endedAt"),   LengthCell(text("/durationSeconds")),
          text("/exitCode"),  Join(details, ", ")};
}

Row ReportCells(Client::Value agent) {
  const auto text = [&](std::string_view pointer) { return TextOf(agent, pointer); };
  const std::optional<double> uptime = ParseNumber(text("/uptime"));
  // Rounded down, so that 100% means that it was never down.
  return {text("/agentId"),
          uptime ? fmt::format("{:.3f}%", std::floor(*uptime * 1e5) / 1e3) : "",
          text("/incidents"),
          LengthCell(text("/timeToAcknowledgeSeconds")),
          LengthCell(text("/timeToRecoverSeconds")),
          text("/runs"),
          text("/failedRuns"),
          text("/missedRuns"),
          LengthCell(text("/usualDurationSeconds")),
          LengthCell(text("/latestDurationSeconds")),
          LengthCell(text("/earlierDurationSeconds")),
          LengthCell(text("/recentDurationSeconds"))};
}

absl::Status PrintListing(const ClientOptions& client, const Client::Listed& listed,
                          const Parameters& query, const Row& heading, Row (*cells)(Client::Value),
                          size_t most) {
  Client api(client);
  if (client.json) return api.PrintListJson(listed, query, most);
  std::vector<Row> rows{heading};
  const auto add = [&](Client::Value item) { rows.push_back(cells(item)); };
  absl::Status status = api.List(listed, query, add, most).status();
  if (status.ok()) PrintTable(rows);
  return status;
}

absl::Status PrintOutput(const ClientOptions& client, const std::string& path) {
  Client api(client);
  const absl::StatusOr<Client::Value> answer = api.Call("GET", path);
  if (client.json || !answer.ok()) return PrintJson(answer);
  const std::string output = TextOf(*answer, "/output");
  fmt::print("{}{}", output, output.empty() || output.ends_with('\n') ? "" : "\n");
  return absl::OkStatus();
}

}  // namespace

absl::Status Runs(const ClientOptions& client, const std::string& id, Parameters flags) {
  const std::string path = AgentPath(id) + "/runs";
  if (const std::string& run = flags["output"]; !run.empty()) {
    if (!IsDigits(run)) return absl::InvalidArgumentError("--output: expected a run's number");
    return PrintOutput(client, fmt::format("{}/{}/output", path, run));
  }
  const absl::StatusOr<size_t> limit = LimitOf(flags["limit"]);
  if (!limit.ok()) return limit.status();
  return PrintListing(client, {path, "runs"}, {},
                      {"RUN", "OUTCOME", "SLOT", "STARTED", "ENDED", "TOOK", "EXIT", "DETAIL"},
                      RunCells, *limit);
}

absl::Status Report(const ClientOptions& client, const Parameters& query, bool csv) {
  const Client::Listed listed{"/api/report", "agents"};
  if (!csv) {
    return PrintListing(client, listed, query,
                        {"AGENT", "UPTIME", "INCIDENTS", "TO ACK", "TO RECOVER", "RUNS", "FAILED",
                         "MISSED", "USUAL", "LATEST", "EARLIER", "RECENT"},
                        ReportCells, SIZE_MAX);
  }
  std::string text = ReportCsvHeading();
  const auto add = [&](Client::Value agent) {
    text += ReportCsvLine(
        [&](std::string_view field) { return TextOf(agent, fmt::format("/{}", field)); });
  };
  absl::Status status = Client(client).List(listed, query, add).status();
  if (status.ok()) fmt::print("{}", text);
  return status;
}

}  // namespace heartwatch
