#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// In `rota`, `one` is on call until 10h, `two` until 20h and `three` until 30h. The calendar
// `shifts` names those of `listed`.
const std::string kRotas = R"(
  one: {type: slack, url: 'http://127.0.0.1/one'}
  two: {type: slack, url: 'http://127.0.0.1/two'}
  three: {type: slack, url: 'http://127.0.0.1/three'}
calendars: {shifts: {file: shifts.ics}}
hours: {day: {from: '12:00', until: '18:00'}}
rotations:
  rota: {members: [one, two, three], every: 10h, from: 2027-01-05}
  listed: {members: [one, two, three], calendar: shifts}
)";

std::string Route(std::string_view steps) {
  return fmt::format("threshold: 10w, escalation: [{}]", steps);
}

TEST(Rotation, AStepPagesWhoeverIsOnCallWhenItFires) {
  const std::string ladder =
      Route("{notify: rota}, {after: 15m, notify: 'rota:next', urgency: loud}");
  ExpectMessages(
      {
          {"the first", ladder, "1h status=failed; 2h wait",
           "1h one down; 1h15m two escalation loud"},
          {"the last, and round again", ladder, "21h status=failed; 22h wait",
           "21h three down; 21h15m one escalation loud"},
          {"at the change", Route("{notify: rota}"), "10h status=failed; 11h wait", "10h two down"},
          {"a later step", Route("{notify: chat}, {after: 1h, notify: rota}"),
           "9h30m status=failed; 11h wait", "9h30m chat down; 10h30m two escalation"},
          {"a cover, with the next neither of the two", ladder,
           "0s cover rota two 0s 5h; 1h status=failed; 2h wait",
           "1h two down; 1h15m three escalation loud"},
          {"a cover outlasts a restart", Route("{notify: rota}"),
           "0s cover rota three 1h 5h; 1m restart; 2h status=failed; 3h wait", "2h three down"},
          {"with no route, those off call sleep", "threshold: 10w",
           "0s feed shifts 0s 5h one; 1h status=failed; 2h wait",
           "1h chat down; 1h oncall down; 1h one down; 1h phone down"},
          {"a dead phone falls back", Route("{notify: rota}"),
           "0s answer one refused; 1h status=failed; 61m wait",
           "1h one down refused; 1h three escalation; 1h two escalation"},
      },
      kRotas);
}

TEST(Rotation, ACalendarNamesWhoIsOnCallAndAHolePagesAll) {
  const std::string listed = Route("{notify: listed}");
  ExpectMessages(
      {
          {"named", listed, "0s feed shifts 0s 5h Two; 1h status=failed; 2h wait", "1h two down"},
          {"a hole", listed, "0s feed shifts 2h 5h two; 1h status=failed; 90m wait",
           "1h one down; 1h three down; 1h two down"},
          {"a stranger", listed, "0s feed shifts 0s 5h four; 1h status=failed; 90m wait",
           "1h one down; 1h three down; 1h two down"},
          {"never read", listed, "1h status=failed; 90m wait",
           "1h one down; 1h three down; 1h two down"},
          {"the stored copy", listed,
           "0s feed shifts 0s 5h two; 1m restart; 1h status=failed; 2h wait", "1h two down"},
          {"a hole opens", listed, "0s feed shifts 0s 5h two; 1h status=failed; 6h wait",
           "1h two down; 5h one down handed-over; 5h three down handed-over"},
          {"an edit hands over", listed,
           "0s feed shifts 0s 5h two; 1h status=failed; 2h feed shifts 0s 5h one; 3h",
           "1h two down; 2h one down handed-over; 3h one recovered; 3h two recovered"},
      },
      kRotas);
}

