// `explain`, `audit` and `check-config --against`.

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/inquiry/viewer.h"
#include "evaluator/load/draft.h"
#include "exporter/cli/check_config.h"
#include "exporter/cli/client.h"

namespace heartwatch {
namespace {

constexpr Duration kLongestReplay = 10min;

// The zone that `date` would print in, by a name that the server knows.
std::string OwnZone() {
  const char* variable = std::getenv("TZ");
  const std::string name =
      variable != nullptr ? Replace(variable, ":", "") : MachineZone().value_or("");
  return LoadZone(name).ok() ? name : "UTC";
}

void PrintPart(std::string_view title, const std::vector<std::string>& lines) {
  if (!lines.empty()) fmt::print("\n{}\n", title);
  for (const std::string& line : lines) fmt::print("  {}\n", OneLine(line));
}

// Of each item, the text at `pointer`.
std::vector<std::string> TextsOf(Client::Value list, const char* pointer = "") {
  std::vector<std::string> texts;
  for (const Client::Value item : list) texts.push_back(TextOf(item, pointer));
  return texts;
}

void PrintFinding(Client::Value finding) {
  const std::vector<std::string> agents = TextsOf(finding["agents"]);
  std::vector<std::string> lines{TextOf(finding, "/problem"), "Fix: " + TextOf(finding, "/fix")};
  std::string title = "[" + TextOf(finding, "/kind") + "]";
  if (!agents.empty())
    title += " " + ListedAsCode(agents, ParseInteger(TextOf(finding, "/agentCount")).value_or(0));
  PrintPart(OneLine(title), lines);
}

}  // namespace

absl::Status ExplainAgent(const ClientOptions& client, const std::string& id,
                          const std::string& at) {
  // The server reads a time with no offset in the zone that it is given.
  Client api(client);
  const absl::StatusOr<Client::Value> story =
      api.Call("GET", AgentPath(id) + "/explanation", {{"at", at}, {"timezone", OwnZone()}});
  if (!story.ok() || client.json) return PrintJson(story);
  fmt::print("{}\n", OneLine(TextOf(*story, "/summary")));
  for (const Client::Value part : (*story)["parts"])
    PrintPart(TextOf(part, "/title"), TextsOf(part["sentences"]));
  return absl::OkStatus();
}

absl::Status AuditService(const ClientOptions& client, const std::vector<std::string>& ignored) {
  Client api(client);
  const absl::StatusOr<Client::Value> audit =
      api.Call("GET", "/api/audit", {{"timezone", OwnZone()}});
  if (!audit.ok()) return audit.status();
  std::vector<Client::Value> findings;
  for (const Client::Value finding : (*audit)["findings"]) {
    if (!Contains(ignored, TextOf(finding, "/kind"))) findings.push_back(finding);
  }
  if (client.json) {
    PrintJson(audit).IgnoreError();
  } else {
    fmt::print("{}\n", findings.empty() ? "Nothing was found that would let a failure go unnoticed."
                                        : "These would let a failure go unnoticed, worst first.");
    std::ranges::for_each(findings, PrintFinding);
    std::vector<std::string> busiest;
    for (const Client::Value one : (*audit)["busiest"]) {
      const int64_t pages = ParseInteger(TextOf(one, "/pages")).value_or(0);
      busiest.push_back(
          fmt::format("{}: {}", AsCode(TextOf(one, "/agentId")), Counted(pages, "page")));
    }
    PrintPart("The agents that paged most in the last 30 days", busiest);
  }
  if (findings.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(Counted(std::ssize(findings), "finding"));
}

absl::Status CheckConfigAgainst(ClientOptions client, const std::string& file,
                                const std::string& days) {
  const ConfigSource source{file, ProcessEnvironment(), "", ""};
  const absl::StatusOr<CheckedFile> checked = LoadAndWarn(source);
  const auto draft = checked.ok() ? DraftOf(checked->yaml, source) : checked.status();
  if (!draft.ok()) return draft.status();
  client.timeout = kLongestReplay;
  Client api(client);
  const std::string query =
      "timezone=" + PercentEncode(OwnZone()) + (days.empty() ? "" : "&days=" + PercentEncode(days));
  const absl::StatusOr<Client::Value> review = api.SendText("POST", "/api/replay", *draft, query);
  if (!review.ok() || client.json) return PrintJson(review);

  fmt::print("{}\n", OneLine(TextOf(*review, "/summary")));
  std::vector<std::string> changes = TextsOf((*review)["changes"], "/text");
  if (changes.empty())
    changes.emplace_back("No agent is added, removed or rerouted, or has other rules.");
  PrintPart("What it changes", changes);
  std::vector<std::string> details = TextsOf((*review)["details"]);
  const auto count = [&](const char* pointer, const char* what) {
    return Counted(ParseInteger(TextOf(*review, pointer)).value_or(0), what);
  };
  details.push_back(fmt::format("{} and {} give {} now, and {} with this file.",
                                count("/runs", "run"), count("/outages", "outage"),
                                count("/pages/before", "page"), TextOf(*review, "/pages/after")));
  PrintPart("The replay", details);
  PrintPart("What the history cannot show", TextsOf((*review)["caveats"]));
  return absl::OkStatus();
}

}  // namespace heartwatch
