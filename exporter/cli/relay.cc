#include "exporter/cli/relay.h"

#include <poll.h>

#include <array>
#include <csignal>

namespace heartwatch {
namespace {

// Enough for the largest pipe, and an end to it if what the job left running writes for ever.
constexpr int kReadsAfterTheEnd = 17;

// What the job left running may still write. With `cat` in our place, it is neither waited for nor
// cut off.
void HandOver(int from, int to) {
  if (fork() != 0) return;
  dup2(from, STDIN_FILENO);
  dup2(to, STDOUT_FILENO);
  close(STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execl("/bin/cat", "cat", nullptr);
  std::_Exit(1);
}

}  // namespace

OutputTail::OutputTail(std::vector<std::string> secrets)
    : secrets_(std::move(secrets)), shortener_(kSentEndBytes, secrets_) {}

void OutputTail::Append(std::string_view bytes) {
  const MutexLock lock(mutex_);
  shortener_(ends_.append(bytes));
}

SentOutput OutputTail::Sent() const {
  const MutexLock lock(mutex_);
  return {shortener_.Clean(ends_), SearchedOf(ends_, secrets_)};
}

absl::Status Relay(Descriptor from, int to, int job_ended, OutputTail& tail) {
  std::string buffer;
  for (int late_reads = 0; late_reads < kReadsAfterTheEnd;) {
    std::array<pollfd, 2> watched{{{from.get(), POLLIN, 0}, {job_ended, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (watched[0].revents == 0) break;
    if (watched[1].revents != 0) ++late_reads;
    const std::string_view bytes = ReadSome(from.get(), buffer);
    if (bytes.empty()) return absl::OkStatus();
    tail.Append(bytes);
    // Returning closes the pipe, which tells the job.
    if (!WriteAll(to, bytes)) {
      return errno == EPIPE ? absl::OkStatus() : SystemError("cannot write the job's output");
    }
  }
  HandOver(from.get(), to);
  return absl::OkStatus();
}

}  // namespace heartwatch