TEST(HandOver, WhoeverComesOnCallGetsWhatIsOpen) {
  const std::string once = Route("{notify: [chat, rota]}");
  const std::string repeating = Route("{notify: rota, repeat: 4h, urgency: loud}");
  ExpectMessages(
      {
          {"and all who were told get the recovery", once, "1h status=failed; 11h",
           "1h chat down; 1h one down; 10h two down handed-over; 11h chat recovered; 11h one "
           "recovered; "
           "11h two recovered"},
          {"reminders follow the shift", repeating, "3h status=failed; 16h wait",
           "3h one down loud; 7h one reminder loud; 10h two down loud handed-over; "
           "14h two reminder loud"},
          {"but another step's are not put off",
           Route("{notify: rota}, {after: 1h, notify: chat, repeat: 4h}"),
           "2h status=failed; 12h wait",
           "2h one down; 3h chat escalation; 7h chat reminder; 10h two down handed-over; "
           "11h chat reminder"},
          {"a page that was refused is not fresh", Route("{notify: rota, repeat: 1h}"),
           "1h status=failed; 90m answer one refused; 121m cover rota two 121m 130m; "
           "125m answer one delivered; 140m wait",
           "1h one down; 2h one reminder refused; 2h1m two down handed-over; "
           "2h10m one down handed-over"},
          {"a quiet word that was refused earns no recovery", Route("{notify: rota}"),
           "1h status=failed; 2h ack; 9h answer two refused; 11h answer two delivered; 12h",
           "1h one down; 2h one acknowledged; 10h two hand-over refused; 12h one recovered"},
          {"acknowledged: quietly, and paged when that ends", once,
           "1h status=failed; 2h ack; 27h wait",
           "1h chat down; 1h one down; 2h chat acknowledged; 2h one acknowledged; 10h two "
           "hand-over; "
           "20h three hand-over; 1d2h chat reminder; 1d2h three down handed-over"},
          {"silenced: quietly", Route("{notify: rota}"),
           "1h status=failed; 2h silence 10h; 13h wait",
           "1h one down; 10h two hand-over; 12h two down handed-over"},
          {"over by then", once, "1h status=failed; 9h; 11h wait",
           "1h chat down; 1h one down; 9h chat recovered; 9h one recovered"},
          {"heartwatch was away", Route("{notify: rota}"),
           "1h status=failed; 9h kill; 21h boot; 29h wait",
           "1h one down; 21h15m three down handed-over"},
          {"a restart repeats nothing", Route("{notify: rota}"),
           "1h status=failed; 11h restart; 12h wait", "1h one down; 10h two down handed-over"},
          {"back on call", Route("{notify: rota}"), "1h status=failed; 31h wait",
           "1h one down; 10h two down handed-over; 20h three down handed-over; 1d6h one down "
           "handed-over"},
          {"a cover, and its end", Route("{notify: rota}"),
           "1h status=failed; 2h cover rota three 3h 9h; 5h uncover rota; 6h wait",
           "1h one down; 3h three down handed-over; 5h one down handed-over"},
          {"paged as the next a moment ago",
           Route("{notify: rota}, {after: 15m, notify: 'rota:next'}"),
           "9h30m status=failed; 12h wait", "9h30m one down; 9h45m two escalation"},
          {"within the step's hours", Route("{notify: rota, during: day}"),
           "13h status=failed; 39h wait", "13h two down; 1d12h one down handed-over"},
          {"a louder page that is still queued is not lost with the shift",
           Route("{notify: rota}, {after: 15m, notify: 'rota:next', urgency: loud}"),
           "0s answer two retry; 1h status=failed; 76m cover rota two 76m 77m; "
           "76m30s cover rota three 77m 3h; 78m answer two delivered; 2h wait",
           "1h one down; 1h17m three down handed-over; 1h18m3s two escalation loud"},
          {"a page that is still queued goes to who has come", Route("{notify: rota}"),
           "0s answer one retry; 9h59m status=failed; 10h1m answer one delivered; 11h wait",
           "10h two down handed-over"},
      },
      kRotas);
}

