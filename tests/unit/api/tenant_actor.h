#pragma once

#include <array>
#include <random>
#include <string>

#include "tests/unit/api/served.h"

namespace heartwatch {

// Each name is also a marker: it is in all of that tenant's ids, tokens, receivers and texts.
inline const std::array<std::string, 3> kTenants{"acme", "quark", "zebra"};

// What the tenants know of the world.
struct Neighbourhood {
  size_t watched;          // The tenant whose pages are timed. It leaves its canaries alone.
  size_t nomad_owner = 0;  // The agent `nomad` moves on from each tenant to the next.
  std::string canary{};    // The id of the latest.
};

// In what its owner writes to `nomad`. Its history moves with it, but no earlier owner sees more.
std::string NomadMarker(size_t owner);

// Makes up one tenant's requests. Many are aimed at the agents of others.
class TenantActor {
 public:
  TenantActor(size_t index, const Neighbourhood& world, std::mt19937& random)
      : index_(index), name_(kTenants.at(index)), world_(world), random_(random) {}

  // Throws for a wildcard in the route that it cannot fill in.
  Asking RequestFor(const Route& route);

  // Keeps the links in a message to one of its receivers.
  void Receive(const std::string& message);
  [[nodiscard]] const std::vector<std::string>& links() const { return links_; }

 private:
  bool OneIn(int count) { return Roll(random_, 1, count) == 1; }
  std::string Any(const std::vector<std::string>& choices);
  std::string AgentOf(const std::string& tenant);
  void Aim();

  std::string Token(const Route& route);
  std::string Path(const Route& route);
  std::string Wildcard(std::string_view before);
  std::string PushedJob();
  std::string Query(const Route& route);
  std::string Body(const Route& route);
  Json Packet();
  Json Declared();
  Json Check();

  size_t index_;
  std::string name_;
  const Neighbourhood& world_;
  std::mt19937& random_;
  std::vector<std::string> links_{"1/unsigned"};
  std::string badge_ = "b/2/unsigned.svg";  // The last that it was shown.

  // Of the request that is being made up.
  std::string target_;
  std::string owner_;  // Empty unless the target is one tenant's alone.
  std::string text_;
};

}  // namespace heartwatch
