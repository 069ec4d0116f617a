#pragma once

#include "exporter/api/router.h"

namespace heartwatch {

// heartwatch's own routes, the ping URLs and the status page.
Api OwnApi();

// Whether a watcher's token may use it, though that lacks the route's role.
bool IsForWatchers(const Route& route);

}  // namespace heartwatch
