#pragma once

#include "evaluator/config/config_key.h"
#include "evaluator/config/node.h"
#include "evaluator/config/receiver.h"
#include "evaluator/notify/transport.h"

namespace heartwatch {

// A receiver that environment variables alone define.
struct FromEnvironment {
  std::string name;

  // Keys and their variables. The first says who is told, so a receiver of the file that has the
  // same value replaces this one.
  std::vector<std::pair<std::string, std::string>> variables;
};

// Everything about one `type` of receiver. Each has a file here, and a place in list.cc.
struct ReceiverType {
  std::string name;

  // Those that people read also take `burst` and `digest_every`.
  std::vector<ConfigKey> keys{};

  // Each also has a `_file` form, and is blanked wherever it comes back.
  std::vector<ConfigKey> secret_keys{};

  Capabilities can{};
  std::optional<Duration> test_every{};  // Its default.
  bool networked = true;                 // It takes `ca_file`.

  // Checks the keys, and gives the receiver its transport.
  void (*read)(const Fields& keys, Receiver& receiver) = nullptr;

  std::optional<FromEnvironment> from_environment{};

  // Its own, and those that it has in common with other types.
  [[nodiscard]] std::vector<ConfigKey> AllKeys() const;
};

const std::vector<ReceiverType>& ReceiverTypes();
std::vector<std::string> ReceiverTypeNames();

ConfigKey BurstKey();
ConfigKey DigestKey();
ConfigKey ApiUrlKey(std::string_view usual);

// The usual `read`, for a transport whose constructor reads the keys.
template <class Transport>
void ReadInto(const Fields& keys, Receiver& receiver) {
  receiver.transport = std::make_shared<const Transport>(keys);
}

// `text`, which comes from `node`, if the whole of it matches the regular expression.
std::string Matching(const Node& node, const std::string& text, const char* pattern,
                     std::string_view expected);

// `api_url` without a trailing slash, or else `usual`.
std::string ApiUrl(const Fields& keys, std::string_view usual);

// Whether its `audience` is people.
bool ReadByPeople(const Fields& keys);

// Empty if the key is not there.
std::string OptionalSecret(const Fields& keys, const std::string& key);

}  // namespace heartwatch
