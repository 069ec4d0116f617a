#include "exporter/cli/job.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "evaluator/base/status.h"
#include "exporter/runtime/subprocess.h"

namespace heartwatch {
namespace {

constexpr int kSignalBase = 128;
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

// Whoever stopped the job is waiting for this process too, so its report gets only a few tries.
constexpr Duration kPatienceWhenStopping = 2s;

bool SameFile(int left, int right) {
  struct stat first {};
  struct stat second {};
  return fstat(left, &first) == 0 && fstat(right, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// A terminal is left as it is, because programs write differently to a pipe.
Pipe PipeInPlaceOf(int fd) {
  return fcntl(fd, F_GETFD) != 0 || isatty(fd) == 1 ? Pipe() : Pipe::Open();
}

[[noreturn]] void Exec(std::vector<std::string>& command) {
  const std::vector<char*> argv = ArgumentArray(command);
  execvp(argv[0], argv.data());
  const int code = errno == ENOENT ? kNotFound : kCannotRun;
  WriteAll(STDERR_FILENO, fmt::format("heartwatch: {}\n", Cause(SystemError(command[0]))));
  std::_Exit(code);
}

}  // namespace

Job::Job(std::vector<std::string> command, std::vector<std::string> secrets)
    : tail_(std::move(secrets)) {
  sigset_t handled;
  sigset_t original;
  sigemptyset(&handled);
  for (const int signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE}) {
    sigaddset(&handled, signal);
  }
  sigprocmask(SIG_BLOCK, &handled, &original);
  std::signal(SIGCHLD, SIG_DFL);
  sigdelset(&handled, SIGPIPE);

  // With `2>&1`, one pipe keeps the two in order.
  const bool merged = SameFile(STDOUT_FILENO, STDERR_FILENO);
  Pipe out = PipeInPlaceOf(STDOUT_FILENO);
  Pipe err = merged ? Pipe() : PipeInPlaceOf(STDERR_FILENO);
  signals_ = Descriptor(signalfd(-1, &handled, SFD_CLOEXEC));
  ended_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  pid_ = fork();
  if (pid_ <= 0) {
    // If there can be no child, the job still runs: in this process, and unwatched.
    const Descriptor& errors = merged ? out.write_end : err.write_end;
    if (pid_ == 0 && out.write_end) dup2(out.write_end.get(), STDOUT_FILENO);
    if (pid_ == 0 && errors) dup2(errors.get(), STDERR_FILENO);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    Exec(command);
  }
  for (const auto& [pipe, to] : {std::pair{&out, STDOUT_FILENO}, {&err, STDERR_FILENO}}) {
    if (!pipe->read_end) continue;
    relays_.push_back(std::async(std::launch::async, Relay, std::move(pipe->read_end), to,
                                 ended_.get(), std::ref(tail_)));
  }
}

void Job::ForwardSignalsUntilExit() {
  while (waitpid(pid_, &status_, WNOHANG) != pid_) {
    signalfd_siginfo signal{};
    if (read(signals_.get(), &signal, sizeof(signal)) <= 0 || signal.ssi_signo == SIGCHLD) continue;
    const auto number = static_cast<int>(signal.ssi_signo);
    told_to_stop_ |= number == SIGINT || number == SIGTERM;
    // The terminal sends its keys to the whole group, so the job has them already.
    const bool from_keyboard =
        signal.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (!from_keyboard) kill(pid_, number);
  }
}

int Job::Wait() {
  ForwardSignalsUntilExit();
  eventfd_write(ended_.get(), 1);
  for (std::future<absl::Status>& relay : relays_) {
    // Whoever reads the output may be slow, or stuck.
    while (relay.wait_for(50ms) == std::future_status::timeout && Pause(1ms)) {
      if (told_to_stop_) waited_since_told_ += 50ms;
    }
    if (relay.wait_for(0s) == std::future_status::timeout) continue;
    if (const absl::Status relayed = relay.get(); !relayed.ok()) {
      const std::string line = fmt::format("heartwatch: {}\n", Cause(relayed));
      tail_.Append(line);
      WriteAll(STDERR_FILENO, line);
      if (status_ == 0 || WIFSIGNALED(status_)) status_ = W_EXITCODE(1, 0);
    }
  }
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : kSignalBase + WTERMSIG(status_);
}

bool Job::Pause(Duration wait) {
  if (told_to_stop_ && (waited_since_told_ += wait) > kPatienceWhenStopping) return false;
  pollfd signalled{signals_.get(), POLLIN, 0};
  signalfd_siginfo signal{};
  if (poll(&signalled, 1, static_cast<int>(wait.count())) == 0 ||
      (read(signals_.get(), &signal, sizeof(signal)) > 0 && signal.ssi_signo == SIGCHLD)) {
    return true;
  }
  told_to_stop_ = true;
  waited_since_told_ = kPatienceWhenStopping;
  return false;
}

void Job::ExitAlike() const {
  if (WIFEXITED(status_)) std::_Exit(WEXITSTATUS(status_));
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, WTERMSIG(status_));
  std::signal(WTERMSIG(status_), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(WTERMSIG(status_));
  std::_Exit(kSignalBase + WTERMSIG(status_));
}

}  // namespace heartwatch
