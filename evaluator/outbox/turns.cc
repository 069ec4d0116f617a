#include "evaluator/outbox/turns.h"

namespace heartwatch {

Party Turns::PartyOf(const std::vector<std::string>& tenants) {
  if (tenants.empty() || std::ssize(last_rounds_) == kParties) return kOperatorsParty;
  const auto [entry, fresh] =
      parties_.try_emplace(Join(tenants, " "), static_cast<Party>(last_rounds_.size()));
  if (fresh) last_rounds_.push_back(0);
  return entry->second;
}

int64_t Turns::Next(Party party, int64_t first) {
  // A party that has been quiet goes to the front, but has saved up no further turns.
  const int64_t earliest = first == 0 ? latest_round_ + 2 : first / kParties - 1;
  int64_t& round = last_rounds_[party];
  round = std::max(round + 1, earliest);
  latest_round_ = std::max(latest_round_, round);
  return round * kParties + party;
}

}  // namespace heartwatch
