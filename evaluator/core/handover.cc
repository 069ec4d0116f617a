// The part of Core that passes on what it could not store, and takes that over from another.

#include "evaluator/core/core.h"

namespace heartwatch {
namespace {

constexpr size_t kRowsPerHandover = 250;

}  // namespace

// An agent that is well and always on is left out, as its next heartbeat says all that there is.
std::vector<Handover> Core::HandOver() {
  std::vector<Handover> parts;
  const auto with_room = [&]() -> Handover& {
    if (parts.empty() ||
        parts.back().agents.size() + parts.back().unsent.size() == kRowsPerHandover)
      parts.push_back({stored_at_});
    return parts.back();
  };
  const auto is_news = [&](const Recipient& one) { return one.WasToldAfter(stored_at_); };
  fleet_.Scan("", "", [&](const Agent& agent) {
    incidents_.PackIdle();
    const Incident* incident = incidents_.OfAgent(agent.id);
    const bool paged = incident != nullptr && incident->AnyRecipient(is_news);
    const bool recovered = incident == nullptr && unstored_recoveries_.contains(agent.id);
    const bool ran = agent.heard_at > stored_at_ && (agent.IsOccasional() || agent.IsDown() ||
                                                     agent.stopped || agent.work->run_reports > 0);
    if (agent.id != kSelfId && (paged || recovered || ran))
      with_room().agents.push_back({agent, paged ? *incident : Packed<Incident>(), recovered});
    return true;
  });

  std::map<int64_t, PackedNotification> unsent;
  for (const auto& [name, lane] : outbox_.lanes()) {
    lane.ForEachQueued([&](const auto& entry) {
      const Notification queued = *entry.notification;
      if (queued.id > stored_notification_ && queued.event.agent != kSelfId &&
          !incidents_.IsOpen(queued.incident))
        unsent.emplace(queued.id, entry.notification);
    });
  }
  for (auto& [id, notification] : unsent) with_room().unsent.push_back(std::move(notification));
  return parts;
}

void Core::TakeOver(const Handover& handover, Time now) {
  for (const HandedAgent& handed : handover.agents) {
    incidents_.PackIdle();
    const Agent theirs = *handed.agent;
    // One that is not known, and has not reported since, has been archived.
    if (fleet_.Find(theirs.id) == nullptr && theirs.heard_at <= handover.stored_at) continue;

    // A later report elsewhere must not undo a failure that was only heard here.
    const Incident* own = incidents_.OfAgent(theirs.id);
    const bool failed_here = own != nullptr && own->changed_at > handover.stored_at &&
                             fleet_.Get(theirs.id).holding.Without(kAbsences).Any();
    const Agent& reports = failed_here ? fleet_.Get(theirs.id) : theirs;
    const Fleet::Judged judged = fleet_.TakeOver(reports, static_cast<bool>(handed.incident), now);
    if (handed.recovered && !judged.agent->IsDown())
      incidents_.NoteRecoveryTold(theirs.id, handover.stored_at);
    if (handed.incident) {
      incidents_.TakeOver(judged, *handed.incident, handover.stored_at, now);
    } else {
      incidents_.OnJudged(judged, now);
    }
    ArchiveIfDue(judged.agent, now);
  }

  for (const PackedNotification& packed : handover.unsent) {
    Notification notification = *packed;
    if (IsPage(notification.notice) && notification.introduced) continue;
    // The answer to a page must not be taken for that of an incident here with the same id.
    if (!notification.introduced) notification.incident = 0;
    notification.settings = fleet_.SettingsFor(notification.event.agent);
    if (config_->FindReceiver(notification.receiver) != nullptr)
      outbox_.Push(std::move(notification), now);
  }
}

// heartwatch's own trouble ends with this core, and the next must page for its own.
Changes Core::TakeSnapshot(Time now) {
  MarkAllChanged();
  Changes all = TakeChanges(now);
  all.events.clear();
  all.logbook.clear();
  all.audit.clear();
  std::erase_if(all.agents,
                [](const AgentRow& row) { return !row.agent || (*row.agent).id == kSelfId; });
  std::erase_if(all.incidents, [](const IncidentRow& row) {
    return !row.incident || (*row.incident).agent() == kSelfId;
  });
  std::erase_if(all.silences, [](const SilenceRow& row) { return !row.silence; });
  std::erase_if(all.groups, [](const push::GroupRow& row) { return !row.group.name; });
  std::erase_if(all.notifications, [](const NotificationRow& row) {
    return row.progress != Progress::kQueued || (*row.notification).event.agent == kSelfId;
  });
  return all;
}

}  // namespace heartwatch
