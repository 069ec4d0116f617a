#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "evaluator/base/text.h"

namespace heartwatch {

// Whose agent a page is about: the operator's, a tenant's, or that of some tenants together.
using Party = uint16_t;
inline constexpr Party kOperatorsParty = 0;

// Has the parties that share a receiver take turns, so that one's backlog delays no other's page.
// A lower turn goes first.
//
//   queued: a1 a2 a3 a4 b1 b2      sent: b1 a1 b2 a2 a3 a4
class Turns {
 public:
  Party PartyOf(const std::vector<std::string>& tenants);

  // The turn for the party's next page. `first` is the lowest waiting turn, or 0 if none is
  // waiting.
  int64_t Next(Party party, int64_t first);

 private:
  static constexpr int64_t kParties = int64_t{UINT16_MAX} + 1;

  StringMap<Party> parties_;
  std::vector<int64_t> last_rounds_{0};  // By party.
  int64_t latest_round_ = 0;
};

}  // namespace heartwatch
