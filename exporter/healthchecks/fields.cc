#include "exporter/healthchecks/fields.h"

#include "evaluator/config/declarations.h"
#include "exporter/api/agent_operations.h"
#include "exporter/healthchecks/channels.h"
#include "exporter/healthchecks/sent.h"

namespace heartwatch::healthchecks {
namespace {

struct Words {
  const char* field;
  const char* setting;
  std::vector<std::string> Settings::*in_force;
};
constexpr std::array<Words, 3> kWords{{{"start_kw", "start_words", &Settings::start_words},
                                       {"success_kw", "success_words", &Settings::success_words},
                                       {"failure_kw", "failure_words", &Settings::failure_words}}};

// These have no setting, or none while they have no effect, so they are the declaration's notes.
constexpr std::array kFlags{"filter_subject", "filter_body", "filter_http_body",
                            "filter_default_fail"};

int64_t WholeSeconds(Duration length) {
  return std::chrono::ceil<std::chrono::seconds>(length).count();
}

std::string NoteOf(const Declaration* declaration, const std::string& field) {
  const bool noted = declaration != nullptr && declaration->notes.contains(field);
  return noted ? declaration->notes.at(field) : "";
}

void SetNote(Declaration& declaration, const std::string& field, const std::string& text) {
  declaration.notes.erase(field);
  if (!text.empty()) declaration.notes[field] = text;
}

std::string AsWritten(const Json& written, const char* key, const std::string& otherwise) {
  const Json value = written.value(key, Json());
  return value.is_string() ? value.get<std::string>() : otherwise;
}

// Several expressions are several lines.
std::string ScheduleText(const Json& written, const Schedule& schedule) {
  const Json lines = written.value(schedule.IsCron() ? "cron" : "on_calendar", Json());
  if (lines.is_null()) return Replace(schedule.text(), "; ", "\n");
  std::string text;
  for (const Json& line : lines) {
    text += (text.empty() || text.ends_with('\n') ? "" : "\n") + line.get<std::string>();
  }
  return text;
}

void ApplyTiming(const Json& sent, const Json& after, bool is_new, Json& settings) {
  if (sent.contains("tz")) settings["timezone"] = sent["tz"];
  if (!sent.contains("schedule") && !sent.contains("timeout") && !sent.contains("grace")) return;
  // To Healthchecks, the grace is also how long a run may take.
  const Json limit = settings.value("max_runtime", Json());
  if (is_new || (!limit.is_null() && limit == settings.value("grace", Json())))
    settings["max_runtime"] = after["grace"];
  settings["grace"] = after["grace"];
  if (settings.erase("threshold") > 0) settings["interval"] = after["timeout"];
  if (!sent.contains("schedule") && !sent.contains("timeout")) return;
  for (const char* key : {"interval", "cron", "on_calendar", "scheduler"}) settings.erase(key);
  if (!sent.contains("schedule")) {
    settings["interval"] = sent["timeout"];
    return;
  }
  const std::string schedule = sent["schedule"];
  settings["timezone"] = after.value("tz", settings.value("timezone", "UTC"));
  if (IsCron(schedule)) {
    settings.update({{"cron", schedule}, {"scheduler", "debian"}});
  } else {
    settings["on_calendar"] = LinesOf(schedule);
  }
}

void ApplyWords(const Json& after, Json& settings, Declaration& declaration) {
  const bool active = after.value("filter_http_body", false);
  for (const Words& words : kWords) {
    const std::string text = after.value(words.field, "");
    settings[words.setting] = active && !text.empty() ? Json(text) : Json();
    SetNote(declaration, words.field, active ? "" : text);
  }
  settings["fail_without_words"] =
      active && after.value("filter_default_fail", false) ? Json(true) : Json();
}

}  // namespace

Json FieldsOf(const Settings& settings, const Declaration* declaration, const Paging& paging) {
  const Json written = Json::parse(declaration != nullptr ? declaration->settings : "{}");
  Json fields = NewObject(40);
  fields["name"] = AsWritten(written, "name", settings.name);
  fields["tags"] = AsWritten(written, "tags", settings.tags);
  fields["desc"] = AsWritten(written, "description", settings.description);
  fields["grace"] = WholeSeconds(settings.Grace());
  fields["methods"] = settings.post_only ? "POST" : "";
  if (const std::optional<Schedule>& schedule = settings.schedule) {
    fields["schedule"] = ScheduleText(written, *schedule);
    fields["tz"] = AsWritten(written, "timezone", settings.zone.name());
  } else {
    fields["timeout"] = WholeSeconds(settings.interval);
  }
  for (const char* flag : kFlags) fields[flag] = !NoteOf(declaration, flag).empty();
  fields["manual_resume"] = heartwatch::operations::ResumesManually(settings, declaration);
  for (const Words& words : kWords) {
    const std::string in_force = Join(settings.*words.in_force, ",");
    fields[words.field] = AsWritten(written, words.setting,
                                    in_force.empty() ? NoteOf(declaration, words.field) : in_force);
    if (!in_force.empty()) fields["filter_http_body"] = true;
  }
  if (settings.fail_without_words) fields["filter_default_fail"] = true;
  const bool by_subject = fields["filter_subject"];
  fields["subject"] = by_subject ? fields["success_kw"] : Json("");
  fields["subject_fail"] = by_subject ? fields["failure_kw"] : Json("");

  // One that names none is paged as the file says. Terraform would take that for a change.
  const bool names_none = settings.declared_by == Source::kApi && !written.contains("escalation");
  fields["channels"] = names_none ? "" : ChannelsOf(settings, paging);
  return fields;
}

absl::Status ApplyFields(const Json& sent, const Json& before, const Paging& paging,
                         Declaration& declaration) {
  Json after = before;
  after.update(sent);
  Json settings = Json::parse(declaration.settings);
  for (const char* same : {"name", "slug", "tags"}) {
    if (sent.contains(same)) settings[same] = sent[same];
  }
  if (sent.contains("desc")) settings["description"] = sent["desc"];
  if (sent.contains("methods")) settings["post_only"] = sent["methods"] == "POST";
  if (sent.contains("manual_resume")) {
    settings["manual_resume"] = sent["manual_resume"];
    declaration.notes.erase("manual_resume");
  }
  ApplyTiming(sent, after, before.empty(), settings);

  const auto changes = [&](const char* field) {
    return sent.contains(field) && sent[field] != before.value(field, Json());
  };
  for (const char* flag : kFlags)
    SetNote(declaration, flag, after.value(flag, false) ? "true" : "");
  if (changes("filter_http_body") || changes("filter_default_fail") ||
      std::ranges::any_of(kWords, changes, &Words::field)) {
    ApplyWords(after, settings, declaration);
  }
  // Sending back what was read must neither flatten an escalation nor turn paging off.
  if (changes("channels")) {
    const absl::StatusOr<Json> escalation = EscalationFor(sent["channels"], paging);
    if (!escalation.ok()) return escalation.status();
    settings["escalation"] = *escalation;
  }
  const absl::StatusOr<Declaration> read = ReadDeclaration(Dump(settings), Source::kApi, "");
  if (read.ok()) declaration.settings = read->settings;
  return read.status();
}

// Stores from before it was a setting have it as a note.
}  // namespace heartwatch::healthchecks
