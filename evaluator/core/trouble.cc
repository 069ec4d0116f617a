// The part of Core that says what is wrong with heartwatch itself.

#include <fmt/core.h>

#include "evaluator/core/core.h"

namespace heartwatch {
namespace {

std::string PagesOf(const std::set<int64_t>& ids, const Incidents& incidents) {
  const Incident& first = Existing(incidents.WithId(*ids.begin()), "an incident in trouble");
  return fmt::format("the page for {}{}", first.agent(),
                     ids.size() == 1 ? "" : fmt::format(", or for {} more", ids.size() - 1));
}

}  // namespace

std::optional<std::string> Core::PagingTrouble() const {
  if (incidents_.undelivered().empty()) return std::nullopt;
  std::vector<std::string> failing;
  for (const auto& [name, lane] : outbox_.lanes()) {
    if (lane.failing() && lane.receiver() && !lane.receiver()->follows_tenant)
      failing.push_back(name);
  }
  return fmt::format("no receiver has taken {}{}", PagesOf(incidents_.undelivered(), incidents_),
                     failing.empty() ? "" : "; failing: " + Join(failing, ", "));
}

std::optional<std::string> Core::LesserTrouble(Time now) {
  std::vector<std::string> troubles = calendars_.Trouble(now);
  for (const auto& [receiver, ids] : incidents_.dead_receivers()) {
    troubles.push_back(
        fmt::format("the receiver {} has not taken {}", receiver, PagesOf(ids, incidents_)));
  }
  std::ranges::move(tests_.Trouble(), std::back_inserter(troubles));
  for (const std::string& limit : fleet_.LimitsReached())
    troubles.push_back("new agents are turned away, as " + limit);
  if (troubles.empty()) return std::nullopt;
  return Shorten(Join(troubles, "; "), kMaxMessageBytes);
}

}  // namespace heartwatch
