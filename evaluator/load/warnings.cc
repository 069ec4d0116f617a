#include "evaluator/load/warnings.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "evaluator/config/dependencies.h"
#include "evaluator/config/key_tables.h"
#include "evaluator/load/includes.h"

namespace heartwatch {
namespace {

// From a minute up, a number is as likely to have been meant as seconds.
constexpr double kShortGraceSeconds = 60;

void WarnOfBareGrace(const Node& grace, std::vector<std::string>& warnings) {
  const std::optional<double> seconds = ParseNumber(Trim(grace.Text()));
  if (!seconds || *seconds == 0 || *seconds >= kShortGraceSeconds) return;
  warnings.push_back(fmt::format(
      "{0}: grace: a number with no unit is seconds; write {1}m for minutes, or {1}s if seconds "
      "are meant",
      grace.Place(), *seconds));
}

void WarnOfUnknownParents(const Node& list, const Config& config,
                          std::vector<std::string>& warnings) {
  for (const Node& item : list.Items()) {
    const std::string id = ReadParents(item).front();
    if (config.declared.contains(id) || !config.match_globs.Match(id).empty()) continue;
    warnings.push_back(fmt::format(
        "{}: depends_on: no entry has the id '{}' or a match that fits it; correct the id, or "
        "add an entry for it",
        item.Place(), id));
  }
}

std::vector<std::string> WarningsIn(const Fields& top, const Config& config) {
  std::vector<std::string> warnings;
  const auto look_at = [&](const Node& entry) {
    const Fields fields = entry.AsFields(KeyNames(KeyTable::kAgent));
    if (const auto grace = fields.Find("grace")) WarnOfBareGrace(*grace, warnings);
    if (const auto list = fields.Find("depends_on")) WarnOfUnknownParents(*list, config, warnings);
  };
  if (const auto defaults = top.Find("defaults")) look_at(*defaults);
  for (const Node& entry : top.ItemsOf("agents")) look_at(entry);

  // An anchor brings one line into many entries.
  absl::flat_hash_set<std::string> seen;
  std::erase_if(warnings, [&](const std::string& text) { return !seen.insert(text).second; });
  return warnings;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> WarningsAbout(std::string_view yaml,
                                                       const ConfigSource& source,
                                                       const Config& config) {
  try {
    Document file(source.file, yaml, source.environment);
    return WarningsIn(ConfigFiles(file).top(), config);
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace heartwatch
