#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "evaluator/load/load.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// The stories begin on a Tuesday, at 01:00 in Oslo.
const std::string kOffice =
    "hours: {office: {days: [mon-fri], from: '09:00', until: '18:00', timezone: Europe/Oslo}}\n";

std::string Steps(std::string_view steps) {
  return fmt::format("threshold: 10w, escalation: [{}]", steps);
}

TEST(Hours, AStepWaitsForThemAndHoldsUpNoOther) {
  const std::string usual =
      Steps("{notify: chat}, {notify: phone, outside: office}, {notify: oncall, during: office}");
  ExpectMessages(
      {
          {"at night", usual, "2h status=failed; 2d wait",
           "2h chat down; 2h phone down; 8h oncall down"},
          {"by day", usual, "9h status=failed; 2d wait",
           "9h chat down; 9h oncall down; 17h phone down"},
          {"on Friday night", usual, "3d20h status=failed; 4d restart; 7d wait",
           "3d20h chat down; 3d20h phone down; 6d8h oncall down"},
          {"over by then", usual, "2h status=failed; 3h; 9h wait",
           "2h chat down; 2h phone down; 3h chat recovered; 3h phone recovered"},
          {"a later step", Steps("{notify: oncall, during: office}, {after: 1h, notify: phone}"),
           "2h status=failed; 9h wait", "3h phone escalation; 8h oncall down"},
          {"a silence that outlasts them", Steps("{notify: oncall, during: office}"),
           "0s silence 18h; 9h status=failed; 2d wait", "1d8h oncall down"},
          {"the reminders of another",
           Steps("{notify: chat, repeat: 3h}, {notify: oncall, during: office}"),
           "4h status=failed; 10h wait",
           "4h chat down; 7h chat reminder; 8h oncall down; 10h chat reminder"},
          {"its own, within them", Steps("{notify: oncall, during: office, repeat: 4h}"),
           "10h status=failed; 33h wait",
           "10h oncall down; 14h oncall reminder; 1d8h oncall reminder"},
          {"a page that nobody takes does not wait",
           Steps("{notify: chat}, {notify: oncall, during: office}"),
           "0s answer chat retry; 0s status=failed; 1h wait", "5m oncall escalation"},
          {"the clock is set", Steps("{notify: oncall, during: office}"),
           "0s status=failed; 1h forward 6h; 3h wait", "2h oncall down"},
      },
      kOffice);
  ExpectMessages(
      {{"acknowledged by then", Steps("{notify: chat}, {notify: oncall, during: office}"),
        "2h status=failed; 3h ack; 20h wait", "2h chat down; 3h chat acknowledged"}},
      kOffice);
}

Hours HoursOf(std::string_view yaml, std::string_view key) {
  const ConfigPtr config = Must(ParseConfig(fmt::format(
      "hours: {{h: {{{}}}}}\nself: {{escalation: [{{notify: [], {}: h}}]}}", yaml, key)));
  return config->self.escalation->front().hours.value();
}

TEST(Hours, CrossMidnightAndChangesOfTheClocks) {
  const char* const night = "days: Saturday, from: 22:00, until: 6:00, timezone: Europe/Oslo";
  const struct {
    const char* hours;
    const char* key;
    const char* now;
    const char* opens;
  } rows[] = {
      {night, "during", "2027-01-10T04:59:59Z", "2027-01-10T04:59:59Z"},
      {night, "during", "2027-01-10T05:00:00Z", "2027-01-16T21:00:00Z"},
      {night, "outside", "2027-03-27T21:00:00Z", "2027-03-28T04:00:00Z"},
      {night, "outside", "2027-10-30T20:00:00Z", "2027-10-31T05:00:00Z"},
      {"days: sun, from: 02:15, until: 02:45, timezone: Europe/Oslo", "during",
       "2027-03-27T00:00:00Z", "2027-04-04T00:15:00Z"},
      {"days: [fri-mon]", "outside", "2027-01-08T12:00:00Z", "2027-01-12T00:00:00Z"},
      {"until: 08:00", "during", "2027-01-08T12:00:00Z", "2027-01-09T00:00:00Z"},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(FormatTime(HoursOf(row.hours, row.key).NextOpen(At(row.now), Calendars({}))),
              row.opens)
        << row.hours;
  }
}

TEST(Hours, EveryMomentIsEitherDuringOrOutside) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const int from = Roll(random, 0, 23);
    const std::string yaml =
        fmt::format("days: [sun, {}], from: {}:30, until: {}:00, timezone: America/New_York",
                    Name(static_cast<Day>(Roll(random, 0, 6))), from, Roll(random, 0, 24));
    const Time now = At(round % 2 == 0 ? "2027-03-13T00:00:00Z" : "2027-11-06T00:00:00Z") +
                     Roll(random, 0, 200) * 15min;
    EXPECT_NE(HoursOf(yaml, "during").NextOpen(now, Calendars({})) == now,
              HoursOf(yaml, "outside").NextOpen(now, Calendars({})) == now)
        << yaml << " at " << FormatTime(now);
  }
}

TEST(Hours, AreRefusedWithTheCause) {
  const std::pair<std::string, const char*> rows[] = {
      {"hours: {h: {from: 9am}}", "such as 09:00"},
      {"hours: {h: {until: '24:01'}}", "such as 09:00"},
      {"hours: {h: {from: '09:00', until: '9:00'}}", "are the same"},
      {"hours: {h: {days: [mo]}}", "expected a day"},
      {"hours: {h: {days: []}}", "at least one day"},
      {"hours: {h: {}}\ndefaults: {escalation: [{notify: [], outside: h}]}", "no time outside"},
      {kOffice + "defaults: {escalation: [{notify: [], during: ofice}]}", "did you mean 'office'"},
      {kOffice + "defaults: {escalation: [{notify: [], during: office, outside: office}]}",
       "not both"},
  };
  for (const auto& [yaml, cause] : rows)
    EXPECT_PRED2(Mentions, Cause(ParseConfig(yaml).status()), cause);
}

TEST(NoEscalation, RecordsAndTellsNobody) {
  Rig rig(WithReceivers("escalation: none", "tenants: {acme: {agents: a, notify: oncall}}"));
  Play(rig, "0s status=failed; 1m reload; 1h; 61m wait");
  EXPECT_EQ(rig.Events(), "0s failed; 10m worse heartbeat-stale; 1h up");
  EXPECT_EQ(rig.Messages(), "");
  EXPECT_FALSE(rig.core().PagingTrouble());
}

}  // namespace
}  // namespace heartwatch
