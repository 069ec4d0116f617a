#include "tests/simulation/simulation.h"

#include "tests/simulation/inquirer.h"

namespace heartwatch::simulation {
namespace {

// For the last stories to end, and their recoveries to go out.
constexpr Duration kCalmLasts = 4h;

// What must have come up, besides each story and fault, and each receiver's taking a message.
constexpr std::string_view kConsequences =
    "deploy with a version,deploy without a version,rolling,surging,dead gateway,dead proxy,blip,"
    "run dies with its host,slot passes with its host dead,lost run owed,lost run owed behind a "
    "cause,"
    "jobs in one message,pod fails,pod stops,pod vanishes,failed run,hung run,skipped run,one run "
    "in three fails,"
    "lost heartbeat,delayed heartbeat,repeated heartbeat,retried report,report lost for good,"
    "failed commit,exit with changes unstored,exit with messages queued,lifted silence,"
    "removed cover,run left out as planned,hand-over,hand-over owed,page owed to the "
    "next,AGENT_UNACKNOWLEDGED,"
    "AGENT_DOWN,AGENT_WORSENED,AGENT_RECOVERED,AGENT_ACKNOWLEDGED,AGENT_ARCHIVED,AGENT_STOP_"
    "COMMAND,"
    "run-overdue,heartbeat-stale,crashloop,failed,consecutive-failures,degraded-too-long,"
    "no-progress,too-few-instances,cut-off,"
    "down,escalation,reminder,recovered,acknowledged,cancel,refresh,digest,flapping,"
    "page foreseen,message explained,hold explained,page replayed,"
    "notification with a cause,page owed,page owed behind a cause,page owed to anyone,stop owed";

void Cast(Stage& stage, const Profile& profile) {
  if (profile.role == Role::kPods || profile.IsJob()) {
    const auto play = profile.IsJob() ? PlayJob : PlayPod;
    for (size_t slot = 0; slot < profile.replicas; ++slot)
      stage.world.Begin(play(stage, profile, slot));
  } else {
    stage.world.Begin((profile.role == Role::kProxy ? PlayProxy : PlayService)(stage, profile));
  }
}

void RunUntil(Stage& stage, Inquirer& inquirer, Duration end) {
  World& world = stage.world;
  for (world.RunDueActions(); world.elapsed < end; world.RunDueActions()) {
    stage.host.Advance(std::min(end, world.NextAction()));
    inquirer.Watch();
  }
}

}  // namespace

Verdict RunSeed(uint64_t seed, const Pace& pace, Tally& tally, std::string* trace) {
  Stage stage(seed, pace, tally, trace);
  Record& record = stage.record;
  record.ended = pace.lasts + kCalmLasts;
  for (const Profile& profile : Profiles()) {
    for (Duration opens = kMaintenanceOpens; profile.maintained && opens < record.ended;
         opens += 1h) {
      record.hushes.push_back(
          {Hush::Kind::kMaintenance, std::string(profile.id), {opens, opens + kMaintenanceLasts}});
    }
    Cast(stage, profile);
  }
  for (const Profile& job : UndeclaredJobs()) {
    if (pace.has_undeclared_jobs) Cast(stage, job);
  }
  stage.host.Operate([](Core& core, Time now) {
    core.TakeFeed("closed", ClosedTimes(), now);
    return absl::OkStatus();
  });
  stage.world.Begin(stage.team.Play());
  stage.world.Begin(PlayFaults(stage));
  Inquirer inquirer(stage, seed, tally);
  RunUntil(stage, inquirer, pace.lasts);
  stage.world.calm = true;
  while (!stage.host.awake()) RunUntil(stage, inquirer, stage.world.elapsed + 1min);
  stage.host.Reload(Edition::kUsual);
  RunUntil(stage, inquirer, record.ended);

  stage.team.Look(/*last=*/true);

  CheckPromises(record);
  inquirer.Check();
  Verdict verdict{std::ranges::count(record.failures, false, &Failure::ambiguous),
                  std::ranges::count_if(
                      record.messages,
                      [](const Message& message) { return message.IsPage() && !message.refused; }),
                  FindMissedAndLate(record, stage.world)};
  std::ranges::move(FindFalseAndRedundant(record, stage.world),
                    std::back_inserter(verdict.findings));
  return verdict;
}

std::vector<std::string> Unexercised(const Tally& tally) {
  std::vector<std::string> missing;
  for (const auto& kinds : {Split(kConsequences, ','), ServiceStoryNames(), FaultNames(),
                            std::vector(kReceiverNames.begin(), kReceiverNames.end())}) {
    for (const std::string_view kind : kinds) {
      if (!tally.contains(kind)) missing.emplace_back(kind);
    }
  }
  return missing;
}

}  // namespace heartwatch::simulation
