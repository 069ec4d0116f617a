#pragma once

#include <set>
#include <string>

namespace heartwatch {

// A client's numeric address and its port.
using ClientAddress = std::pair<std::string, int>;

// Ends the reading side of these clients' connections to `port`, so that whoever waits on one sees
// its end and can still answer. civetweb hides its sockets, so they are looked for among the
// process's. None of them may be closed meanwhile.
void StopReadingFrom(const std::set<ClientAddress>& clients, int port);

}  // namespace heartwatch
