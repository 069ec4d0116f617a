// Each record is taken apart here without the store's own list of fields. A new member does not
// compile until it is named below, and then fails until it is given a value and is stored.

#include <gtest/gtest.h>

#include "evaluator/store/store.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {

using MemberTexts = std::vector<std::string>;

// A pointer or an optional.
template <class Value>
concept MayBeAbsent = requires(Value value) {
  *value;
};

template <class Value>
std::string ShowValue(const Value& value) {
  if constexpr (requires { MembersOf(value); }) {
    return "{" + Join(MembersOf(value), ", ") + "}";
  } else if constexpr (std::same_as<Value, std::shared_ptr<const Settings>>) {
    return "";
  } else if constexpr (MayBeAbsent<Value>) {
    return value ? ShowValue(*value) : "none";
  } else if constexpr (requires(Value list) { list.emplace_back(); }) {
    std::string text = "[";
    for (const auto& item : value) text += ShowValue(item) + ";";
    return text + "]";
  } else if constexpr (std::same_as<Value, Time>) {
    return std::to_string(UnixMillis(value));
  } else {
    return testing::PrintToString(value);
  }
}

template <class... Values>
MemberTexts ShowEach(const Values&... values) {
  return {ShowValue(values)...};
}

// Not in an unnamed namespace, where ShowValue could not find them.
#define MEMBERS(Record, ...)                           \
  inline MemberTexts MembersOf(const Record& record) { \
    const auto& [__VA_ARGS__] = record;                \
    return ShowEach(__VA_ARGS__);                      \
  }

MEMBERS(Process, instance, boot_id, timestamp, version, started, heard, missed_at, fate, restart,
        beats)
MEMBERS(Symptoms, message, degraded_since)
MEMBERS(Instance, name, heard, due, status, busy, consecutive_failures, version, symptoms)
MEMBERS(Via, method, user_agent, ignored)
MEMBERS(Run, id, started, renewed, doubtful, report, instance, via, in_pause)
MEMBERS(Declaration, source, settings, key, tenant, notes, made_for)
MEMBERS(Finish, id, digest, at, startless, expected_again, instance)
MEMBERS(FailedRuns, instance, count, since, report, exit_code, broken_rule, message, implied)
MEMBERS(Runner, name, forget_at, first_report)
MEMBERS(Span, ended, length)
MEMBERS(Outage, span, down)
MEMBERS(Archival, at, standing)
MEMBERS(BadRuns, missed, failed)
MEMBERS(MissedJobs, latest, count)
MEMBERS(Tally, at, runs, failed)
MEMBERS(RunLengths, term_began, runs, longest, longest_before)
namespace learning {
MEMBERS(Segment, until, pace, kind)
MEMBERS(RunTimes, segments)
MEMBERS(Regularity, on_clock, monthly, steady, jitter, gaps, usual_gap, longest_gap)
MEMBERS(RestBetweenRuns, since, length, error, streak, follows_end)
MEMBERS(Misses, since, until, count, kept, most_kept)
MEMBERS(OffTimeRun, at, by)
MEMBERS(Rhythm, times, since, regularity, last_gap, rest, misses, stray, samples, last_pace, wobble,
        early_since, early_runs, clock_known_at, other_zones)
}  // namespace learning
MEMBERS(Work, runs, finishes, recent_starts, recent_finishes, failures, runners, met_until,
        missed_until, planned, values, exit_code, run_duration, run_spacing, output, lengths,
        rhythm, run_reports, side_pings, runs_ended, output_digest)
MEMBERS(Replicas, processes, restarts_total, instances, short_since, outages, loops_until)
MEMBERS(AllGroups, longest_life, turnover_at, hosts_page, hosts_due, last_host, due, grace)
MEMBERS(Pushes, labels, job, first_at, needed_life, reported_at, quick_runs, success_metric, remark,
        stream_since, longest_stream, streams, swept, all)
MEMBERS(Interruptions, paused_at, manual_resume, unheard_since_pause, resumed_at, snoozed_until,
        downs)
