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

void RunJob(const ClientOptions& client, const std::string& id, std::vector<std::string> command,
            std::vector<std::string> values, const SettingFlags& settings, bool verbose) {
  const ValuesFile values_file;
  Job job(std::move(command));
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

  // Standard error is the job's, unless a person is watching. The rest of a pipeline must not wait
  // for the report.
  verbose |= isatty(STDERR_FILENO) == 1;
  const int null = open("/dev/null", O_RDWR);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO}) dup2(null, fd);
  if (!verbose && report["declare"].empty()) dup2(null, STDERR_FILENO);
  // A mistake in the flags is the job's own, so it is said even under cron.
  if (const absl::Status start = started.get(); Client::WasTakenInPart(start)) {
    WriteAll(STDERR_FILENO, "heartwatch: " + Cause(start) + "\n");
  }
  if (!verbose) dup2(null, STDERR_FILENO);

  report["type"] = "run-finished";
  report["exit_code"] = std::to_string(exit_code);
  SetOutput(report, job.output(), client);
  absl::Status set = SetValues(report, values);
  set.Update(written.status());
  if (!set.ok()) report["message"] = "Left out of the report: values: " + Cause(set);
  const absl::Status finished = api.Report(report, [&](Duration wait) { return job.Pause(wait); });
  if (!finished.ok() && !Client::WasTakenInPart(finished)) {
    const std::string warning =
        fmt::format("the run of {} was not reported: {}", id, Cause(finished));
    syslog(LOG_WARNING, "%s", warning.c_str());
    WriteAll(STDERR_FILENO, "heartwatch: " + warning + "\n");
  }
  job.ExitAlike();
}

}  // namespace heartwatch