TEST(HandOver, ThatAHoldTakesBackIsToldQuietly) {
  const std::string route = Route("{notify: rota}");
  const std::string queued = "1h status=failed; 9h answer two retry; 602m answer two delivered; ";
  ExpectMessages(
      {
          {"acknowledged", route, queued + "601m ack; 11h unack; 12h wait",
           "1h one down; 10h2m6s two hand-over; 11h two down handed-over"},
          {"silenced", route, queued + "601m silence 1h; 12h wait",
           "1h one down; 10h2m6s two hand-over; 11h1m two down handed-over"},
          {"over before the hold is", route, queued + "601m silence 2h; 11h",
           "1h one down; 10h2m6s two hand-over; 11h one recovered; 11h two recovered"},
          {"paged in an earlier shift", route,
           "1h status=failed; 2h cover rota two 2h 3h; 9h answer two retry; 601m silence 1h; "
           "602m answer two delivered; 12h wait",
           "1h one down; 2h two down handed-over; 3h one down handed-over; 10h2m6s two hand-over; "
           "11h1m two down handed-over"},
          {"by a new route", Route("{notify: [one]}"),
           queued + "10h reload [one] [two]; 601m silence 1h; 12h wait",
           "1h one down; 10h2m6s two hand-over; 11h1m two down handed-over"},
      },
      kRotas);
  ExpectMessages(
      {{"behind a cause", "",
        "0s @a,host; 9h answer two retry; 601m ack host; 602m answer two delivered; 11h wait",
        "10m chat down; 10m one down; 10h1m chat acknowledged; 10h1m one acknowledged; "
        "10h2m6s two hand-over"}},
      kRotas +
          "agents: [{id: host, escalation: chat}, "
          "{id: a, depends_on: host, escalation: [{notify: rota}]}]");
}

TEST(HandOver, IsOneMessage) {
  Rig rig(WithReceivers(Route("{notify: rota}"), kRotas));
  Play(rig, "1h @a status=failed; 2h @b status=failed; 3h @c status=failed; 4h ack b; 11h wait");
  const std::vector<Attempt> attempts = rig.AttemptsAt("two");
  ASSERT_EQ(attempts.size(), 1);
  EXPECT_PRED2(Mentions, attempts[0].Text(), "2 handed over to you");
  EXPECT_PRED2(Mentions, attempts[0].Text(), "HANDED OVER");
  EXPECT_EQ(attempts[0].delivery.members.size(), 3);
}

TEST(HandOver, FollowsARouteThatAReloadChanges) {
  ExpectMessages(
      {
          {"open", Route("{notify: [one], repeat: 2h}"),
           "1h status=failed; 2h reload [one] [two]; 5h",
           "1h one down; 2h two down handed-over; 4h two reminder; 5h one recovered; "
           "5h two recovered"},
          {"acknowledged", Route("{notify: [one]}"),
           "1h status=failed; 90m ack; 3h reload [one] [two]; 4h",
           "1h one down; 1h30m one acknowledged; 3h two hand-over; 4h one recovered; 4h two "
           "recovered"},
          {"one more receiver", Route("{notify: [one]}"),
           "1h status=failed; 2h reload [one] [one,two]; 3h wait",
           "1h one down; 2h two down handed-over"},
          {"a step to come", Route("{notify: chat}, {after: 2h, notify: [one]}"),
           "1h status=failed; 2h reload [one] [two]; 4h wait", "1h chat down; 3h two escalation"},
          {"a step that is sooner", Route("{notify: chat}, {after: 9h, notify: one}"),
           "1h status=failed; 2h reload 9h 2h; 4h wait", "1h chat down; 3h one escalation"},
          {"the members", Route("{notify: rota}"),
           "1h status=failed; 2h reload [one, [chat,; 3h wait",
           "1h one down; 2h chat down handed-over"},
          {"nothing", Route("{notify: rota}"), "1h status=failed; 2h reload; 3h wait",
           "1h one down"},
      },
      kRotas);
}

TEST(Acknowledgement, CanBeTakenBack) {
  const std::string ladder = "threshold: 10w, escalation: ladder";
  ExpectMessages({
      {"the steps go on where they were", ladder, "0s status=failed; 10m ack; 40m unack; 2h wait",
       "0s chat down; 10m chat acknowledged; 40m chat reminder; 1h30m oncall escalation loud"},
      {"with none, nothing happens", ladder, "0s status=failed; 10m unack; 20m wait",
       "0s chat down"},
  });
  ExpectEvents({{"it is an event", "threshold: 10w", "0s status=failed; 1m ack; 2m unack; 3m ack",
                 "0s failed; 1m acknowledged; 2m unacknowledged; 3m acknowledged"}});
}

Rota RotaOf(std::string_view rotation, const std::vector<Occurrence>& events = {}) {
  const std::string yaml = Replace(WithReceivers("", kRotas),
                                   "rotations:", fmt::format("rotations:\n  it: {{{}}}", rotation));
  return {Must(ParseConfig(yaml))->rotations.at("it"), events, {}};
}

