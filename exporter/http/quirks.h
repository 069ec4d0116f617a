#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exporter/http/request.h"

struct mg_request_info;

// Every workaround for civetweb, with the versions that need it. Debian 12 has 1.15, and Debian 13
// has 1.16. Two are large enough for files of their own:
//
//   1.15, 1.16  It starts all its threads at once: worker_pool.h.
//   1.15, 1.16  It hides its sockets, and its timeout starts again with each byte: sockets.h.

namespace heartwatch::quirks {

// 1.15, 1.16: it refuses a URL with a byte that is not ASCII. curl sends a query as it was typed,
// and a failure must not be lost for its `71°C`. This gives the head of such a request, whose body
// is out of reach, and none for any other.
std::optional<RequestHead> SalvageRawUtf8(const mg_request_info& info);

// 1.15, 1.16: it drops the headers past its 64th without a word. They may have told of a body.
void NoteDroppedHeaders(RequestHead& head);

// 1.15, 1.16: a body that stalls reads as one that has ended. 1.15: a chunk's extensions read as an
// error. `count` is what mg_read gave when it was asked for `wanted`.
absl::Status CheckRead(int count, size_t wanted, bool chunked);

// 1.15, 1.16: it hangs up with no answer on a whole URL that has another port.
bool IsDroppedProxyRequest(const mg_request_info& info);

// 1.15, 1.16: its complaint about a request that it cannot read names no cause.
std::string CauseBehind(std::string_view complaint);

// 1.15, 1.16: `[::]` takes IPv4 as well only if it is spelt `+`.
std::string ListeningPorts(const std::string& address);

}  // namespace heartwatch::quirks
