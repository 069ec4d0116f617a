#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluator/base/text.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// One person.
struct RotaMember {
  std::string name;
  std::vector<std::string> receivers;
};

// One entry under `rotations`. Its members take turns, or its calendar names them.
struct Rotation {
  std::string name;
  std::vector<RotaMember> members{};
  Duration every{};
  absl::CivilSecond from{};
  std::string calendar{};
  absl::TimeZone zone{};
  std::vector<std::string> tenants{};  // The tenants that route to it.
  bool lent = false;                   // It stays the operator's, even if only one tenant uses it.

  // The tenant that owns the rotation alone, or else empty.
  [[nodiscard]] std::string Owner() const { return tenants.size() == 1 && !lent ? tenants[0] : ""; }
  [[nodiscard]] std::vector<std::string> Receivers() const {
    std::vector<std::string> all;
    for (const RotaMember& member : members) AddMissing(member.receivers, all);
    return all;
  }
};

using Rotations = std::map<std::string, Rotation, std::less<>>;

// Puts a member on call in place of whoever would be. Its times are wall times.
struct Cover {
  int64_t id = 0;
  std::string rotation;
  std::string member;
  Time from;
  Time until;
  std::string by{};
};

}  // namespace heartwatch
