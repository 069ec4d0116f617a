#include "evaluator/core/core.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/policy/archiving.h"

namespace heartwatch {
namespace {

constexpr Duration kLatestTick = Core::kTick + 2s;

}  // namespace

Core::Core(std::shared_ptr<const Config> config, Changes stored, Time wall, Listeners listeners)
    : config_(std::move(config)),
      listeners_(std::move(listeners)),
      clock_(stored.bookmark.clock_offsets, stored.bookmark.listening_at, wall),
      gaps_(stored.gaps.value_or(Spans()), config_->startup_grace),
      stored_at_(stored.bookmark.listening_at.value_or(Time())),
      stored_notification_(stored.bookmark.last_notification),
      journal_(clock_, stored.bookmark.last_event,
               [this](const Event& event) {
                 if (event.type == EventType::kRecovered)
                   unstored_recoveries_[event.agent] = event.id;
                 if (listeners_.on_event) listeners_.on_event(event);
               }),
      audit_(clock_, stored.bookmark.last_audit),
      calendars_(config_->calendars, stored.feeds.value_or(std::vector<FeedCopy>())),
      rotas_(calendars_, config_->rotations, stored.covers.value_or(Covers())),
      fleet_(
          clock_, gaps_, calendars_,
          [this](const Agent& agent) { return silences_.WindowsOf(agent); }, config_,
          std::move(stored.agents)),
      derived_keys_(fleet_, std::move(stored.bookmark.key_seed)),
      silences_(clock_, stored.silences, stored.bookmark.last_silence),
      outbox_(clock_, gaps_, stored.bookmark.last_notification),
      tests_(clock_, outbox_, std::move(stored.bookmark.tests)),
      incidents_(config_, fleet_, silences_, rotas_, journal_, outbox_,
                 std::move(stored.incidents)),
      groups_(std::move(stored.groups), *config_) {
  const Time now = clock_.now();
  if (stored.partial) fleet_.MarkPartial();
  outbox_.Configure(*config_);
  outbox_.RecallFailures(stored.bookmark.failures);
  for (NotificationRow& row : stored.notifications) {
    Notification notification = *std::exchange(row.notification, {});
    notification.settings = fleet_.SettingsFor(notification.event.agent);
    outbox_.Restore(notification, !incidents_.IsOpen(notification.incident), now);
  }
  if (const std::optional<Time> stopped = stored.bookmark.listening_at) {
    // However quick the restart, it may have lost heartbeats that were not yet stored.
    NotListening(std::min(*stopped, now - 1ms), now);
  }
  Reconfigure(config_, now);
}

void Core::Reconfigure(std::shared_ptr<const Config> config, Time now) {
  config_ = std::move(config);
  gaps_.set_startup_grace(config_->startup_grace);
  outbox_.Configure(*config_);
  if (!fleet_.partial()) tests_.Configure(*config_, now);
  calendars_.Configure(config_->calendars);
  rotas_.Configure(config_->rotations);
  for (const std::string& id : fleet_.Configure(config_, now)) {
    Retire(fleet_.Get(id), "removed from the configuration", now);
  }
  incidents_.Reconsider(now);
  groups_.BeginReview();
  RemarkOnDeclarations();
}

Time Core::Observe(Duration uptime, Time wall) {
  incidents_.PackIdle();
  const Time before = clock_.now();
  const bool stepped = clock_.Read(uptime, wall);
  const Time now = clock_.now();
  if (now - before > kLatestTick) NotListening(before, now);
  if (stepped) {
    fleet_.FollowWallClock(now);
    incidents_.WakeAll(now);
  }
  return now;
}

void Core::NotListening(Time began, Time ended) {
  gaps_.Add(began, ended);
  NotRelaying(began, ended);
  gaps_changed_ = true;
}

absl::StatusOr<Core::Receipt> Core::Report(const Heartbeat& beat, Time now) {
  if (beat.agent_id != kSelfId) incidents_.OnHeard(now);
  const absl::Status declared = beat.declare.empty() ? absl::OkStatus() : DeclareItself(beat, now);
  if (declared.ok()) return Take(beat, now);

  // Its schedule is then not the one that its owner believes, which a page should say.
  Heartbeat remarked = beat;
  remarked.Remark("Its declaration is refused: " + Cause(declared));
  absl::StatusOr<Receipt> receipt = Take(remarked, now);
  if (receipt.ok()) receipt->complaint = Explained("declare", declared);
  return receipt;
}

absl::StatusOr<Core::Receipt> Core::Take(const Heartbeat& beat, Time now) {
  const absl::StatusOr<Fleet::Reported> reported = fleet_.Report(beat, batch_, now);
  if (!reported.ok()) return reported.status();
  if (listeners_.on_remark) {
    if (reported->degraded) listeners_.on_remark(*reported->agent, "reports that it is degraded");
    if (reported->drifted) listeners_.on_remark(*reported->agent, "shows version drift");
  }
  const Agent& agent = *reported->agent;
  if (reported->resumed) journal_.Record(EventType::kResumed, agent.id, now, "by its report");
  if (HasLeft(agent)) {
    Dismiss(agent, reported->created, now);
    return Receipt{false, batch_};
  }
  if (reported->was_late && !agent.IsDown()) incidents_.WakeBehind(agent, now);
  incidents_.OnJudged(*reported, now);
  Receipt receipt{reported->created, reported->must_store};
  if (!reported->slimmed.ok())
    receipt.complaint = Explained("the report counts, but not its details", reported->slimmed);
  return receipt;
}

std::shared_ptr<const Settings> Core::SettingsOf(const std::string& id) {
  const Agent* known = fleet_.Find(id);
  return known != nullptr ? known->settings : fleet_.SettingsFor(id);
}

void Core::ArchiveIfDue(const Agent* agent, Time now) {
  if (agent != nullptr && HasLeft(*agent)) return Dismiss(*agent, false, now);
  if (agent == nullptr || now < ArchiveAt(*agent, gaps_)) return;
  const Incident* incident = incidents_.OfAgent(agent->id);
  if (incident == nullptr || now >= ArchivableAt(*incident, *agent))
    Retire(*agent, "by archive_after", now);
}

// A `stopped` that is sent again finds the agent gone, and must leave no trace.
void Core::Dismiss(const Agent& agent, bool unknown, Time now) {
  if (!unknown) return Retire(agent, "as it has stopped", now);
  fleet_.Remove(agent, now);
}

void Core::Retire(const Agent& agent, std::string why, Time now, std::string by) {
  Event archived;
  archived.type = EventType::kArchived;
  archived.at = now;
  archived.agent = agent.id;
  archived.detail = std::move(why);
  archived.by = std::move(by);
  if (agent.IsDown()) archived.result = kWhileDown;
  if (agent.IsPaused()) archived.result = kWhilePaused;
  archived.known_since = agent.known_since;
  incidents_.Unwatch(std::move(archived), now);
  fleet_.Remove(agent, now);
}

bool Core::TakeFeed(const std::string& name, const absl::StatusOr<CalendarPtr>& read, Time now) {
  const int64_t edition = calendars_.edition();
  const bool news = calendars_.TakeFeed(name, read, now);
  if (calendars_.edition() != edition) {
    fleet_.BeginRefresh();
    incidents_.BeginReview();
  }
  return news;
}

Time Core::NextTimer() const {
  if (fleet_.InRefresh() || incidents_.InReview() || groups_.InReview()) return kAtOnce;
  return std::min({fleet_.NextTimer(), incidents_.NextTimer(), silences_.NextTimer(),
                   groups_.NextExpiry(), tests_.NextTimer()});
}

// Agents come first, so that a step is never fired for one that has recovered by now.
void Core::FireTimers(Time now, size_t most) {
  for (size_t fired = 0; fired < most && NextTimer() <= now; ++fired) {
    incidents_.PackIdle();
    if (const Time due = fleet_.NextTimer(); due <= now) {
      const Agent& next = fleet_.NextToJudge();
      if (ExcuseHost(next, now)) continue;
      if (fleet_.ResumeNextIfItHangs(now)) {
        journal_.Record(EventType::kResumed, next.id, now, "as its run is overdue");
        continue;
      }
      const Fleet::Judged judged = fleet_.FireTimer(now);
      if (listeners_.on_detection && judged.WentDown()) {
        listeners_.on_detection(now - due);
      }
      incidents_.OnJudged(judged, now);
      ArchiveIfDue(judged.agent, now);
    } else if (incidents_.NextTimer() <= now) {
      ArchiveIfDue(fleet_.Find(incidents_.FireTimer(now)), now);
    } else if (silences_.NextTimer() <= now) {
      silences_.FireTimer();
    } else if (tests_.NextTimer() <= now) {
      tests_.FireTimer(now);
    } else if (!groups_.InReview() && groups_.NextExpiry() <= now) {
      groups_.Remove(*groups_.NextToExpire().name);
    } else {
      DoChore(now);
    }
  }
}

// One step of the work that a request has left behind, because it grows with the fleet.
void Core::DoChore(Time now) {
  if (groups_.InReview())
    groups_.ReviewNext([this](const push::Group& group) { return ExpiryOf(group); }, *config_);
  if (incidents_.InReview()) incidents_.ReviewNext(now);
  const auto [changed, has_new_ancestors] = fleet_.RefreshNext(now);
  if (has_new_ancestors) {
    incidents_.Reconsider(*changed, now);
  } else if (changed != nullptr) {
    incidents_.Wake(changed->id, now);
  }
}

std::vector<Delivery> Core::TakeDeliveries(Time now) {
  std::vector<Delivery> deliveries;
  const auto postpone = [&](const Notification& page, bool maybe_taken) {
    return incidents_.Postpone(page, maybe_taken, now);
  };
  for (Delivery& delivery : outbox_.Take(postpone, now)) {
    if (delivery.receiver) {
      deliveries.push_back(std::move(delivery));
    } else {
      FinishDelivery(delivery, {Result::kRefused, "the receiver is no longer configured", {}, ""},
                     now);
    }
  }
  return deliveries;
}

size_t Core::FinishDelivery(const Delivery& delivery, const Outcome& outcome, Time now, size_t from,
                            size_t most) {
  const size_t next = outbox_.Finish(delivery, outcome, from, most, now);
  if (from == 0) tests_.OnOutcome(delivery, outcome, now);
  if (delivery.first().notice != Notice::kFollow) {
    incidents_.OnOutcome(delivery, outcome, from, next, now);
    return next;
  }
  const std::string by = outcome.acknowledged_by.value_or("");
  const AuditLog::Acting acting(audit_, by.empty() ? delivery.lane : by);
  for (const std::string& agent : incidents_.OnReceipt(delivery, outcome)) {
    Acknowledge(agent, "on the phone, through " + delivery.lane, by, now).IgnoreError();
    incidents_.PackIdle();
  }
  return next;
}

void Core::MarkSpoolFile(const std::string& path, std::string stamp) {
  spool_changes_[path] = std::move(stamp);
}

bool Core::HasUrgentChanges() const {
  return gaps_changed_ || fleet_.HasChanges() || journal_.HasChanges() || outbox_.changed() > 0 ||
         incidents_.changed() > 0 || silences_.HasChanges() || groups_.HasChanges() ||
         calendars_.HasChanges() || rotas_.HasChanges() || audit_.HasChanges();
}

// It leaves at least one row, so the batch stays urgent until the rest is taken.
std::optional<Changes> Core::TakePart(size_t most) {
  if (std::max({fleet_.changed(), incidents_.changed(), outbox_.changed()}) <= most)
    return std::nullopt;
  Changes part;
  part.agents = fleet_.TakeChanges(batch_, most);
  part.incidents = incidents_.TakeChanges(most);
  part.notifications = outbox_.TakeChanges(most);
  return part;
}

Changes Core::TakeChanges(Time now, bool with_times) {
  incidents_.PackIdle();
  Changes changes;
  changes.batch = batch_++;
  changes.bookmark = {now,
                      true,
                      journal_.last_id(),
                      outbox_.last_id(),
                      silences_.last_id(),
                      clock_.offsets(),
                      audit_.last_id(),
                      outbox_.Failures(),
                      tests_.All(),
                      derived_keys_.signer().seed};
  if (std::exchange(gaps_changed_, false)) changes.gaps = gaps_.all();
  changes.agents = fleet_.TakeChanges(changes.batch, SIZE_MAX);
  changes.logbook = fleet_.logbook().TakeChanges();
  changes.events = journal_.TakeChanges();
  changes.incidents = incidents_.TakeChanges(SIZE_MAX);
  changes.notifications = outbox_.TakeChanges(SIZE_MAX);
  changes.silences = silences_.TakeChanges();
  changes.groups = groups_.TakeChanges(with_times);
  changes.feeds = calendars_.TakeChanges();
  changes.covers = rotas_.TakeChanges();
  changes.audit = audit_.TakeChanges();
  // A file must not be stored as read before its heartbeat is, nor much later.
  if (with_times || !spool_changes_.empty()) changes.times = fleet_.TakeTimes();
  for (auto& [path, stamp] : std::exchange(spool_changes_, {})) {
    changes.spool.push_back({path, std::move(stamp)});
  }
  return changes;
}

void Core::MarkAllChanged() {
  gaps_changed_ = true;
  fleet_.MarkAllChanged();
  incidents_.MarkAllChanged();
  outbox_.MarkAllChanged();
  silences_.MarkAllChanged();
  groups_.MarkAllChanged();
  calendars_.MarkAllChanged();
  rotas_.MarkAllChanged();
}

void Core::Stored(const Changes& changes) {
  stored_at_ = changes.bookmark.listening_at.value_or(stored_at_);
  stored_notification_ = changes.bookmark.last_notification;
  absl::erase_if(unstored_recoveries_,
                 [&](const auto& entry) { return entry.second <= changes.bookmark.last_event; });
  if (unstored_recoveries_.empty()) unstored_recoveries_.rehash(0);
  outbox_.StoredThrough(changes.bookmark.last_notification);
  fleet_.logbook().Stored();
}

}  // namespace heartwatch