MEMBERS(Agent, id, heard_at, last_success, progress_at, settings, due, deadline, holding, status,
        busy, stopped, in_file, job, spooled, from_alertmanager, consecutive_failures, version,
        known_since, symptoms, interruptions, replicas, work, outage, archival, pushes, declaration)
MEMBERS(PastHold, by, cause, from, until)
MEMBERS(Event, id, type, at, agent, reason, last_heartbeat, silent_for, result, detail, by, message,
        known_since, held)
MEMBERS(Hours, name, days, from, until, zone, outside, except)
MEMBERS(RotationRef, name, next, receivers)
MEMBERS(Step, after, notify, urgency, repeat, hours, rotations)
MEMBERS(OwedPage, at, urgency, reminder)
MEMBERS(EmergencyPage, receiver, tag, receipt, for_it)
MEMBERS(ForeignPage, receiver, incident, since, handle, paged_at)
MEMBERS(DeferredStep, step, fired, at)
MEMBERS(Recipient, receiver, state, urgency, paged_at, knows, handle, owed, backoff, awaited, ahead,
        turn, briefed_at, took_briefing)
MEMBERS(Ladder, steps, next, step_at, remind_at, deferred, fell_back_at, circles_tried, taken,
        shared)
MEMBERS(Blame, on, cause, until, outages, outlasted, cause_was_down)
MEMBERS(Incident, opened, labels, phase, changed_at, settles_at, recovered, worst, worsened, blame,
        explained_by, explained_in, bad_runs, missed_behind, missed_news_at, listed_in, ladder,
        held_until, held, answered_at, acknowledged_until, acknowledgement, recipients,
        tenants_told, rings, foreign_pages, logs, stop)
MEMBERS(Evidence, reason, last_heartbeat, last_success, expected_at, lasted, away, restarts,
        failures, failed_runs, exit_code, message, output, pod, instance, instances, behind,
        for_agent, outlasted, steady_for, off_slot, broken_rule, missed_run, bad_runs,
        missed_behind, expectation, job, opened_by_missed_run)
MEMBERS(Notification, id, receiver, notice, urgency, queued_at, incident, since, labels, flapping,
        handed_over, silenced, quiet, cause, event, evidence, logs, introduced, handle, settings)
MEMBERS(Silence, id, match, comment, tenant, created_at, until, created_by, agents, starts_at,
        excuses_runs)
MEMBERS(Occurrence, span, floating, title)
MEMBERS(Calendar, occurrences, zone)
MEMBERS(FeedCopy, name, calendar, failing_since, error)
MEMBERS(Cover, id, rotation, member, from, until, by)
MEMBERS(Covers, last_id, list)
MEMBERS(Bookmark, listening_at, running, last_event, last_notification, last_silence, clock_offsets,
        last_audit, failures, tests, key_seed)
MEMBERS(ReceiverTest, receiver, taken_at, failing_since, tried_at, trouble)
MEMBERS(ReceiverFailure, receiver, answer, definition)
MEMBERS(Clock::Offset, since, ahead)
MEMBERS(SpoolRow, path, stamp)
#undef MEMBERS

