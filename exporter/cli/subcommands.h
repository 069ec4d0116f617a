#pragma once

#include <absl/status/status.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exporter/import/import.h"
#include "exporter/kubernetes/options.h"

// The commands, one file each, and what they take from the command line. main.cc prints an error
// that one returns, and exits with 1.

namespace heartwatch {

struct ServeOptions {
  std::string config;
  std::string listen;
  std::string data_dir;
  std::string log_format = "text";
};
absl::Status Serve(const ServeOptions& options);

absl::Status CheckConfig(const std::string& file, const std::string& agent,
                         const std::string& calendar);
absl::Status Simulate(const std::string& config_file, const std::string& timeline);
absl::Status TestReceiver(const std::string& config_file, const std::string& name);
absl::Status PrintImport(ImportKind kind, const ImportOptions& options);

// Where a store is, as `serve` would find it.
struct StoreOptions {
  std::string config;
  std::string data_dir;
};
absl::Status Backup(const StoreOptions& options, const std::string& file);
absl::Status CopyStore(const StoreOptions& options, bool to_postgres);

struct ScheduleOptions {
  std::string expression;
  std::optional<std::string> on_calendar;  // In place of `expression`.
  std::string scheduler = "debian";
  std::string timezone = "UTC";
  std::string after;
  unsigned count = 5;
};
absl::Status PrintSchedule(const ScheduleOptions& options);

struct ClientOptions {
  std::string url;
  std::string token;
  std::string ca_file;
  std::string retry_for = "2m";
  bool json = false;
  std::string ca_flag = "--ca-file";  // For errors.
  std::optional<Duration> timeout{};  // For one answer, if that may take longer than usual.
};

// A packet's fields, or a listing's query, by name. Empty ones are left out.
using Parameters = std::map<std::string, std::string>;

// Agent settings: those with a flag of their own, by key, and each KEY=VALUE of --set.
struct SettingFlags {
  std::map<std::string, std::vector<std::string>> named;
  std::vector<std::string> pairs;
};

struct DeclareOptions {
  std::string id;
  std::string from;  // A file, in place of `id`.
  std::string prefix;
  bool new_key = false;
  bool keep_learned = false;
};
absl::Status Declare(const ClientOptions& client, const DeclareOptions& options,
                     const SettingFlags& flags);

absl::Status ImportPushgateway(const ClientOptions& options, const std::vector<std::string>& urls);
absl::Status Beat(const ClientOptions& client, Parameters fields,
                  const std::vector<std::string>& values, const SettingFlags& settings);
absl::Status Status(const ClientOptions& client, const std::string& id, const Parameters& filters);
absl::Status Events(const ClientOptions& client, Parameters query);
absl::Status Runs(const ClientOptions& client, const std::string& id, Parameters flags);
absl::Status Report(const ClientOptions& client, const Parameters& query, bool csv);
absl::Status Pause(const ClientOptions& client, const std::string& id, const Parameters& fields);
absl::Status Resume(const ClientOptions& client, const std::string& id);
absl::Status Ack(const ClientOptions& client, const std::string& id, bool undo);
absl::Status Archive(const ClientOptions& client, const std::string& id, bool purge);
absl::Status SilenceAgents(const ClientOptions& client, Parameters fields);
absl::Status OnCall(const ClientOptions& client, const std::string& rotation);
// With `remove` among the fields, it takes that cover back.
absl::Status CoverShift(const ClientOptions& client, const std::string& rotation,
                        Parameters fields);

absl::Status ExplainAgent(const ClientOptions& client, const std::string& id,
                          const std::string& at);
// It fails if there is any finding but of the `ignored` kinds.
absl::Status AuditService(const ClientOptions& client, const std::vector<std::string>& ignored);
absl::Status CheckConfigAgainst(ClientOptions client, const std::string& file,
                                const std::string& days);

// Through the API, or with a `pid` by a signal.
absl::Status ReloadService(const ClientOptions& client, std::optional<int> pid);

absl::Status WatchKubernetes(const ClientOptions& client, const kubernetes::Options& given);

// Ends as the job did, whatever happens to heartwatch.
[[noreturn]] void RunJob(const ClientOptions& client, const std::string& id,
                         std::vector<std::string> command, std::vector<std::string> values,
                         const SettingFlags& settings, bool verbose);

}  // namespace heartwatch
