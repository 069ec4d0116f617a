#include "evaluator/inquiry/audit.h"

#include <gtest/gtest.h>

#include "tests/unit/inquiry/asking.h"

namespace heartwatch {
namespace {

// Such as "never-pages a b; unused-match".
std::string Audited(Rig& rig, const std::string& tenant = "") {
  const Viewer viewer = ViewerOf(rig, tenant);
  Audit audit(viewer);
  rig.core().fleet().Scan("", "", [&](const Agent& agent) {
    if (viewer.SeesAgent(agent.id)) audit.LookAt(agent, rig.core(), rig.now());
    return true;
  });
  audit.LookAtService(rig.core(), rig.now());
  Must(StoreOf(rig)(
      [&](Database& database) { audit.LookAtTraffic(ReadTraffic(database, kAtOnce)); }));
  std::vector<std::string> lines;
  for (const AuditFinding& finding : audit.Findings()) {
    EXPECT_FALSE(finding.fix.empty());
    lines.emplace_back(Trim(std::string(Name(finding.kind)) + " " + Join(finding.agents, " ")));
  }
  return Join(lines, "; ");
}

TEST(Audit, FindsEachWeaknessAndNothingElse) {
  const std::string hours = "hours: {day: {from: '09:00', until: '18:00'}}";
  const struct {
    const char* settings;
    std::string yaml;
    const char* script;
    const char* want;
  } rows[] = {
      {"", "", "0s", ""},
      {"escalation: none", "", "0s @a,b", "never-pages a b"},
      {"escalation: [{notify: tickets}]", kTickets, "0s", "never-pages a"},
      {"escalation: [{notify: chat, during: day}]", hours, "0s", "uncovered-hours a"},
      {"escalation: [{notify: chat, during: day}, {notify: phone, outside: day}]", hours, "0s", ""},
      {"escalation: chat", "", "0s answer chat refused; 0s status=failed; 1m", "failing-receiver"},
      {"escalation: chat", "", "0s answer chat refused; 0s status=failed; 1m; 2m restart",
       "failing-receiver"},
      {"escalation: chat", "",
       "0s answer chat refused; 0s status=failed; 1m; 2m answer chat delivered; 3m status=failed",
       ""},
      {"", "", "0s; 1m pause-agent; 6d wait", ""},
      {"", "", "0s; 1m pause-agent; 8d wait", "long-pause a"},
      {"", "", "0s; 0s silence 6d", ""},
      {"", "", "0s; 0s silence 8d", "long-silence"},
      {"", "maintenance: [{match: a, cron: '0 0 * * *', duration: 1d}]", "0s", "long-silence a"},
      {"kind: scale-to-zero", "", "0s; 31d wait", "long-idle a"},
      {"kind: scale-to-zero, max_idle: 40d", "", "0s; 31d wait", ""},
      {"", "agents: [{id: a, wait_for_first: true}]", "8d wait", "long-idle a"},
      {"depends_on: [host]", "", "0s", "unknown-parent a"},
      {"depends_on: [host]", "", "0s @a,host", ""},
      {"", "agents: [{match: 'wbe-*', grace: 1m}, {match: 'a*', grace: 1m}]", "0s", "unused-match"},
      {"", "maintenance: [{match: db, cron: '0 3 * * *', duration: 1h}]", "0s", "unused-match"},
      {"", "", "0s; 0s silence 1h wbe-*", "unused-silence"},
      {"cron: '0 2 * * *', grace: 6h", "", "1h-5d1h/1d type=run-finished", "drift a"},
      {"escalation: chat, threshold: 20w", "", "0s; 59d status=failed; 61d wait",
       "unused-receiver; unused-receiver"},
  };
  for (const auto& row : rows) {
    Rig rig(WithReceivers(row.settings, row.yaml));
    Play(rig, row.script);
    EXPECT_EQ(Audited(rig), row.want) << row.settings << row.yaml << ": " << row.script;
  }
}

TEST(Audit, TellsATenantOnlyOfItsOwn) {
  Rig rig(WithReceivers("", R"(
agents: [{match: '*', escalation: none, depends_on: [host]}, {match: 'typo-*', grace: 1m}]
tenants: {acme: {agents: [acme-*]}})"));
  Play(rig, "0s @a,acme-1; 0s silence 9d");
  EXPECT_EQ(Audited(rig, "acme"), "never-pages acme-1");
  EXPECT_EQ(Audited(rig),
            "never-pages a acme-1; long-silence; unknown-parent a acme-1; unused-match");
}

}  // namespace
}  // namespace heartwatch
