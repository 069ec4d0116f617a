// The answer of Healthchecks' `GET /api/v3/checks/`, or of an earlier version.

#include <fmt/core.h>

#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "exporter/healthchecks/sent.h"
#include "exporter/import/kinds.h"
#include "exporter/ingest/ping.h"

namespace heartwatch {
namespace {

using Check = simdjson::dom::element;

constexpr size_t kLongestAnswer = 32 << 20;

bool IsOn(Check check, std::string_view field) { return TextOf(check, field) == "true"; }

// Older versions give the UUID only inside URLs, and a read-only key gets none.
std::string UuidOf(Check check) {
  for (const std::string_view field : {"/uuid", "/ping_url", "/update_url"}) {
    const std::string text = WithoutTrailingSlash(TextOf(check, field));
    const std::string last = text.substr(text.rfind('/') + 1);
    if (IsUuid(last)) return Lower(last);
  }
  return "";
}

// Returns whether the check has a schedule or a timeout.
bool ReadCheckSchedule(Check check, FoundJob& job) {
  const std::string schedule = TextOf(check, "/schedule");
  for (const std::string& line : healthchecks::LinesOf(schedule))
    job.expressions.emplace_back(Trim(line));
  if (job.expressions.empty()) {
    const absl::StatusOr<Duration> period = ParseDuration(TextOf(check, "/timeout"));
    if (!period.ok()) return false;
    job.rules.Set("interval", *period);
  } else {
    const bool cron = healthchecks::IsCron(schedule);  // Healthchecks reads cron as Debian does.
    job.dialect = cron ? "cron" : "on_calendar";
    if (cron) job.rules.Set("scheduler", "debian");
    const std::string zone = TextOf(check, "/tz");
    job.rules.Set("timezone", zone.empty() ? "UTC" : zone);
  }
  const absl::StatusOr<Duration> grace = ParseDuration(TextOf(check, "/grace"));
  job.rules.Set("grace", grace.value_or(kUsualGrace));
  // To Healthchecks, the grace is also how long a run may take.
  if (grace.value_or(kUsualGrace) > 0s) job.rules.Set("max_runtime", grace.value_or(kUsualGrace));
  if (!grace.ok()) job.notes.emplace_back("its 'grace' is no number of seconds, so it has an hour");
  return true;
}

void ReadCheckFilters(Check check, FoundJob& job) {
  if (TextOf(check, "/methods") == "POST") job.rules.TurnOn("post_only");
  if (IsOn(check, "/filter_subject") || IsOn(check, "/filter_body")) {
    job.notes.emplace_back("it takes pings by email, which heartwatch does not: use its ping URL");
  }
  // Keywords that are only for email would make heartwatch ignore good pings.
  if (!IsOn(check, "/filter_http_body")) return;
  job.rules.Set("failure_words", TextOf(check, "/failure_kw"));
  job.rules.Set("success_words", TextOf(check, "/success_kw"));
  job.rules.Set("start_words", TextOf(check, "/start_kw"));
  if (IsOn(check, "/filter_default_fail")) job.rules.TurnOn("fail_without_words");
}

void ReadCheckState(Check check, FoundJob& job) {
  const std::string status = TextOf(check, "/status");
  const bool manual = IsOn(check, "/manual_resume");
  if (manual) job.rules.TurnOn("manual_resume");
  if (status == "paused" && manual) return job.Mute("it is paused until someone resumes it");
  if (status == "paused" || status == "new") job.rules.TurnOn("wait_for_first");
  if (status == "paused") job.notes.emplace_back("it is paused, so it waits for its next ping");
  if (status == "down") {
    job.notes.emplace_back("it is down now, but is paged only when it next fails or is late");
  }
}

void ReadCheck(Check check, const std::string& origin, Findings& found) {
  FoundJob job;
  const std::string name = OneLine(TextOf(check, "/name"));
  const std::string slug = TextOf(check, "/slug");
  job.origin = origin;
  job.key = UuidOf(check);
  job.id = slug.empty() ? name : slug;
  if (job.id.empty()) job.id = "check";
  if (!slug.empty()) job.claim = FoundJob::Claim::kSlug;
  if (!ReadCheckSchedule(check, job)) {
    return found.LeaveOut(origin, "it has neither a 'timeout' nor a 'schedule'");
  }
  job.details.Set("name", name);
  job.details.Set("slug", slug);
  job.details.Set("tags", OneLine(TextOf(check, "/tags")));
  job.details.Set("description", TextOf(check, "/desc"));
  ReadCheckFilters(check, job);
  ReadCheckState(check, job);
  if (job.key.empty()) {
    job.notes.emplace_back(
        "it has no UUID, so its ping URL is lost: list with a read-write API key");
  }
  if (std::string_view to; check["channels"].get(to) == simdjson::SUCCESS && to.empty()) {
    job.notes.emplace_back(
        "it had no integrations: if it should page nobody, it needs 'escalation: none'");
  }
  found.jobs.push_back(std::move(job));
}

}  // namespace

absl::Status ReadHealthchecks(const std::string& source, Findings& found) {
  const absl::StatusOr<std::string> text = ReadSourceText(source, kLongestAnswer);
  if (!text.ok()) return text.status();
  const std::string name = NameOfSource(source);
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(
        fmt::format("{}: {}: expected the answer of GET /api/v3/checks/", name, why));
  };
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(*text).get(root) != simdjson::SUCCESS) return refuse("not JSON, or cut off");
  if (const std::string error = TextOf(root, "/error"); !error.empty()) {
    return refuse(fmt::format("Healthchecks answered '{}'", Shorten(OneLine(error), 100)));
  }
  // The list alone is what `jq .checks` leaves.
  simdjson::dom::array checks;
  if (root.get(checks) != simdjson::SUCCESS && root["checks"].get(checks) != simdjson::SUCCESS) {
    return refuse("no list of 'checks'");
  }
  if (checks.size() > kMostJobs) return TooManyJobs();
  size_t number = 0;
  for (const Check check : checks) {
    const std::string title = Shorten(OneLine(TextOf(check, "/name")), 60);
    ReadCheck(check, fmt::format("check {}{}", ++number, title.empty() ? "" : ", " + title), found);
  }
  found.Note(name, "integrations and past pings are not carried over: add receivers");
  return absl::OkStatus();
}

}  // namespace heartwatch
