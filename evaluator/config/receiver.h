#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// People get digests in a storm, machines get each notification, and tickets page nobody.
enum class Audience : uint8_t { kPeople, kMachine, kTickets };

// For a service that takes only so many messages in some minutes.
struct Quota {
  int64_t at_once = 0;
  Duration then_every{};
};

// All that the core knows of the service behind a receiver.
struct Capabilities {
  Audience audience = Audience::kPeople;
  size_t batch = 1;  // How many notifications a machine takes in one message.
  Duration pace{};   // The least time from one message to the next.
  Quota quota{};
  bool refreshes = false;          // It forgets an alert that is not said again.
  bool acknowledges = false;       // It escalates an alert until that is acknowledged or resolved.
  bool cancels = false;            // It rings for an emergency until that is cancelled.
  bool hears_every_agent = false;  // Even one whose failure a shared cause explains.
};

class HttpTransport;
class BlockingTransport;

struct Receiver {
  std::string name;
  std::string type;
  std::vector<std::string> tenants;  // Those that it belongs to. With none, it is the operator's.
  bool follows_tenant = false;       // In a tenant's `notify`: it is told, but is not on call.
  bool from_environment = false;
  int64_t burst = 5;
  Duration digest_every = 30s;
  std::optional<Duration> test_every;
  Capabilities can;
  std::string authorities;  // The certificates in its `ca_file`.

  // Holds the type's own settings. Only the courier looks inside.
  std::variant<std::shared_ptr<const HttpTransport>, std::shared_ptr<const BlockingTransport>>
      transport;

  // The values that it was made from, by key, with variables and files read.
  std::map<std::string, std::string> definition;

  // What to blank out of anything that the service says back, longest first.
  std::vector<std::string> secrets;

  [[nodiscard]] Audience audience() const { return can.audience; }

  // Whether someone is alerted when it takes a message.
  [[nodiscard]] bool pages() const { return audience() != Audience::kTickets; }

  bool operator==(const Receiver& other) const {
    const auto identity = [](const Receiver& of) {
      return std::tie(of.name, of.type, of.follows_tenant, of.burst, of.digest_every, of.test_every,
                      of.authorities, of.definition);
    };
    return identity(*this) == identity(other);
  }
};

}  // namespace heartwatch
