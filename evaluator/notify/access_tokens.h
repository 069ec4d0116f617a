#pragma once

#include <mutex>
#include <variant>

#include "evaluator/outbox/notification.h"

namespace heartwatch {

// An application's credentials, for OAuth's client credentials grant.
struct OAuthClient {
  std::string token_url;
  std::string id;
  std::string secret;
  std::string scope;
};

// Gets a client's access token, and keeps it until shortly before it expires. Thread-safe.
class AccessTokens {
 public:
  explicit AccessTokens(OAuthClient client) : client_(std::move(client)) {}

  struct Token {
    std::string text;
    bool was_kept = false;  // It came from the cache, and may have been revoked since.
  };

  // Blocks if it has to ask for a token. A failure is returned as the outcome of the message.
  std::variant<Token, Outcome> Get(const std::string& authorities, Time wall);
  void Forget();

 private:
  const OAuthClient client_;
  std::mutex mutex_;
  std::string kept_;
  Time kept_until_;
};

}  // namespace heartwatch
