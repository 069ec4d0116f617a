#include "exporter/cli/job.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "evaluator/base/status.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/service/subprocess.h"

namespace heartwatch {
namespace {

constexpr int kSignalBase = 128;
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

// Whoever stopped the job is waiting for this process too, so its report gets only a few tries.
constexpr int kPausesWhenStopping = 3;

bool SameFile(int left, int right) {
  struct stat first {};
  struct stat second {};
  return fstat(left, &first) == 0 && fstat(right, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

[[noreturn]] void Exec(std::vector<std::string>& command) {
  const std::vector<char*> argv = ArgumentArray(command);
  execvp(argv[0], argv.data());
  const int code = errno == ENOENT ? kNotFound : kCannotRun;
  WriteAll(STDERR_FILENO, fmt::format("heartwatch: {}\n", Cause(SystemError(command[0]))));
  std::_Exit(code);
}

}  // namespace

Job::Job(std::vector<std::string> command) {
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
  const Descriptor out = Capture(STDOUT_FILENO);
  const Descriptor err = merged ? Descriptor() : Capture(STDERR_FILENO);
  signals_ = Descriptor(signalfd(-1, &handled, SFD_CLOEXEC));
  pid_ = fork();
  if (pid_ > 0) return;

  // If there can be no child, the job still runs: in this process, and unwatched.
  if (pid_ == 0 && out) dup2(out.get(), STDOUT_FILENO);
  if (pid_ == 0 && (merged ? out : err)) dup2((merged ? out : err).get(), STDERR_FILENO);
  sigprocmask(SIG_SETMASK, &original, nullptr);
  Exec(command);
}

// A terminal is left as it is, because programs write differently to a pipe.
Descriptor Job::Capture(int to) {
  std::array<int, 2> ends{};
  if (fcntl(to, F_GETFD) != 0 || isatty(to) == 1 || pipe2(ends.data(), O_CLOEXEC) != 0) {
    return Descriptor();
  }
  streams_.push_back({Descriptor(ends[0]), to});
  return Descriptor(ends[1]);
}

// If our reader has gone, closing the pipe tells the job so.
void Job::Relay(Stream& stream) {
  const std::string_view bytes = ReadIntoTail(stream.from.get(), tail_, 4 * kMaxOutputBytes);
  if (bytes.empty() || (!WriteAll(stream.to, bytes) && errno == EPIPE)) stream.from = Descriptor();
}

// Returns whether the job has ended.
bool Job::HandleSignal() {
  signalfd_siginfo signal{};
  if (read(signals_.get(), &signal, sizeof(signal)) != sizeof(signal)) return false;
  const auto number = static_cast<int>(signal.ssi_signo);
  if (number == SIGCHLD) return waitpid(pid_, &status_, WNOHANG) == pid_;
  told_to_stop_ |= number == SIGINT || number == SIGTERM;
  // The terminal sends its keys to the whole group, so the job has them already.
  const bool from_keyboard =
      signal.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
  if (!from_keyboard) kill(pid_, number);
  return false;
}

int Job::Wait() {
  for (bool ended = false; !ended;) {
    std::vector<pollfd> watched{{signals_.get(), POLLIN, 0}};
    for (const Stream& stream : streams_) watched.push_back({stream.from.get(), POLLIN, 0});
    poll(watched.data(), watched.size(), -1);
    for (size_t i = 1; i < watched.size(); ++i) {
      if (watched[i].revents != 0) Relay(streams_[i - 1]);
    }
    ended = watched[0].revents != 0 && HandleSignal();
  }
  for (Stream& stream : streams_) Drain(stream);
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : kSignalBase + WTERMSIG(status_);
}

// What the job left running may still write. `cat` takes over, so that it is neither waited for
// nor cut off.
void Job::Drain(Stream& stream) {
  constexpr int kReadsToEmptyAPipe = 17;
  pollfd readable{stream.from.get(), POLLIN, 0};
  for (int i = 0; i < kReadsToEmptyAPipe && stream.from && poll(&readable, 1, 0) > 0; ++i)
    Relay(stream);
  if (!stream.from || fork() != 0) return;
  dup2(stream.from.get(), STDIN_FILENO);
  dup2(stream.to, STDOUT_FILENO);
  close(STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execl("/bin/cat", "cat", nullptr);
  std::_Exit(kCannotRun);
}

bool Job::Pause(Duration wait) {
  if (told_to_stop_ && ++pauses_since_told_ > kPausesWhenStopping) return false;
  pollfd signalled{signals_.get(), POLLIN, 0};
  signalfd_siginfo signal{};
  return poll(&signalled, 1, static_cast<int>(wait.count())) == 0 ||
         (read(signals_.get(), &signal, sizeof(signal)) > 0 && signal.ssi_signo == SIGCHLD);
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
