#include "evaluator/config/read_paging.h"

#include <fmt/core.h>

#include "evaluator/config/key_tables.h"

namespace heartwatch {
namespace {

std::optional<Day> ParseDay(std::string_view text) {
  constexpr auto kInFull =
      Names("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");
  const std::string word = Lower(Trim(text));
  const auto* found = std::ranges::find_if(
      kInFull, [&](std::string_view day) { return word.size() >= 3 && day.starts_with(word); });
  if (found == kInFull.end()) return std::nullopt;
  return static_cast<Day>(found - kInFull.begin());
}

std::vector<Day> ReadDays(const Node& node) {
  std::vector<Day> days;
  for (const Node& item : node.Items()) {
    const std::string text = item.Text();
    for (const std::string_view range : Split(text, ',')) {
      const std::vector<std::string_view> ends = Split(range, '-');
      const std::optional<Day> last = ParseDay(ends.back());
      std::optional<Day> day = ParseDay(ends.front());
      if (!day || !last || ends.size() > 2)
        item.Fail("expected a day or a range, such as sat or mon-fri");
      for (; day != last; day = static_cast<Day>((static_cast<int>(*day) + 1) % 7))
        days.push_back(*day);
      days.push_back(*last);
    }
  }
  if (days.empty()) node.Fail("needs at least one day");
  return days;
}

Duration ReadTimeOfDay(const Node& node) {
  const std::string text = node.NonEmptyText();
  const std::vector<std::string_view> parts = Split(text, ':');
  Duration time{};
  bool valid = parts.size() == 2 || parts.size() == 3;
  for (size_t i = 0; valid && i < parts.size(); ++i) {
    const int64_t number = IsDigits(parts[i]) ? ParseInteger(parts[i]).value_or(60) : 60;
    valid = number < 60 && (i == 0 || parts[i].size() == 2);
    time += valid ? number * std::array<Duration, 3>{1h, 1min, 1s}[i] : 0s;
  }
  if (!valid || time > 24h)
    node.Fail("expected a time from 00:00 to 24:00, such as 09:00 or 17:30");
  return time;
}

Step ReadStep(const Node& node, const Paging& paging) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kStep));
  Step step = ReadAddressees(fields.Require("notify"), paging);
  if (const auto after = fields.Find("after")) step.after = after->AsDuration(0s);
  if (const auto urgency = fields.Find("urgency")) step.urgency = urgency->As<Urgency>();
  if (const auto repeat = fields.Find("repeat")) {
    const Duration least = paging.shortest_repeat;
    step.repeat = std::max(repeat->AsDuration(paging.forgiving ? 1ms : least), least);
  }
  for (const bool outside : {false, true}) {
    const auto name = fields.Find(outside ? "outside" : "during");
    if (!name) continue;
    if (step.hours) name->Fail("give 'during' or 'outside', not both");
    step.hours = paging.hours.at(name->OneOf(KeysOf(paging.hours), "hours"));
    step.hours->outside = outside;
    if (step.hours->except.empty() && step.hours->NextOpen(Time(), Calendars({})) > Time(15 * 24h))
      name->Fail("these hours leave no time outside them");
  }
  return step;
}

}  // namespace

absl::TimeZone ReadZone(const Fields& fields, absl::TimeZone otherwise) {
  const std::optional<Node> zone = fields.Find("timezone");
  return zone ? zone->Check(LoadZone(zone->NonEmptyText())) : otherwise;
}

Hours ReadHours(const std::string& name, const Node& node, absl::TimeZone default_zone,
                const Paging& paging) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kHours));
  Hours hours{name, ReadDays(fields.Find("days").value_or(node.Literal("mon-sun"))), 0h, 24h,
              ReadZone(fields, default_zone)};
  if (const auto from = fields.Find("from")) hours.from = ReadTimeOfDay(*from);
  if (const auto until = fields.Find("until")) hours.until = ReadTimeOfDay(*until);
  if (const auto except = fields.Find("except")) hours.except = ReadCalendarNames(*except, paging);
  if (hours.from == hours.until)
    node.Fail("'from' and 'until' are the same: leave both out for whole days");
  return hours;
}

Escalation ReadEscalation(const Node& node, const Paging& paging) {
  if (!node.Unexpanded().empty()) {
    return paging.escalations.at(node.OneOf(KeysOf(paging.escalations), "escalation"));
  }
  std::vector<Step> steps;
  for (const Node& item : node.Items()) {
    Step step = ReadStep(item, paging);
    if (!steps.empty() && step.after < steps.back().after) {
      item.Fail("steps must be in order of 'after', which counts from the start of the incident");
    }
    steps.push_back(std::move(step));
  }
  if (steps.empty()) node.Fail("needs at least one step");
  if (steps.size() > paging.most_steps)
    node.Fail(fmt::format("may have at most {} steps", paging.most_steps));
  return std::make_shared<const std::vector<Step>>(std::move(steps));
}

std::vector<std::string> ReadCalendarNames(const Node& node, const Paging& paging) {
  std::vector<std::string> names;
  for (const Node& item : node.Items()) {
    if (paging.forgiving && !Contains(paging.calendars, Composed(item.NonEmptyText()))) continue;
    AddMissing({item.OneOf(paging.calendars, "calendar")}, names);
  }
  return names;
}

std::vector<std::string> ReadReceiverNames(const Node& node, const Paging& paging) {
  const Step step = ReadAddressees(node, paging);
  if (!step.rotations.empty())
    node.Fail(fmt::format("expected receivers, and '{}' is a rotation", step.rotations[0].name));
  return step.notify;
}

Step ReadAddressees(const Node& node, const Paging& paging) {
  std::vector<std::string> known = paging.receivers;
  std::map<std::string, RotationRef> rotations;
  for (const auto& [name, receivers] : paging.rotations) {
    for (const bool next : {false, true}) {
      RotationRef rotation{name, next, receivers};
      rotations[known.emplace_back(rotation.Text())] = std::move(rotation);
    }
  }
  Step step;
  std::vector<std::string> seen;
  for (const Node& item : node.Items()) {
    if (paging.forgiving && !Contains(known, Composed(item.NonEmptyText()))) continue;
    const std::string name =
        item.OneOf(known, rotations.empty() ? "receiver" : "receiver or rotation");
    if (Contains(seen, name)) item.Fail(fmt::format("duplicate receiver '{}'", name));
    seen.push_back(name);
    rotations.contains(name) ? step.rotations.push_back(rotations[name])
                             : step.notify.push_back(name);
  }
  if (seen.empty() && paging.forgiving) node.Fail("none of them is left");
  return step;
}

}  // namespace heartwatch
