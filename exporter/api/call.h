#pragma once

#include <functional>
#include <string>

#include "exporter/api/fleet_snapshot.h"
#include "exporter/api/read_slots.h"
#include "exporter/api/tenant_mutexes.h"
#include "exporter/http/access.h"
#include "exporter/http/response.h"
#include "exporter/runtime/store_writer.h"

namespace heartwatch {

// Of a `match`: room for the longest id with each byte escaped.
inline constexpr size_t kMaxGlobBytes = 2 * kMaxAgentIdBytes;

// Reads the configuration again on somebody's behalf, and says what changed.
using Reloader = std::function<absl::StatusOr<std::string>(const std::string& who)>;

// What handlers work with.
struct Backend {
  Engine& engine;
  StoreWriter& store;
  Telemetry& telemetry;
  std::string store_address;
  std::string signing_key;
  Reloader reload;
  std::function<bool()> loops_turning;
  FleetSnapshots snapshots{};
  ReadSlots read_slots{};
  ReadSlots large_pushes{};
  ReadSlots badges{};  // Anyone may have their URLs, and must not take the slots of scrapes.
  TenantMutexes replays{};
  std::atomic<Time> scraped_at{};  // Wall time.
  TenantMutexes unique_scans{};    // Held from the search for a check until it is made.
};

// One request that has passed its route's access check.
//
// A handler reads the request and words the answer. For the core it calls an operation, from this
// struct or a file `*_operations.h`, which checks what the caller may see or change. Nothing else
// takes the core's lock, as .ci/lint checks.
struct Call {
  Request& request;
  Backend& backend;
  const Config& config;
  Caller caller;

  // Runs `change(core, now)`, and if it succeeds waits until it is stored. Every change but a
  // report goes through here, so the overview shows it at once and the audit log has it.
  template <class Change>
  absl::Status Commit(Change change) const {
    Batch batch = 0;
    absl::Status status = backend.engine.With([&](Core& core, Time now) {
      const AuditLog::Acting acting(core.audit(), Actor());
      absl::Status changed = change(core, now);
      batch = core.LatestBatch();
      return changed;
    });
    if (!status.ok()) return status;
    backend.snapshots.Expire();
    return AwaitStored(batch);
  }

  // The caller as the audit log has it. That is nobody for a report.
  [[nodiscard]] std::string Actor() const {
    return caller.needs >= Role::kResponder ? caller.Who() : "";
  }
  // For an event: "on the status page" or "through the API".
  [[nodiscard]] std::string How() const;

  // The starts of the ids that the caller may see and `match` may fit. None starts with another.
  [[nodiscard]] std::set<std::string> PrefixesFor(const std::string& match) const;

  // Whoever has this token or key, from the file or from a declaration.
  [[nodiscard]] std::optional<Caller> HolderOf(std::string secret) const;

  // The same for a secret in a URL, where a UUID is the same in either letter case.
  [[nodiscard]] std::optional<Caller> PingHolderOf(const std::string& secret) const;

  // How the caller reaches heartwatch, without a trailing slash.
  [[nodiscard]] std::string BaseUrl() const;
  [[nodiscard]] std::string PingUrl(std::string_view key) const;

  // Where the caller may route.
  [[nodiscard]] const Paging& paging() const { return config.PagingOf(caller.tenant); }

  // What makes an id the caller's tenant's. Empty if it has none.
  [[nodiscard]] std::string IdPrefix() const;

  [[nodiscard]] absl::Status AwaitStored(Batch batch) const;

  // Before history is read: what has happened so far should be in it, but a failing store can still
  // be read.
  void AwaitHistory() const;

  // The same before runs, outputs or pings are read: those of one agent, or with none those of all.
  void AwaitRuns(const std::string& agent = "") const {
    AwaitHistory();
    backend.store.AwaitFolded(agent);
  }

  // Visits the agents that the caller may see, as Engine::Scan does. With a `match`, only the one
  // that it names, or else those that it fits as a glob.
  void ScanAgents(Engine::Visitor visit, std::string after = "", const std::string& match = "",
                  Among among = Among::kAll) const;

  // The same scan, for a listing. `collect(agent, core, now, views)` may add the agent's view, and
  // `write(views)` gets them outside the lock. Either ends the scan by returning false.
  template <class View, class Collect, class Write>
  void ScanViews(Collect collect, Write write, std::string after = "",
                 const std::string& match = "", Among among = Among::kAll) const {
    // So few that the views are still in the processor's cache when they are written.
    constexpr size_t kViewsAtATime = 250;
    std::vector<View> views;
    views.reserve(kViewsAtATime);
    bool wanted = true;
    const auto visit = [&](const Agent& agent, const Core& core, Time now) {
      wanted = collect(agent, core, now, views);
      return wanted && views.size() < kViewsAtATime;
    };
    while (true) {
      ScanAgents(visit, after, match, among);
      if (views.empty() || !write(views) || !wanted || views.size() < kViewsAtATime) return;
      after = views.back().id();
      views.clear();
    }
  }

  // Wall time, as the core believes it.
  [[nodiscard]] Time Wall() const { return backend.engine.Wall(); }

  // Refuses a query with any other name in it: a misspelt filter must not pass for none.
  [[nodiscard]] absl::Status CheckQuery(const std::vector<std::string>& names) const;

  // The `limit` of a listing.
  [[nodiscard]] absl::StatusOr<size_t> Limit(size_t usual = 1000) const;

  // Its `after`, where that is a number.
  [[nodiscard]] absl::StatusOr<std::optional<int64_t>> After(std::string_view name = "after") const;

  // Its `match`, or nothing.
  [[nodiscard]] absl::StatusOr<std::string> Match() const;

  // Its `timezone`, or UTC.
  [[nodiscard]] absl::StatusOr<absl::TimeZone> Zone() const;

  // Its `asOf`: when the caller saw what it acts on. Without one it is kNever.
  [[nodiscard]] absl::StatusOr<Time> AsOf() const {
    return ReadAsOf(request.Query("asOf").value_or(""));
  }
  static absl::StatusOr<Time> ReadAsOf(std::string_view text);

  // The agent named by a segment of the path.
  [[nodiscard]] std::string AgentId(size_t segment) const;
};

using Answer = absl::StatusOr<Response>;

std::string PingUrlAt(const std::string& base_url, std::string_view key);

// Where the body is that of the service which the client expects, a header has the code.
Response WithCodeHeader(Response response, const absl::Status& error);

inline Response JsonResponse(std::string json, int status = 200) {
  return {status, kJsonType, std::move(json.append("\n"))};
}

}  // namespace heartwatch
