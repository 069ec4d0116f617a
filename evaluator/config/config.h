#pragma once

#include <any>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "evaluator/base/glob.h"
#include "evaluator/calendar/rotation.h"
#include "evaluator/config/receiver.h"
#include "evaluator/policy/settings.h"

namespace heartwatch {

struct AgentKey;

// One `key: value` for agents.
struct Assignment {
  const AgentKey* key;
  std::any value;       // Of the type that its key reads.
  std::string written;  // Shown in place of a value that could hold an expanded secret.
};

// The assignments of `defaults`, of the environment, of one entry under `agents`, or of a
// declaration.
struct Layer {
  Source source = Source::kDefaults;
  std::string origin;
  std::vector<Assignment> assignments{};
  std::string problem{};    // What was left out of a declaration, and why.
  bool lost_route = false;  // That was its escalation.
  bool disowned = false;    // Its agent has left the tenant that it was declared for.

  // Only what it assigns to `key`, if anything.
  void Apply(const AgentKey& key, Settings& to) const;
};

// What an agent's settings may refer to.
struct Paging {
  std::vector<std::string> receivers;
  std::map<std::string, Hours> hours;
  std::vector<std::string> calendars{};
  std::map<std::string, std::vector<std::string>> rotations{};  // With their members' receivers.
  std::map<std::string, Escalation> escalations{{"none", NoEscalation()}};
  Duration shortest_repeat = 100ms;
  size_t most_steps = SIZE_MAX;
  bool forgiving =
      false;  // Of a stored declaration: keeps as much of its route as is still allowed.
};

// A watcher is `heartwatch kubernetes`. It reports, and has a few of the other roles' routes.
enum class Role : uint8_t { kIngest, kRead, kResponder, kWatcher, kAdmin };
constexpr auto NamesOf(Role) { return Names("ingest", "read", "responder", "watcher", "admin"); }

// Whether `role` allows all that `needed` does.
constexpr bool Includes(Role role, Role needed) {
  if (role == Role::kWatcher) return needed == role || needed == Role::kIngest;
  return needed == Role::kIngest ? role == needed || role == Role::kAdmin : role >= needed;
}

// What a token or an agent's key allows.
struct Credential {
  Role role = Role::kIngest;
  std::string tenant;  // Confines it to that tenant's agents.
  std::string agent;   // Confines it to reporting for that agent.
  std::string name{};  // Whose it is.

  bool operator==(const Credential&) const = default;
};

// A role for the people who fit both of `group` and `user`, or the one that it has.
struct Grant {
  Role role = Role::kRead;
  std::string tenant{};
  std::string group{};
  std::string user{};  // A glob, in lower case.
};

// How a proxy says who is asking.
struct SignIn {
  std::string secret_digest;
  std::string user_header = "X-Forwarded-Email";
  std::string groups_header = "X-Forwarded-Groups";
  std::vector<Grant> grants;
  std::string contact;  // Whom to ask for a grant.
};

struct Tenant {
  std::string name;
  std::vector<std::string> notify;
  std::set<std::string> prefixes;  // Each of its agents' ids starts with one of these.
  Paging paging;                   // Where its admins may route.
  Layer defaults{};                // For the agents that are its alone.
  Escalation escalation{};         // The one in `defaults`, if any.
  std::optional<int64_t> max_agents{};
  std::optional<int64_t> max_pushed_series{};
};

// An id that starts with a tenant's name and this is that tenant's alone.
inline constexpr std::string_view kAfterTenant = "::";

struct SelfConfig {
  Duration interval = 60s;
  Duration timeout = 30s;
  std::string packet_file;
  std::string ping_url;
  Escalation escalation;
};

// A part of the files that a reload names if it has changed.
struct ConfigPart {
  std::string_view section;
  std::string name;  // Empty if it is the whole section.
  uint64_t digest = 0;
};

// A validated configuration. It never changes once loaded, so any thread may read it.
struct Config {
  std::string listen = "127.0.0.1:10042";
  std::string data_dir = "./heartwatch-data";
  std::string database_url;   // For libpq, and a secret. Empty for SQLite in `data_dir`.
  std::string advertise_url;  // Where other instances reach this one, if it was given.
  std::string external_url;   // Without a trailing slash.
  std::vector<std::string> spool_dirs;
  Duration startup_grace = 1h;
  Duration ack_timeout = 24h;
  Duration event_retention = 90 * 24h;
  Duration command_timeout = 30s;
  int64_t max_agents = 1'000'000;
  int64_t max_pushed_series = 5'000'000;
  std::optional<int64_t> max_tenant_history;  // In bytes. Otherwise it depends on the disk.
  int max_connections = 2048;
  bool allow_anonymous = false;
  bool anonymous_ingest = false;  // There are tokens, but a report needs none.
  bool counts_instances = true;   // Not in a replay, which has no heartbeats to count them by.
  SelfConfig self;

  // Of all that instances should agree on. Comments and layout make no difference to it.
  uint64_t digest = 0;

  // For judging and describing a reload.
  bool file_is_empty = false;            // There is one, and it has no more than comments.
  std::map<std::string, bool> included;  // For each included file, whether it is empty.
  std::vector<std::string> match_names;
  std::vector<ConfigPart> parts;

  // Agents' settings, in the order that they apply. Each GlobSet's tags index the vector by it.
  std::vector<std::string> built_in_scale_to_zero;
  Layer defaults;
  std::vector<Layer> environment;
  std::vector<std::string> scale_to_zero;
  std::vector<Layer> matches;
  GlobSet match_globs;
  std::map<std::string, Layer, std::less<>> declared;

  std::vector<MaintenanceWindow> maintenance;
  GlobSet maintenance_globs;
  std::vector<std::string> maintenance_names;
  std::vector<Tenant> tenants;
  StringMap<size_t> tenant_indexes;
  GlobSet tenant_globs;

  std::map<std::string, std::shared_ptr<const Receiver>, std::less<>> receivers;

  Paging paging;
  CalendarSources calendars;
  Rotations rotations;

  bool has_tokens = false;  // Or `sign_in`.
  std::optional<SignIn> sign_in;
  StringMap<Credential> credentials;  // By the SHA-256 of the secret.
  StringMap<std::string> agent_keys;
  std::vector<std::string> secrets;  // All but the agents' keys.

  [[nodiscard]] const Receiver* FindReceiver(std::string_view name) const;
  [[nodiscard]] const Credential* FindCredential(std::string_view secret) const;
  // `secrets`, and the agent's own key.
  [[nodiscard]] std::vector<std::string> SecretsAround(const std::string& agent) const;
  [[nodiscard]] bool IsSignInSecret(std::string_view secret) const;
  [[nodiscard]] std::vector<std::string> TenantNames() const;
  [[nodiscard]] const Tenant* FindTenant(std::string_view name) const;
  // The most agents that may be that tenant's alone. Under any other name, that several may share.
  [[nodiscard]] int64_t MaxAgentsOf(std::string_view tenant) const;
  [[nodiscard]] int64_t MaxPushedSeriesOf(std::string_view tenant) const;
  // Of the whole fleet if `tenant` is empty.
  [[nodiscard]] const Paging& PagingOf(std::string_view tenant) const;
  // The tenant whose name the id starts with.
  [[nodiscard]] const Tenant* OwnerOf(std::string_view agent) const;
  [[nodiscard]] std::vector<std::string> TenantsOf(const std::string& agent) const;
  // Whose share of the store its history takes up: the names of its tenants, if any, together.
  [[nodiscard]] std::string ShareOf(const std::string& agent) const {
    return Join(TenantsOf(agent), ", ");
  }
};

}  // namespace heartwatch
