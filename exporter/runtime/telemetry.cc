#include "exporter/runtime/telemetry.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "exporter/runtime/log.h"

namespace heartwatch {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

struct Telemetry::Metrics {
  template <class Metric>
  Family<Metric>& Define(const std::string& name, const std::string& help) {
    return prometheus::detail::Builder<Metric>()
        .Name("heartwatch_" + name)
        .Help(help)
        .Register(registry);
  }

  Counter& Notifications(const std::string& receiver, std::string_view result) {
    return notifications.Add({{"receiver", receiver}, {"result", std::string(result)}});
  }

  prometheus::Registry registry;
  Family<Counter>& heartbeats = Define<Counter>("heartbeats_total", "Heartbeats received.");
  Counter& accepted = heartbeats.Add({{"result", "accepted"}});
  Counter& refused = heartbeats.Add({{"result", "refused"}});
  Family<Counter>& refusal_family =
      Define<Counter>("reports_refused_total", "Reports that were not taken, by cause.");
  std::vector<Counter*> refusals;
  Family<Counter>& event_family = Define<Counter>("events_total", "Events recorded.");
  std::vector<Counter*> events;
  Family<Counter>& notifications =
      Define<Counter>("notifications_total", "Attempts at notifications, by how they ended.");
  Histogram& delivery =
      Define<Histogram>("delivery_duration_seconds", "From queueing a message to its being taken.")
          .Add({}, Histogram::BucketBoundaries{0.01, 0.05, 0.25, 1, 5, 30, 60, 300, 1800});
  Histogram& detection =
      Define<Histogram>("detection_lag_seconds", "From a deadline to its AGENT_DOWN.")
          .Add({}, Histogram::BucketBoundaries{0.001, 0.005, 0.02, 0.1, 0.5, 2, 10});
  Counter& store_errors =
      Define<Counter>("store_errors_total", "Failed writes to the store.").Add({});
  Gauge& store_healthy =
      Define<Gauge>("store_healthy", "0 while the store is failing or stalled.").Add({});
  Counter& spool_errors =
      Define<Counter>("spool_errors_total", "Broken packet files and unreadable spool directories.")
          .Add({});
  Gauge& reload_succeeded =
      Define<Gauge>("config_last_reload_successful", "0 if the last reload was refused.").Add({});
};

Telemetry::Telemetry() : metrics_(std::make_unique<Metrics>()) {
  for (const std::string& type : AllNames<EventType>()) {
    metrics_->events.push_back(&metrics_->event_family.Add({{"type", type}}));
  }
  for (const std::string& cause : AllNames<RefusalCause>()) {
    metrics_->refusals.push_back(&metrics_->refusal_family.Add({{"cause", cause}}));
  }
  metrics_->Define<Gauge>("build_info", "The running version.")
      .Add({{"version", HEARTWATCH_VERSION}}, 1.0);
  metrics_->Define<Gauge>("start_time_seconds", "When this process started.")
      .Add({}, UnixSeconds(WallNow()));
  SetReloadError("");
}

Telemetry::~Telemetry() = default;

void Telemetry::CountAccepted(size_t reports) {
  if (reports > 0) metrics_->accepted.Increment(static_cast<double>(reports));
}

void Telemetry::CountRefused(RefusalCause cause) {
  metrics_->refused.Increment();
  metrics_->refusals[static_cast<size_t>(cause)]->Increment();
}

void Telemetry::Trace(const RefusedReport& report) {
  if (const auto line = refusals_.Add(report, WallNow(), SteadyClock::now()))
    Log(LogLevel::kWarning, *line);
}

void Telemetry::CountEvent(EventType type) {
  metrics_->events[static_cast<size_t>(type)]->Increment();
}

void Telemetry::CountAttempt(const Delivery& delivery, Result result, Time now) {
  double count = 0;
  for (const PackedNotification& packed : delivery.members) {
    const Notification member = *packed;
    if (member.notice == Notice::kRefresh && result == Result::kDelivered) continue;
    ++count;
    if (result != Result::kDelivered) continue;
    metrics_->delivery.Observe(Seconds(std::max(now - member.queued_at, Duration{})));
  }
  metrics_->Notifications(delivery.lane, Name(result)).Increment(count);
}

void Telemetry::CountStoreError() { metrics_->store_errors.Increment(); }

void Telemetry::CountSpoolError() { metrics_->spool_errors.Increment(); }

void Telemetry::ObserveDetection(Duration lag) { metrics_->detection.Observe(Seconds(lag)); }

void Telemetry::SetReloadError(std::string error) {
  metrics_->reload_succeeded.Set(error.empty() ? 1 : 0);
  const MutexLock lock(mutex_);
  reload_error_ = std::move(error);
}

std::string Telemetry::ReloadError() const {
  const MutexLock lock(mutex_);
  return reload_error_;
}

void Telemetry::SetDiskUsage(const DiskUsage& usage) {
  const auto set = [&](const char* name, const char* help, int64_t bytes) {
    metrics_->Define<Gauge>(name, help).Add({}).Set(static_cast<double>(bytes));
  };
  set("store_size_bytes", "What the store takes on its disk.", usage.bytes);
  if (usage.disk) set("store_free_bytes", "The room left on the store's disk.", usage.disk->free);
}

void Telemetry::SetStanding(const InstanceStanding& standing) {
  const auto set = [&](const char* name, const char* help, bool value) {
    metrics_->Define<Gauge>(name, help).Add({}).Set(value ? 1 : 0);
  };
  set("leader", "1 on the instance that leads.", standing.leads);
  set("leader_reachable", "1 if this instance leads, or can pass requests to one that does.",
      standing.reaches_leader);
  set("database_reachable", "1 if this instance can use the database.", standing.reaches_database);
  set("config_differs", "1 if another instance has a different configuration.",
      standing.config_differs);
}

std::vector<prometheus::MetricFamily> Telemetry::Collect(
    const std::vector<ReceiverStatus>& receivers, bool store_healthy, const Dropped& left_out) {
  prometheus::MetricFamily pending{"heartwatch_notifications_pending",
                                   "Notifications that a receiver has yet to take.",
                                   prometheus::MetricType::Gauge,
                                   {}};
  prometheus::MetricFamily dropped{
      "heartwatch_notifications_dropped_total",
      "Notifications of ended incidents for which a receiver's queue had no room.",
      prometheus::MetricType::Counter,
      {}};
  for (const ReceiverStatus& receiver : receivers) {
    prometheus::ClientMetric& series = pending.metric.emplace_back();
    series.label = {{"receiver", receiver.name}};
    series.gauge.value = static_cast<double>(receiver.pending);
    dropped.metric.emplace_back(series).counter.value = static_cast<double>(receiver.dropped);
    // A counter that first appears as 1 shows no increase.
    for (const auto result : kNames<Result>) metrics_->Notifications(receiver.name, result);
  }
  metrics_->store_healthy.Set(store_healthy ? 1 : 0);
  std::vector<prometheus::MetricFamily> families = metrics_->registry.Collect();
  const auto add_dropped = [&](const char* name, const std::string& what, int64_t count) {
    families.push_back({name,
                        what + " left out of the history, as the store was failing.",
                        prometheus::MetricType::Counter,
                        {{}}});
    families.back().metric[0].counter.value = static_cast<double>(count);
  };
  add_dropped("heartwatch_events_dropped_total", "Events", left_out.events);
  add_dropped("heartwatch_runs_dropped_total", "Runs", left_out.runs);
  add_dropped("heartwatch_outputs_dropped_total", "Outputs", left_out.outputs);
  if (!receivers.empty()) families.insert(families.end(), {pending, dropped});
  return families;
}

}  // namespace heartwatch
