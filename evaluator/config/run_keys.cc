#include "evaluator/config/run_keys.h"

#include <fmt/format.h>

#include "evaluator/config/key_tables.h"

namespace heartwatch {
namespace {

double AnyNumber(const Node& node) {
  const std::optional<double> number = ParseNumber(Trim(node.Text()));
  if (!number) node.Fail("expected a number");
  return *number;
}

bool IsOff(const Node& node) {
  return !node.IsMapping() && !node.IsList() && SameWord(node.Text(), "off");
}

}  // namespace

std::vector<int64_t> ReadExitCodes(const Node& node) {
  std::vector<int64_t> codes;
  for (const Node& item : node.Items()) codes.push_back(item.Integer(INT32_MIN, UINT32_MAX));
  if (codes.empty()) node.Fail("expected at least one exit code");
  return codes;
}

ExpectedValues ReadExpectedValues(const Node& node) {
  ExpectedValues expected;
  for (const auto& [name, value] : node.Entries()) {
    const Fields fields = value.AsFields(KeyNames(KeyTable::kValueBounds));
    ValueBounds& bounds = expected[name];
    if (const auto min = fields.Find("min")) bounds.min = AnyNumber(*min);
    if (const auto max = fields.Find("max")) bounds.max = AnyNumber(*max);
    if (bounds.max && bounds.min > bounds.max) value.Fail("'min' is greater than 'max'");
  }
  return expected;
}

std::optional<FailureRate> ReadFailureRate(const Node& node) {
  if (IsOff(node)) return std::nullopt;
  const Fields fields = node.AsFields(KeyNames(KeyTable::kFailureRate));
  const double percent = AnyNumber(fields.Require("percent"));
  if (percent < 0 || percent >= 100) {
    fields.Require("percent").Fail("expected at least 0 and less than 100");
  }
  return FailureRate{percent, fields.Require("window").AsDuration()};
}

std::optional<RunLimit> ReadRunLimit(const Node& node) {
  if (IsOff(node)) return std::nullopt;
  const Fields fields = node.AsFields(KeyNames(KeyTable::kRunLimit));
  return RunLimit{fields.Require("count").Integer(1), fields.Require("per").AsDuration()};
}

std::string Show(const std::vector<int64_t>& codes) {
  return fmt::to_string(fmt::join(codes, ", "));
}

std::string Show(const ExpectedValues& expected) {
  std::vector<std::string> parts;
  for (const auto& [name, bounds] : expected) {
    parts.push_back((bounds.min ? fmt::format("{} <= ", *bounds.min) : "") + OneLine(name) +
                    (bounds.max ? fmt::format(" <= {}", *bounds.max) : ""));
  }
  return Join(parts, ", ");
}

std::string Show(const FailureRate& rule) {
  return fmt::format("{}% within {}", rule.percent, FormatDuration(rule.window));
}

std::string Show(const RunLimit& rule) {
  return fmt::format("{} per {}", rule.count, FormatDuration(rule.window));
}

}  // namespace heartwatch
