#include "exporter/service/reload_signal.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <random>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/text.h"
#include "evaluator/base/time.h"

namespace heartwatch {
namespace {

// Less than the 90 s that systemd gives a reload.
constexpr Duration kWaitForOutcome = 80s;
constexpr size_t kLongestOutcome = 16 << 10;
constexpr char kApplied = '+';
constexpr char kRefused = '-';

// Calls bind or connect with the address that `number` stands for.
bool AtAddress(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket, int number) {
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(address.sun_path + 1, "heartwatch-reload-{}", number);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// Anyone on the machine could connect.
bool ComesFrom(const Descriptor& connection, pid_t process) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.pid == process;
}

absl::StatusOr<std::string> AwaitOutcome(const Descriptor& listener, pid_t service) {
  constexpr int kLookEveryMillis = 200;
  const auto give_up = std::chrono::steady_clock::now() + kWaitForOutcome;
  while (std::chrono::steady_clock::now() < give_up && kill(service, 0) == 0) {
    pollfd waiting{listener.get(), POLLIN, 0};
    if (poll(&waiting, 1, kLookEveryMillis) != 1) continue;
    const Descriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!ComesFrom(connection, service)) continue;
    std::string buffer;
    const std::string outcome(ReadSome(connection.get(), buffer));
    if (outcome.starts_with(kApplied)) return outcome.substr(1);
    if (outcome.starts_with(kRefused)) return absl::InvalidArgumentError(outcome.substr(1));
  }
  return absl::UnavailableError(
      fmt::format("process {} did not say how the reload went: see its log", service));
}

}  // namespace

absl::StatusOr<std::string> ReloadBySignal(pid_t service) {
  sigval number{};
  number.sival_int = static_cast<int>(std::random_device()());
  const Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (!AtAddress(bind, listener, number.sival_int) || listen(listener.get(), SOMAXCONN) != 0)
    return SystemError("cannot listen for the outcome");
  if (sigqueue(service, SIGHUP, number) != 0)
    return SystemError(fmt::format("cannot signal process {}", service));
  return AwaitOutcome(listener, service);
}

void AnswerReloadSignal(const siginfo_t& signal, const absl::StatusOr<std::string>& outcome) {
  if (signal.si_code != SI_QUEUE) return;
  const Descriptor connection(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!AtAddress(connect, connection, signal.si_value.sival_int)) return;
  const std::string text = outcome.ok() ? kApplied + *outcome : kRefused + Cause(outcome.status());
  WriteAll(connection.get(), Head(text, kLongestOutcome));
}

}  // namespace heartwatch
