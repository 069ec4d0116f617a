#include "exporter/import/unit.h"

#include <cmath>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr std::array<std::pair<std::string_view, double>, 9> kMillisOfUnits{{
    {"usec us µs μs", 0.001},
    {"msec ms", 1},
    {" seconds second sec s", 1000},  // With no unit too.
    {"minutes minute min m", 60'000},
    {"hours hour hr h", 3'600'000},
    {"days day d", 86'400'000},
    {"weeks week w", 604'800'000},
    {"months month M", 2'629'800'000},
    {"years year y", 31'557'600'000},
}};

std::string_view TakeUpTo(std::string_view& rest, size_t end) {
  const std::string_view taken = rest.substr(0, end);
  rest = Trim(rest.substr(taken.size()));
  return taken;
}

}  // namespace

void SystemdUnit::Read(std::string_view text) {
  std::string section;
  std::string line;
  const auto finish_line = [&] {
    const std::string_view whole = Trim(line);
    const size_t equals = whole.find('=');
    if (whole.starts_with('[') && whole.ends_with(']')) {
      section = whole.substr(1, std::min<size_t>(whole.size() - 2, 100));
    } else if (equals != std::string_view::npos) {
      assignments_.push_back({section + "." + std::string(Trim(whole.substr(0, equals))),
                              std::string(Trim(whole.substr(equals + 1)))});
    }
    line.clear();
  };
  for (const std::string_view part : Split(text, '\n')) {
    if (Trim(part).starts_with('#') || Trim(part).starts_with(';')) continue;
    line += part;
    const size_t backslashes = part.size() - (part.find_last_not_of('\\') + 1);
    if (backslashes % 2 == 1) {
      line.back() = ' ';
    } else {
      finish_line();
    }
  }
  finish_line();
}

std::vector<std::string> SystemdUnit::All(std::string_view key) const {
  std::vector<std::string> values;
  for (const Assignment& assignment : assignments_) {
    if (assignment.key != key) continue;
    values.push_back(assignment.value);
    if (assignment.value.empty()) values.clear();
  }
  return values;
}

std::string SystemdUnit::Last(std::string_view key) const {
  const std::vector<std::string> values = All(key);
  return values.empty() ? "" : values.back();
}

std::optional<Duration> SystemdUnit::Span(std::string_view key) const {
  std::optional<Duration> last;
  for (const Assignment& assignment : assignments_) {
    if (assignment.key != key) continue;
    if (const std::optional<Duration> span = ParseTimeSpan(assignment.value)) last = span;
  }
  return last;
}

std::optional<Duration> ParseTimeSpan(std::string_view text) {
  constexpr std::string_view kNumber = "0123456789.";
  text = Trim(text);
  if (text == "infinity") return kEndlessSpan;
  if (text.empty()) return std::nullopt;
  double millis = 0;
  while (!text.empty()) {
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::optional<double> count =
        ParseNumber(TakeUpTo(text, text.find_first_not_of(kNumber)));
    const std::string_view word = TakeUpTo(text, text.find_first_of("0123456789.+ \t"));
    const auto* unit = std::ranges::find_if(
        kMillisOfUnits, [&](const auto& known) { return Contains(Split(known.first, ' '), word); });
    if (!count || unit == kMillisOfUnits.end()) return std::nullopt;
    millis += *count * unit->second;
  }
  if (millis >= static_cast<double>(kEndlessSpan.count())) return kEndlessSpan;
  return Duration(std::llround(std::ceil(std::round(millis * 1000) / 1000)));
}

std::string InstanceOf(const std::string& unit) {
  const size_t at = unit.find('@');
  return at == std::string::npos ? "" : unit.substr(at + 1, unit.rfind('.') - at - 1);
}

std::string TemplateOf(const std::string& unit) {
  const std::string instance = InstanceOf(unit);
  return instance.empty() ? "" : std::string(unit).erase(unit.find('@') + 1, instance.size());
}

}  // namespace heartwatch
