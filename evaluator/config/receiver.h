#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

namespace heartwatch {

enum class ReceiverType : uint8_t {
  kDiscord,
  kSlack,
  kPushover,
  kNtfy,
  kWebhook,
  kPagerDuty,
  kAlertmanager,
  kGitHub,
  kDirectory,
};
constexpr auto NamesOf(ReceiverType) {
  return Names("discord", "slack", "pushover", "ntfy", "webhook", "pagerduty", "alertmanager",
               "github", "directory");
}

// People get digests in a storm, machines get everything, and tickets are paced.
enum class Audience : uint8_t { kPeople, kMachine, kTickets };

struct Receiver {
  std::string name;
  ReceiverType type = ReceiverType::kWebhook;
  bool tenant_owned = false;
  int64_t burst = 5;
  Duration digest_every = 30s;

  // Each type uses a few of these.
  std::string url;
  std::vector<std::string> urls;
  std::string api_url;
  std::string token;
  std::string user;
  std::string channel;
  std::string mention;
  std::string sound;
  Duration retry = 60s;
  Duration expire = 50min;
  std::map<std::string, std::string> headers;
  std::string secret;
  std::string routing_key;
  std::string repo;
  std::string path;

  // What to blank out of anything that the service says back, longest first.
  std::vector<std::string> secrets;

  [[nodiscard]] Audience audience() const {
    if (type == ReceiverType::kGitHub || type == ReceiverType::kDirectory) {
      return Audience::kTickets;
    }
    const bool machine = type == ReceiverType::kWebhook || type == ReceiverType::kPagerDuty ||
                         type == ReceiverType::kAlertmanager;
    return machine ? Audience::kMachine : Audience::kPeople;
  }

  // Whether someone is alerted when it takes a message.
  [[nodiscard]] bool pages() const { return audience() != Audience::kTickets; }

  bool operator==(const Receiver&) const = default;
};

}  // namespace heartwatch
