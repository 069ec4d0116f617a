#pragma once

#include "evaluator/outbox/notification.h"

namespace heartwatch {

// Writes a ticket as a Markdown file, or adds a recovery to one. This blocks on the disk.
Outcome WriteTicketFile(const Delivery& delivery);

}  // namespace heartwatch
