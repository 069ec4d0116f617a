#include "evaluator/notify/links.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

std::string Signed(const std::string& key, const std::string& text) {
  constexpr size_t kHexDigits = 32;
  return HmacSha256Hex(key, text).substr(0, kHexDigits);
}

}  // namespace

std::string Links::Acknowledge(const Delivery& delivery) const {
  const std::optional<Notification> page = delivery.Sole();
  if (external_url.empty() || !page || !IsPage(page->notice) || delivery.receiver->follows_tenant ||
      !delivery.receiver->pages()) {
    return "";
  }
  return fmt::format("{}/ack/{}/{}", external_url, page->incident,
                     Signature(page->incident, page->since));
}

std::string Links::StatusPage(const Delivery& delivery) const {
  if (external_url.empty()) return "";
  if (!delivery.Sole()) return external_url + "/#show=down";
  const Notification about = delivery.first();
  return about.notice == Notice::kTest ? external_url + "/" : AgentPage(about.event.agent);
}

std::string Links::AgentPage(const std::string& agent) const {
  return external_url.empty() ? "" : external_url + "/#agent=" + PercentEncode(agent);
}

// The time tells apart incidents that have the same id, as after restoring a backup.
std::string Links::Signature(int64_t incident, Time since) const {
  return Signed(signing_key, fmt::format("ack {} {}", incident, UnixMillis(since)));
}

std::string Links::Signature(const Rotation& rotation) const {
  return Signed(signing_key, fmt::format("rotation {}/{}", rotation.name, rotation.Owner()));
}

}  // namespace heartwatch
