#include "exporter/http/queue_probe.h"

#include <sys/socket.h>

#include "evaluator/base/text.h"
#include "evaluator/base/time.h"

namespace heartwatch {
namespace {

// No client gives up sooner. Counting every short wait would keep a busy server from ever paging.
constexpr Duration kLongWait = 1s;

}  // namespace

QueueProbe::QueueProbe(std::string_view host, int port) {
  const std::string bare = Replace(Replace(host, "[", ""), "]", "");
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST;
  addrinfo* found = nullptr;
  if (getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &hints, &found) == 0)
    address_.reset(found);
}

void QueueProbe::Join() {
  if (!address_) return;
  socket_ = Descriptor(socket(address_->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  joined_ = AwakeClock::now();
  // On loopback it is connected when this returns, unless even the kernel's queue is full.
  static_cast<void>(connect(socket_.get(), address_->ai_addr, address_->ai_addrlen));
  // An empty line is a request that civetweb refuses by itself.
  send(socket_.get(), "\n\n", 2, MSG_NOSIGNAL);
}

bool QueueProbe::WasServed() const {
  char byte = 0;
  return recv(socket_.get(), &byte, 1, 0) >= 0 || errno != EAGAIN;
}

bool QueueProbe::KeptWaiting(bool crowded) {
  if (socket_) {
    const bool long_ago = AwakeClock::now() - joined_ >= kLongWait;
    const bool served = WasServed();
    if (served || long_ago) waiting_long_ = long_ago && (waiting_long_ || !served);
    if (served || !crowded) socket_ = Descriptor();
  }
  waiting_long_ &= crowded;
  if (crowded && !socket_) Join();
  return waiting_long_;
}

}  // namespace heartwatch
