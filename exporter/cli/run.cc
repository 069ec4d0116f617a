#include <fcntl.h>
#include <fmt/core.h>
#include <syslog.h>

#include <future>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "exporter/cli/client.h"
#include "exporter/cli/job.h"
#include "exporter/cli/run_fields.h"
#include "exporter/cli/setting_flags.h"

namespace heartwatch {
namespace {

void Say(const std::string& line) { WriteAll(STDERR_FILENO, "heartwatch: " + line + "\n"); }

void Warn(const std::string& line, bool on_standard_error) {
  syslog(LOG_WARNING, "%s", line.c_str());
  if (on_standard_error) Say(line);
}

}  // namespace

void RunJob(const ClientOptions& client, const std::string& id, std::vector<std::string> command,
            std::vector<std::string> values, const SettingFlags& settings, bool verbose) {
  const ValuesFile values_file;
  Job job(std::move(command), SecretsIn(client));
  Client api(client);
  Parameters report{{"agent_id", id},
                    {"run_id", RandomHex(16)},
                    {"type", "run-started"},
                    {"declare", OwnDeclaration(settings)}};

  // The start is reported beside the job, and given up when the job ends.
  std::promise<void> ended;
  std::future<absl::Status> started = std::async(std::launch::async, [&, end = ended.get_future()] {
    return api.Report(
        report, [&](Duration wait) { return end.wait_for(wait) == std::future_status::timeout; });
  });
  const int exit_code = job.Wait();
  ended.set_value();
  const absl::StatusOr<std::string> written = values_file.Read();
  values.push_back(written.value_or(""));

  // The rest of a pipeline must not wait for the report. Standard error stays, for a refusal.
  const int null = open("/dev/null", O_RDWR);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO}) dup2(null, fd);
  // A mistake in the flags is the job's own, so it is said even under cron.
  const absl::Status start = started.get();
  if (Client::WasTakenInPart(start)) Say(Cause(start));

  report["type"] = "run-finished";
  report["exit_code"] = std::to_string(exit_code);
  SetOutput(report, job.output());
  absl::Status set = SetValues(report, values);
  set.Update(written.status());
  if (!set.ok()) report["message"] = "Left out of the report: values: " + Cause(set);
  const absl::Status finished = api.Report(report, [&](Duration wait) { return job.Pause(wait); });
  // A refusal will come again at every run. An outage passes, and is not worth cron's mail.
  if (Client::WasRefused(finished)) {
    Warn(fmt::format("the run of {} was refused, and not recorded: {}", id, Cause(finished)), true);
  } else if (Client::WasRefused(start)) {
    Warn(fmt::format("the start of {} was refused: {}", id, Cause(start)), true);
  }
  if (absl::IsUnavailable(finished)) {
    Warn(fmt::format("the run of {} was not reported: {}", id, Cause(finished)),
         verbose || isatty(STDERR_FILENO) == 1);
  }
  job.ExitAlike();
}

}  // namespace heartwatch
