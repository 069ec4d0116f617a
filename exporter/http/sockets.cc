#include "exporter/http/sockets.h"

#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// `ask` is getpeername or getsockname.
ClientAddress EndOf(int socket, int (*ask)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t length = sizeof(storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (ask(socket, address, &length) != 0 ||
      getnameinfo(address, length, host.data(), NI_MAXHOST, port.data(), NI_MAXSERV,
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return {};
  }
  return {host.data(), static_cast<int>(ParseInteger(port.data()).value_or(0))};
}

}  // namespace

void StopReadingFrom(const std::set<ClientAddress>& clients, int port) {
  if (clients.empty()) return;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error); entry != end(entry);
       entry.increment(error)) {
    const auto socket =
        static_cast<int>(ParseInteger(entry->path().filename().string()).value_or(-1));
    if (clients.contains(EndOf(socket, getpeername)) && EndOf(socket, getsockname).second == port) {
      shutdown(socket, SHUT_RD);
    }
  }
}

}  // namespace heartwatch
