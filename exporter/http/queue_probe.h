#pragma once

#include <netdb.h>

#include <memory>
#include <string>

#include "evaluator/base/files.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch {

// Finds out how long clients wait for a thread, by standing in line with them: it connects, sends
// an empty line, and sees when that is refused.
class QueueProbe {
 public:
  QueueProbe(std::string_view host, int port);

  // Call it about twice a second, with whether most threads are held.
  bool KeptWaiting(bool crowded);

 private:
  void Join();
  [[nodiscard]] bool WasServed() const;

  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address_{nullptr, freeaddrinfo};
  Descriptor socket_;
  AwakeTime joined_;
  bool waiting_long_ = false;
};

}  // namespace heartwatch
