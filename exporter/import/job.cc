#include "exporter/import/job.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// Quotes as JSON, which is valid YAML. Only a word that no reader could misread stays bare.
std::string YamlText(std::string_view bytes) {
  const std::string text = Replace(CleanText(bytes), "${", "$${");
  const auto plain = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '/';
  };
  const bool bare = text.size() > 1 && absl::ascii_isalpha(static_cast<unsigned char>(text[0])) &&
                    std::ranges::all_of(text, plain) && !ParseBool(text) && Lower(text) != "null";
  return bare ? text : Dump(text);
}

}  // namespace

void JobSettings::Set(std::string_view key, std::string_view text) {
  if (!Trim(CleanText(text)).empty()) pairs.emplace_back(key, YamlText(text));
}

void JobSettings::Set(std::string_view key, const std::vector<std::string>& list) {
  std::vector<std::string> items(list.size());
  std::ranges::transform(list, items.begin(), YamlText);
  if (!items.empty()) pairs.emplace_back(key, fmt::format("[{}]", Join(items, ", ")));
}

void JobSettings::Set(std::string_view key, Duration length) {
  pairs.emplace_back(key, FormatDuration(length));
}

void FoundJob::Mute(std::string_view why) {
  rules.TurnOn("wait_for_first");
  rules.Set("escalation", "none");
  notes.push_back(fmt::format("{}, so it has 'escalation: none': remove that to be paged", why));
}

void Findings::Note(std::string_view origin, std::string_view text) {
  notes.push_back(OneLine(fmt::format("{}: {}", origin, text)));
}

void Findings::LeaveOut(std::string_view origin, std::string_view why) {
  Note(origin, fmt::format("left out: {}", why));
}

}  // namespace heartwatch