namespace {

// Checks that only the members that are not stored have been left as they were.
template <class Record>
Record Filled(Record record, size_t unstored = 0) {
  const MemberTexts given = MembersOf(record);
  const MemberTexts blank = MembersOf(Record{});
  size_t left = 0;
  for (size_t i = 0; i < given.size(); ++i) left += given[i] == blank[i] ? 1U : 0U;
  EXPECT_EQ(left, unstored) << ShowValue(record);
  return record;
}

Time Moment(int millis) { return kMidnight + Duration(millis); }

// Zero and empty text in an optional must not come back as absent.
Replicas FullReplicas() {
  return Filled<Replicas>(
      {.processes = {Filled<Process>({"pod-1", std::string("b\0t", 3), Moment(9), "v1", Moment(10),
                                      Moment(76), Moment(77), ProcessState::kCleanExit, true, 126}),
                     {}},
       .restarts_total = 11,
       .instances = {Filled<Instance>({"pod-1", Moment(78), Moment(79), Health::kFailed, true, 0,
                                       "v2", Sparse(Filled<Symptoms>({"ill", Moment(80)}))})},
       .short_since = Moment(81),
       .outages = {{Moment(82), 1ms}},
       .loops_until = {}},
      1);
}

learning::Rhythm FullRhythm() {
  using namespace learning;
  using enum Segment::Kind;
  return Filled<Rhythm>({.times = {{{1'800'000'000},
                                    {1'800'000'600, 300, kBusy},
                                    {1'800'090'000, 0, kMissed},
                                    {UINT32_MAX, 0, kQuiet}}},
                         .since = Moment(1),
                         .regularity = Filled<Regularity>({true, true, true, 2ms, 3, 4ms, 5ms}),
                         .last_gap = 6ms,
                         .rest = Filled<RestBetweenRuns>({Moment(7), 8ms, 9ms, 10, true}),
                         .misses = Filled<Misses>({Moment(11), Moment(12), 13, 14, 15}),
                         .stray = Filled<OffTimeRun>({Moment(16), -17ms}),
                         .samples = 18,
                         .last_pace = 19ms,
                         .wobble = 20,
                         .early_since = Moment(21),
                         .early_runs = 22,
                         .clock_known_at = Moment(23),
                         .other_zones = UINT64_MAX});
}

Work FullWork() {
  return Filled<Work>(
      {.runs = {Filled<heartwatch::Run>({"run", Moment(12), Moment(13), true, 113, "db1",
                                         Filled<Via>({"PUT", "curl", true}), true})},
       .finishes = {Filled<Finish>({"done", INT64_MIN, Moment(100), true, true, "db2"})},
       .recent_starts = {Filled<Tally>({Moment(101), 3, 2})},
       .recent_finishes = {{Moment(102), 1, 0}},
       .failures = {Filled<FailedRuns>({"db2", 14, Moment(103), 115, 0, "rule", "message", true})},
       .runners = {Filled<Runner>({"db1", Moment(116), 117})},
       .met_until = Moment(118),
       .missed_until = Moment(104),
       .planned = {{Moment(129), 130ms}},
       .values = {{"rows", 7}, {"share", -0.25}, {"huge", 1e300}},
       .exit_code = -15,
       .run_duration = 0s,
       .run_spacing = 74ms,
       .output = "output",
       .lengths = Filled<RunLengths>({Moment(90), 2, 3s, 4s}),
       .rhythm = Sparse(FullRhythm()),
       .run_reports = 114,
       .side_pings = 143,
       .runs_ended = 110,
       .output_digest = UINT64_MAX});
}

Agent FullAgent() {
  return Filled<Agent>(
      {.id = "é \"a\"",
       .heard_at = Moment(1),
       .last_success = Moment(2),
       .progress_at = Moment(3),
       .settings = nullptr,
       .due = {},
       .deadline = {},
       .holding = {Reason::kRunOverdue, Reason::kNoProgress},
       .status = Health::kDegraded,
       .busy = true,
       .stopped = true,
       .in_file = true,
       .job = true,
       .spooled = true,
       .from_alertmanager = true,
       .consecutive_failures = 0,
       .version = "version",
       .known_since = Moment(5),
       .symptoms = Sparse(Filled<Symptoms>({"one\ntwo", Moment(6)})),
       .interruptions = Sparse(Filled<Interruptions>(
           {Moment(111), true, true, Moment(112), Moment(4), {Moment(7), Moment(8)}})),
       .replicas = Sparse(FullReplicas()),
       .work = Sparse(FullWork()),
       .outage = Sparse(Filled<Outage>({{Moment(75), 119ms}, true})),
       .archival = Sparse(Filled<Archival>({Moment(120), {Reason::kFailed}})),
       .pushes = Sparse(Filled<Pushes>(
           {{{"job", "a"}},
            "a",
            Moment(1),
            0ms,
            Moment(2),
            3,
            "ok",
            "stuck",
            Moment(4),
            5ms,
            true,
            true,
            Sparse(Filled<AllGroups>({6ms, Moment(7), true, Moment(8), "b", Moment(9), 10ms}))})),
       .declaration = std::make_shared<const Declaration>(Filled<Declaration>(
           {Source::kSelf, R"({"cron":"@daily"})", "key", "acme", {{"note", "kept"}}, "zenith"}))},
      3);
}

PastHold FullHold() {
  return Filled<PastHold>({Hold::By::kCause, "host", Moment(132), Moment(133)});
}

Event FullEvent(int64_t id) {
  return Filled<Event>({id,
                        EventType::kRecovered,
                        Moment(20),
                        FullAgent().id,
                        Reason::kCrashloop,
                        Moment(21),
                        22ms,
                        "result",
                        "detail",
                        "ada",
                        "message",
                        Moment(23),
                        {FullHold()}});
}

Incident FullIncident() {
  const auto hours = Filled<Hours>({"office",
                                    {Day::kMon, Day::kSun},
                                    9h,
                                    17h,
                                    Must(LoadZone("Europe/Oslo")),
                                    true,
                                    {"holidays"}});
  const std::vector<Step> steps{{},
                                Filled<Step>({30ms,
                                              {"a", "b"},
                                              Urgency::kLoud,
                                              31ms,
                                              hours,
                                              {Filled<RotationRef>({"rota", true, {"a"}})}})};
  const auto ladder = Filled<Ladder>({std::make_shared<const std::vector<Step>>(steps),
                                      2,
                                      Moment(32),
                                      Moment(33),
                                      {Filled<DeferredStep>({1, true, kNever})},
                                      Moment(83),
                                      2,
                                      true,
                                      true});
  const auto recipient =
      Filled<Recipient>({"chat", PageState::kRefused, Urgency::kLoud, Moment(70), true, "handle",
                         Filled<OwedPage>({Moment(84), Urgency::kLoud, true}), 85ms, true, true,
                         Turn::kVisiting, Moment(131), true});
  return Filled<Incident>(
      {.opened = FullEvent(7),
       .labels = {{"team", "data"}, {"empty", ""}},
       .phase = Phase::kSteadying,
       .changed_at = Moment(35),
       .settles_at = Moment(36),
       .recovered = FullEvent(8),
       .worst = Rank::kSilent,
       .worsened = FullEvent(9),
       .blame = Filled<Blame>(
           {Blame::On::kLateParent, "host", Moment(38), {{Moment(37), 39ms}}, "gateway", true}),
       .explained_by = "gateway",
       .explained_in = 5,
       .bad_runs = Filled<BadRuns>({121, 122}),
       .missed_behind = Filled<MissedJobs>({{"invoices"}, 123}),
       .missed_news_at = Moment(128),
       .listed_in = 124,
       .ladder = ladder,
       .held_until = Moment(127),
       .held = {FullHold()},
       .answered_at = Moment(125),
       .acknowledged_until = Moment(34),
       .acknowledgement = FullEvent(10),
       .recipients = {recipient, {}},
       .tenants_told = true,
       .rings = {Filled<EmergencyPage>({"phone", "tag", "receipt", true})},
       .foreign_pages = {Filled<ForeignPage>({"phone", 7, kMidnight, "handle", kMidnight + 1s})},
       .logs = "",
       .stop = Stop::kRan});
}

Notification FullNotification() {
  const auto evidence = Filled<Evidence>({Reason::kFailed,
                                          Moment(40),
                                          Moment(41),
                                          Moment(42),
                                          43ms,
                                          44ms,
                                          45,
                                          46,
                                          47,
                                          48,
                                          "message",
                                          "output",
                                          true,
                                          "pod-1",
                                          71,
                                          72,
                                          "db",
                                          "host",
                                          73ms,
                                          -92ms,
                                          "rule",
                                          true,
                                          {93, 94},
                                          {{"invoices"}, 95},
                                          "expectation",
                                          true,
                                          true});
  return Filled<Notification>({.id = 9,
                               .receiver = "chat",
                               .notice = Notice::kReminder,
                               .urgency = Urgency::kEmergency,
                               .queued_at = Moment(49),
                               .incident = 7,
                               .since = Moment(50),
                               .labels = {{"team", "web"}},
                               .flapping = true,
                               .handed_over = true,
                               .silenced = true,
                               .quiet = true,
                               .cause = "host",
                               .event = FullEvent(7),
                               .evidence = evidence,
                               .logs = "logs",
                               .introduced = true,
                               .handle = "handle",
                               .settings = nullptr},
                              1);
}

using StoredRecords = OnEachEngine;
INSTANTIATE_TEST_SUITE_P(, StoredRecords, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(StoredRecords, EveryStoredMemberSurvivesAReopening) {
  Changes full;
  full.bookmark = Filled<Bookmark>(
      {Moment(60),
       true,
       61,
       62,
       63,
       {Filled<Clock::Offset>({Moment(69), -70ms})},
       132,
       {Filled<ReceiverFailure>({"ops", "HTTP 404", 7})},
       {Filled<ReceiverTest>({"ops", Moment(140), Moment(141), Moment(142), "gone"})},
       "seed"});
  const auto calendar = Filled<Calendar>(
      {{Filled<Occurrence>({{Moment(133), 1ms}, true, "title"})}, Must(LoadZone("Europe/Oslo"))});
  full.feeds = {{"unread"},
                Filled<FeedCopy>(
                    {"rota", std::make_shared<const Calendar>(calendar), Moment(134), "HTTP 500"})};
  full.covers =
      Filled<Covers>({2, {Filled<Cover>({1, "rota", "a", Moment(135), Moment(136), "ada"})}});
  full.gaps = {{}, Filled<Span>({Moment(64), 65ms})};
  full.agents.push_back({0, Agent()});
  full.agents.push_back({5, FullAgent()});
  full.incidents.push_back({7, FullIncident()});
  full.notifications.push_back({9, FullNotification()});
  full.silences.push_back({3, std::make_shared<const Silence>(Filled<Silence>({3,
                                                                               "a*",
                                                                               "comment",
                                                                               "acme",
                                                                               Moment(67),
                                                                               Moment(68),
                                                                               "ada",
                                                                               {"a"},
                                                                               Moment(137),
                                                                               true}))});
  full.spool.push_back(Filled<SpoolRow>({"/spool/caf\xe9.json", "stamp"}));
  push::Metrics metrics;
  metrics.Add({"x", push::MetricType::kGauge, "a help", std::string_view("x{a=\"\0\"} 1\n", 11)});
  metrics.Add({"y", push::MetricType::kUntyped, "", "y{a=\"#\"} 2\n", Moment(1)});
  const push::Group group{push::NameGroup("acme", {{"job", "a"}}),
                          std::make_shared<const push::Metrics>(metrics),
                          Moment(2),
                          Moment(3),
                          Moment(4),
                          Moment(5),
                          Moment(6)};
  full.groups.push_back({4, group});

  Must(store_->Write(full));
  const Changes read = Must(Must(Store::Open(address_))->Load());

  EXPECT_EQ(ShowValue(read.bookmark), ShowValue(full.bookmark));
  EXPECT_EQ(ShowValue(read.feeds), ShowValue(full.feeds));
  EXPECT_EQ(ShowValue(read.covers), ShowValue(full.covers));
  EXPECT_EQ(ShowValue(read.gaps), ShowValue(full.gaps));
  EXPECT_EQ(ShowValue(read.agents.at(0).agent), ShowValue(Agent()));
  EXPECT_EQ(ShowValue(read.agents.at(1).agent), ShowValue(FullAgent()));
  EXPECT_EQ(read.agents.at(1).slot, 5U);
  EXPECT_EQ(ShowValue(read.incidents.at(0).incident), ShowValue(FullIncident()));
  EXPECT_EQ(ShowValue(read.notifications.at(0).notification), ShowValue(FullNotification()));
  EXPECT_EQ(ShowValue(*read.silences.at(0).silence), ShowValue(*full.silences[0].silence));
  EXPECT_EQ(ShowValue(read.spool), ShowValue(full.spool));
  const auto shown = [](const push::Group& whole) {
    const auto& [name, families, pushed_at, failed_at, first_at, heard_at, steady_since, unstored] =
        whole;
    return ShowEach(name->key, families->text(), pushed_at, failed_at, first_at, heard_at,
                    steady_since);
  };
  EXPECT_EQ(shown(read.groups.at(0).group), shown(group));
  EXPECT_TRUE(read.groups.at(0).group.metrics->HasSameSeries(metrics));
}

}  // namespace
}  // namespace heartwatch
