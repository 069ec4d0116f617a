#include <absl/strings/match.h>
#include <fmt/format.h>

#include "evaluator/config/reading.h"

namespace heartwatch {
namespace {

constexpr size_t kMostMembers = 200;

CalendarPtr ReadDates(const Node& node) {
  Calendar calendar;
  for (const Node& item : node.Items()) {
    const std::optional<absl::CivilSecond> day = ParseLocalTime(item.Text());
    if (!day || *day != absl::CivilDay(*day)) item.Fail("expected a date such as 2027-03-26");
    calendar.occurrences.push_back(WholeDay(absl::CivilDay(*day)));
  }
  std::ranges::sort(calendar.occurrences, {}, [](const Occurrence& day) { return day.span.ended; });
  return std::make_shared<const Calendar>(std::move(calendar));
}

// Calendar programs hand out `webcal://` for what they serve over HTTPS.
std::string ReadFeedUrl(const Node& node) {
  const std::string url = node.NonEmptyText();
  for (const std::string scheme : {"webcal://", "webcals://"}) {
    if (absl::StartsWithIgnoreCase(url, scheme))
      return node.Literal("https://" + url.substr(scheme.size())).Url();
  }
  return node.Url();
}

CalendarSource ReadCalendar(const Node& node) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kCalendar));
  CalendarSource source;
  if (const auto dates = fields.Find("dates")) source.dates = ReadDates(*dates);
  if (const auto url = fields.FindSecret("url")) source.url = ReadFeedUrl(*url);
  if (const auto file = fields.Find("file")) source.file = file->Path();
  if (std::ranges::count(std::array{!source.dates, source.url.empty(), source.file.empty()},
                         false) != 1)
    node.Fail("give one of 'dates', 'url' and 'file'");
  if (fields.Find("timezone")) source.zone = ReadZone(fields, {});
  if (const auto refresh = fields.Find("refresh")) {
    if (!source.IsFeed()) refresh->Fail("only a 'url' or a 'file' is read again");
    source.refresh = refresh->AsDuration(100ms);
  }
  return source;
}

// One that has no name of its own goes by its first receiver's.
void AddMember(const Node& node, std::string name, const Paging& paging, Rotation& rotation) {
  std::vector<std::string> receivers = ReadReceiverNames(node, paging);
  if (receivers.empty()) node.Fail("a member needs a receiver");
  if (name.empty()) name = receivers.front();
  const auto same = std::ranges::find(rotation.members, name, &RotaMember::name);
  if (same != rotation.members.end()) node.Fail(fmt::format("duplicate member '{}'", name));
  rotation.members.push_back({std::move(name), std::move(receivers)});
}

void ReadMembers(const Node& node, const Paging& paging, Rotation& rotation) {
  for (const Node& item : node.Items()) {
    if (!item.IsMapping()) {
      AddMember(item, "", paging, rotation);
      continue;
    }
    for (const auto& [name, receivers] : item.Entries())
      AddMember(receivers, name, paging, rotation);
  }
  if (rotation.members.empty() || rotation.members.size() > kMostMembers)
    node.Fail("expected 1 to 200 members");
}

absl::CivilSecond ReadFirstShift(const Node& node, absl::TimeZone zone) {
  const std::string text = node.NonEmptyText();
  return ParseLocalTime(text).value_or(zone.At(ToAbsl(node.Check(ParseTimeIn(text, zone)))).cs);
}

Rotation ReadRotation(const std::string& name, const Node& node, const Reading& reading) {
  const Paging& paging = reading.paging;
  const Fields fields = node.AsFields(KeyNames(KeyTable::kRotation));
  if (name.find_first_of(":/") != std::string::npos)
    node.Fail("a rotation's name has no ':' or '/'");
  if (Contains(paging.receivers, name) || Contains(paging.receivers, name + ":next"))
    node.Fail("a receiver has this name too, and a step could mean either");
  Rotation rotation{.name = name, .zone = ReadZone(fields, reading.zone)};
  ReadMembers(fields.Require("members"), paging, rotation);
  const std::optional<Node> calendar = fields.Find("calendar");
  const std::optional<Node> every = fields.Find("every");
  if (calendar.has_value() == every.has_value()) node.Fail("give either 'every' or 'calendar'");
  if (every) {
    rotation.every = every->AsDuration(1s);
    if (rotation.every % 1s != 0s) every->Fail("expected whole seconds");
    rotation.from = ReadFirstShift(fields.Require("from"), rotation.zone);
    return rotation;
  }
  if (const auto from = fields.Find("from")) from->Fail("the calendar says when each shift begins");
  rotation.calendar = calendar.value().OneOf(paging.calendars, "calendar");
  if (!reading.config.calendars.at(rotation.calendar).IsFeed())
    calendar.value().Fail(
        "its dates have no titles to name the members: give it a 'url' or a 'file'");
  return rotation;
}

}  // namespace

void ReadCalendars(Reading& reading) {
  for (const auto& entry : reading.top.EntriesOf("calendars")) {
    reading.Part("calendars", entry.first,
                 [&] { reading.config.calendars[entry.first] = ReadCalendar(entry.second); });
    reading.paging.calendars.push_back(entry.first);
  }
}

void ReadRotations(Reading& reading) {
  Rotations& rotations = reading.config.rotations;
  for (const auto& entry : reading.top.EntriesOf("rotations")) {
    const std::string& name = entry.first;
    reading.Part("rotations", name,
                 [&] { rotations[name] = ReadRotation(name, entry.second, reading); });
    reading.paging.rotations[name] = rotations[name].Receivers();
  }
}

}  // namespace heartwatch
