#include "exporter/healthchecks/sent.h"

#include <fmt/core.h>

#include "evaluator/config/declarations.h"
#include "exporter/ingest/json_fields.h"

namespace heartwatch::healthchecks {
namespace {

using Element = simdjson::dom::element;

// What is wrong with a value, or nothing.
using Fault = std::string_view;

template <size_t kMostCharacters>
Fault Text(Element value) {
  if (!value.is_string()) return "is not a string";
  std::string_view rest = value;
  for (size_t count = 0; count < kMostCharacters && !rest.empty(); ++count) TakeCharacter(rest);
  return rest.empty() ? "" : "is too long";
}

Fault Flag(Element value) { return value.is_bool() ? "" : "is not a boolean"; }

Fault Period(Element value) {
  if (!value.is_int64()) return "is not a number";
  if (int64_t(value) < 60) return "is too small";
  return int64_t(value) > 31'536'000 ? "is too large" : "";
}

Fault ShortText(Element value, bool (*fits)(std::string_view), Fault otherwise) {
  const Fault fault = Text<100>(value);
  return !fault.empty() || fits(value) ? fault : otherwise;
}

bool IsSchedule(std::string_view text) {
  const std::vector<std::string> lines = LinesOf(text);
  const Time since = Time(std::chrono::sys_days(std::chrono::year(2000) / 1 / 1));
  return !lines.empty() && std::ranges::all_of(lines, [&](const std::string& line) {
    const auto schedule = IsCron(text) ? Schedule::FromCron(line) : Schedule::FromOnCalendar(line);
    return schedule.ok() && schedule->CheckFor(Scheduler::kDebian).ok() &&
           schedule->Next(since) != kNever;
  });
}

Fault UniqueFields(Element value) {
  if (!value.is_array()) return "is not an array";
  for (const Element item : value) {
    if (!item.is_string() ||
        !Contains(Names("name", "slug", "tags", "timeout", "grace"), std::string_view(item))) {
      return "has unexpected value";
    }
  }
  return "";
}

struct SentField {
  const char* name;
  Fault (*check)(Element);
};

constexpr auto kSentFields = std::to_array<SentField>({
    {"channels", Text<kMaxDeclarationBytes>},
    {"desc", Text<kMaxDeclarationBytes>},
    {"failure_kw", Text<200>},
    {"filter_body", Flag},
    {"filter_default_fail", Flag},
    {"filter_http_body", Flag},
    {"filter_subject", Flag},
    {"grace", Period},
    {"manual_resume", Flag},
    {"methods",
     [](Element value) {
       return ShortText(
           value, [](std::string_view text) { return text.empty() || text == "POST"; },
           "has unexpected value");
     }},
    {"name", Text<100>},
    {"schedule",
     [](Element value) {
       return ShortText(value, IsSchedule, "is not a valid cron or OnCalendar expression");
     }},
    {"slug", [](Element value) { return ShortText(value, IsSlug, "does not match pattern"); }},
    {"start_kw", Text<200>},
    {"subject", Text<200>},
    {"subject_fail", Text<200>},
    {"success_kw", Text<200>},
    {"tags", Text<500>},
    {"timeout", Period},
    {"tz",
     [](Element value) {
       return ShortText(
           value, [](std::string_view name) { return LoadZone(std::string(name)).ok(); },
           "is not a valid timezone");
     }},
    {"unique", UniqueFields},
});

absl::Status Invalid(std::string_view what, Fault fault) {
  return absl::InvalidArgumentError(fmt::format("json validation error: {} {}", what, fault));
}

void ReplaceDeprecated(Json& sent) {
  if (!sent.contains("subject") && !sent.contains("subject_fail")) return;
  Json meant{
      {"filter_subject", !(sent.value("subject", "") + sent.value("subject_fail", "")).empty()}};
  if (sent.contains("subject")) meant["success_kw"] = sent["subject"];
  if (sent.contains("subject_fail")) meant["failure_kw"] = sent["subject_fail"];
  meant.update(sent);
  sent = std::move(meant);
}

}  // namespace

bool IsCron(std::string_view schedule) {
  return LinesOf(schedule).size() == 1 && SplitWords(Trim(schedule)).size() == 5;
}

std::vector<std::string> LinesOf(std::string_view schedule) {
  std::vector<std::string> lines;
  while (!Trim(schedule).empty()) {
    const size_t end = schedule.find('\n', schedule.find_first_not_of(" \t\r\n"));
    const bool last = end == std::string_view::npos || Trim(schedule.substr(end)).empty();
    schedule.remove_prefix(
        lines.emplace_back(last ? schedule : schedule.substr(0, end + 1)).size());
  }
  return lines;
}

absl::StatusOr<Json> ReadSent(std::string_view text) {
  JsonReader reader;
  const absl::StatusOr<Element> body = reader.Parse(Trim(text).empty() ? "{}" : text);
  if (!body.ok()) return absl::InvalidArgumentError("could not parse request body");
  Json sent = Json::object();
  if (body->is_null()) return sent;
  if (!body->is_object()) return Invalid("value", "is not an object");
  for (const auto& [name, check] : kSentFields) {
    Element value;
    if ((*body)[name].get(value) != simdjson::SUCCESS) continue;
    if (const Fault fault = check(value); !fault.empty()) return Invalid(name, fault);
    sent[name] = Json::parse(simdjson::minify(value));
  }
  ReplaceDeprecated(sent);
  return sent;
}

}  // namespace heartwatch::healthchecks
