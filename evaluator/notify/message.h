#pragma once

#include <string>

#include "evaluator/notify/markup.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

struct MessageStyle {
  Dialect dialect = Dialect::kMarkdown;

  // No service counts more characters than there are bytes, so bytes are safe for all of them.
  size_t max_bytes = 4000;
  std::string mention;        // Already in the dialect. Used from `loud` up.
  std::string ack_link;       // For a service that has no button for it.
  std::string status_link{};  // Likewise.
};

// The words of a delivery, single or digest, cut to fit.
std::string MessageText(const Delivery& delivery, const MessageStyle& style);

// One plain line of at most 250 bytes.
std::string MessageTitle(const Delivery& delivery);

// One sentence: what happened to which agent. A page includes this many bytes of the agent's
// `name`.
inline constexpr size_t kNameBytes = 100;
std::string Headline(const Notification& notification, const Markup& markup,
                     size_t name_bytes = kNameBytes);

// How a page about a missed run is headed.
inline constexpr std::string_view kRunMissed = "Run MISSED";

// The agent's `description` on one line, or nothing.
std::string Description(const Notification& notification, const Markup& markup,
                        size_t max_bytes = 1000);

// What to try, and where to read more. Either may be empty.
std::string Hint(const Notification& notification, const Markup& markup, size_t max_bytes = 1000);
std::string RunbookUrl(const Settings& settings, std::string_view agent);
inline std::string RunbookUrl(const Notification& notification) {
  return RunbookUrl(*notification.settings, notification.event.agent);
}

}  // namespace heartwatch
