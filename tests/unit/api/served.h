#pragma once

#include <thread>

#include "evaluator/base/json.h"
#include "exporter/api/router.h"
#include "tests/unit/support/values.h"

namespace heartwatch {

// A request as a client would write it.
struct Asking {
  std::string line;  // Such as "GET /api/agents?limit=1".
  std::string token{};
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};

  bool chunked = false;
  size_t breaks_off_at = SIZE_MAX;
  absl::Status missing_headers{};
  absl::Status missing_body{};
};

struct Reply {
  int status;
  std::string headers;
  std::string text;
  size_t body_read;  // How much of the request's.

  [[nodiscard]] Json json() const { return Json::parse(text); }
  [[nodiscard]] std::string Outcome() const;  // Such as "200", or "403 forbidden".
};

// The router with the real core and store behind it, and no socket. No timer fires.
//
// The operator's tokens are `admin`, `read` and `ingest`. The tenants `acme` and `rival` have
// `acme-admin` and so on, and both list the agent `shared`.
class Served {
 public:
  static std::array<Api, 2> Apis();

  explicit Served(const std::string& more_yaml = "");
  Served(const ConfigPtr& config, Clocks clocks);
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  ~Served() { store_.Abandon(); }

  Reply Ask(const Asking& asking);

  // With the operator's token. A refusal fails the test.
  Json Do(const std::string& line, const std::string& body = "");

  // An answer whose stream is never read, as a slow client leaves it.
  Response Begin(const Asking& asking);

  // Ids such as `prefix7`, each with these `fields` of JSON.
  void Register(const std::string& prefix, int count, const std::string& fields = "");

  // How many times `work` takes the core's lock.
  static int TurnsOf(const std::function<void()>& work);

  Engine& engine() { return engine_; }
  StoreWriter& store() { return store_; }
  [[nodiscard]] const std::string& signing_key() const { return backend_.signing_key; }

 private:
  void Exchange(const Asking& asking, const std::function<void(Response, size_t)>& take);

  Scratch scratch_;
  Telemetry telemetry_;
  Engine engine_;
  StoreWriter store_;
  Backend backend_;
  std::jthread storing_;
};

// The configuration of a Served that is given none. `acme` is more keys for that tenant.
ConfigPtr ServedConfig(const std::string& more_yaml, std::string_view acme = "");

}  // namespace heartwatch