TEST(Rota, ShiftsChangeAtTheSameLocalTimeAllYear) {
  const absl::TimeZone berlin = Must(LoadZone("Europe/Berlin"));
  const Rota rota = RotaOf(
      "members: [one, two, three], every: 1w, from: '2027-01-04 09:00', timezone: Europe/Berlin");
  const std::vector<Shift> shifts = rota.During({At("2028-01-03T00:00:00Z"), 363 * 24h}, 100);
  ASSERT_EQ(shifts.size(), 52);
  for (size_t week = 0; week < shifts.size(); ++week) {
    EXPECT_EQ(absl::FormatTime("%a %H:%M", ToAbsl(shifts[week].from), berlin), "Mon 09:00");
    EXPECT_EQ(shifts[week].members, std::vector{week % 3});
  }
}

TEST(Rota, HasNoGapOrOverlapWhereTheClocksSkipOrRepeatAnHour) {
  for (const char* every : {"30m", "1h", "12h", "1d"}) {
    const Rota rota = RotaOf(fmt::format(
        "members: [one, two], every: {}, from: '2027-03-01 02:30', timezone: Europe/Berlin",
        every));
    for (const char* night : {"2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z"}) {
      for (Time wall = At(night); wall < At(night) + 8h; wall += 10min) {
        const Shift shift = rota.At(wall);
        ASSERT_TRUE(shift.Has(wall)) << every << " " << FormatTime(wall);
        EXPECT_EQ(rota.At(shift.until).from, shift.until) << every << " " << FormatTime(wall);
      }
    }
  }
}

TEST(Rota, ATitleNamesMembersAsPeopleWriteThem) {
  const std::vector<RotaMember> members{
      {"db", {"phone-1", "mail"}}, {"db lead", {"phone-10", "mail"}}, {"Réseau", {"phone-2"}}};
  const std::pair<const char*, std::vector<size_t>> rows[] = {
      {"db", {0}},
      {"On call: DB", {0}},
      {"DB lead (swapped)", {1}},
      {"RÉSEAU + db", {0, 2}},
      {"Phone 10", {1}},
      {"phone-1", {0}},
      {"mail", {}},
      {"dbs", {}},
  };
  for (const auto& [title, named] : rows) EXPECT_EQ(MembersNamedIn(title, members), named) << title;
}

TEST(Rotation, IsRefusedWithTheCause) {
  const std::pair<const char*, const char*> rows[] = {
      {"it: {members: [one], every: 1w}", "from"},
      {"it: {members: [one]}", "either 'every' or 'calendar'"},
      {"it: {members: [], every: 1w, from: 2027-01-04}", "1 to 200 members"},
      {"it: {members: [one, one], every: 1w, from: 2027-01-04}", "duplicate member"},
      {"it: {members: [tow], every: 1w, from: 2027-01-04}", "did you mean 'two'"},
      {"it: {members: [one], every: 1w, from: Monday}", "such as '2027-01-04 09:00'"},
      {"it: {members: [one], calendar: shift}", "did you mean 'shifts'"},
      {"chat: {members: [one], calendar: shifts}", "a receiver has this name too"},
  };
  for (const auto& [rotation, cause] : rows) {
    const std::string yaml = WithReceivers("", kRotas + "  " + rotation);
    EXPECT_PRED2(Mentions, Cause(ParseConfig(yaml).status()), cause);
  }
}

TEST(HandOver, WaitsAsLongAfterAGapWhenTheIncidentIsLookedAtMeanwhile) {
  const auto messages = [](const std::string& meanwhile) {
    Rig rig(WithReceivers(
        "escalation: [{notify: rota}]",
        "rotations: {rota: {members: [chat, phone], every: 1h, from: '2027-01-05 00:00'}}"));
    Play(rig, "0s; 50m kill; 59m boot; " + meanwhile + "80m wait");
    return rig.Messages();
  };
  EXPECT_EQ(messages(""), "10m chat down; 1h8m phone down handed-over");
  EXPECT_EQ(messages("65m reload; "), messages(""));
}

}  // namespace
}  // namespace heartwatch
