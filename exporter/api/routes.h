#pragma once

#include "exporter/api/router.h"

namespace heartwatch {

// heartwatch's own routes, the ping URLs and the status page.
Api OwnApi();

}  // namespace heartwatch
