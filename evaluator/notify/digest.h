#pragma once

#include <string>

#include "evaluator/notify/markup.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// Counts by reason, as many names as fit, and how many were left out.
std::string DigestText(const Delivery& delivery, const Markup& markup, size_t max_bytes);

// Such as "12 agents DOWN, 3 RECOVERED".
std::string DigestTitle(const Delivery& delivery);

}  // namespace heartwatch
