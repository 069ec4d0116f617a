#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// heartbeats.cc
Answer PostHeartbeats(Call& call);
Answer PostAlertmanagerWebhook(Call& call);

// pings.cc
Answer HealthchecksPing(Call& call);
Answer UptimeKumaPush(Call& call);

// pushes.cc
Answer PushGroup(Call& call);
Answer DeleteGroup(Call& call);
Answer WipeGroups(Call& call);
Answer ListGroups(Call& call);
Answer ImportGroups(Call& call);
Answer GetPushedMetrics(Call& call);
std::function<void(const Sink&)> PushedSeries(const Call& call);  // A part of a scrape.

// refusals.cc
Answer ListRefusals(Call& call);

// agents.cc
Answer ListAgents(Call& call);
Answer GetAgent(Call& call);
Answer AcknowledgeAgent(Call& call);
Answer UnacknowledgeAgent(Call& call);
Answer PauseAgent(Call& call);
Answer ResumeAgent(Call& call);
Answer ArchiveAgent(Call& call);

// declarations.cc
absl::StatusOr<Declaration> DeclarationIn(const Call& call, const std::string& id);
Answer PutAgent(Call& call);
inline constexpr size_t kMostDeclaredAtOnce = 1000;
Answer PostDeclarations(Call& call);
Answer ReplaceKey(Call& call);
Answer KeepLearned(Call& call);
Answer GetRouting(Call& call);

// runs.cc
Answer ListRuns(Call& call);
Answer GetRunOutput(Call& call);

// report.cc
Answer GetReport(Call& call);

// report_summary.cc
Answer GetReportSummary(Call& call);

// schedule_view.cc
Answer PreviewSchedule(Call& call);

// history.cc
Answer ListEvents(Call& call);
Answer ListArchived(Call& call);
Answer ListNotifications(Call& call);
Answer ListAuditLog(Call& call);

// silences.cc
Answer ListSilences(Call& call);
Answer PreviewSilence(Call& call);
Answer AddSilence(Call& call);
Answer RemoveSilence(Call& call);

// rotations.cc
Answer ListRotations(Call& call);
Answer AddCover(Call& call);
Answer RemoveCover(Call& call);
Answer GetRotationFeed(Call& call);

// inquiries.cc
Answer GetExplanation(Call& call);
Answer GetAudit(Call& call);
Answer ReplayConfig(Call& call);
Answer ReplayDeclaration(Call& call);

// metrics.cc
Answer GetMetrics(Call& call);

// summary.cc
Answer GetSummary(Call& call);

// overview.cc
Answer GetOverview(Call& call);

// bulk.cc
Answer GetSelection(Call& call);
Answer AcknowledgeAgents(Call& call);

// pages.cc
Answer GetStatusPage(Call& call);
Answer GetAsset(Call& call);

// ack_link.cc
Answer FollowAckLink(Call& call);

// probes.cc
Answer ProbeHealthy(Call& call);
Answer ProbeReady(Call& call);
Answer Reload(Call& call);

}  // namespace heartwatch
