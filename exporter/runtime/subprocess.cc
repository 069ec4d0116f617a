#include "exporter/runtime/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/transcript.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch {
namespace {

constexpr size_t kKeptBytes = 32 << 10;
constexpr size_t kFloodBytes = 16 << 20;
constexpr int kCheckEveryMillis = 20;

absl::StatusOr<pid_t> Spawn(std::vector<std::string>& arguments, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // The server blocks and ignores signals that an ordinary program expects.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  const std::vector<char*> argv = ArgumentArray(arguments);
  const int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return pid;
  errno = error;
  return SystemError("could not be started");
}

}  // namespace

std::vector<char*> ArgumentArray(std::vector<std::string>& arguments) {
  std::vector<char*> array(arguments.size() + 1);
  std::ranges::transform(arguments, array.begin(), [](std::string& text) { return text.data(); });
  return array;
}

CommandResult RunSubprocess(std::vector<std::string> arguments, Duration timeout, Secrets secrets,
                            const std::function<std::string_view()>& why_cut_off) {
  Pipe pipe = Pipe::Open();
  if (!pipe.read_end) return {false, Cause(SystemError("pipe")), ""};
  Descriptor& output = pipe.read_end;
  const absl::StatusOr<pid_t> pid = Spawn(arguments, Descriptor(std::move(pipe.write_end)).get());
  if (!pid.ok()) return {false, Cause(pid.status()), ""};

  CommandResult result;
  const AwakeTime deadline = AwakeClock::now() + timeout;
  std::string buffer;
  Transcript shown(kKeptBytes, secrets);
  size_t total = 0;
  int status = 0;
  for (bool exited = false; result.summary.empty();) {
    exited = exited || waitpid(*pid, &status, WNOHANG) == *pid;
    pollfd readable{output.get(), POLLIN, 0};
    if (poll(&readable, 1, exited ? 0 : kCheckEveryMillis) > 0) {
      const std::string_view bytes = ReadSome(output.get(), buffer);
      if (bytes.empty()) output = Descriptor();
      shown.Append(bytes);
      total += bytes.size();
    } else if (exited) {
      result.output = shown.Text();
      result.succeeded = status == 0;
      result.summary = WIFEXITED(status) ? fmt::format("exit code {}", WEXITSTATUS(status))
                                         : fmt::format("killed by signal {}", WTERMSIG(status));
      return result;
    }
    if (total > kFloodBytes) result.summary = "cut off after 16 MiB of output";
    if (AwakeClock::now() >= deadline)
      result.summary = "timed out after " + FormatDuration(timeout);
    if (const std::string_view why = why_cut_off(); !why.empty())
      result.summary = fmt::format("cut off, as {}", why);
  }
  kill(-*pid, SIGKILL);
  waitpid(*pid, nullptr, 0);
  result.output = shown.Text(/*cut_off=*/true);
  return result;
}

}  // namespace heartwatch
