#pragma once

#include <functional>

#include "evaluator/config/audience.h"
#include "evaluator/policy/hold.h"

namespace heartwatch {

// Whoever asks: what they may know of, and how names and times are worded for them.
class Viewer {
 public:
  // `tenants` are the only ones that the viewer sees. Empty means all.
  Viewer(const Config& config, Reader tenants, absl::TimeZone zone, Time wall)
      : config_(config), tenants_(tenants.begin(), tenants.end()), zone_(zone), wall_(wall) {}

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] Time wall() const { return wall_; }

  [[nodiscard]] bool SeesAll() const { return tenants_.empty(); }
  [[nodiscard]] bool Sees(const std::vector<std::string>& tenants) const {
    return MaySee(tenants_, tenants);
  }
  [[nodiscard]] bool SeesAgent(const std::string& id) const;
  [[nodiscard]] bool SeesReceiver(const std::string& name) const {
    return MaySeeReceiver(tenants_, config_, name);
  }

  // Such as "Tue 5 Jan 03:00 CET", of a wall time.
  [[nodiscard]] std::string When(Time time) const;
  // The id as code, or "a shared cause" if the viewer may not see it.
  [[nodiscard]] std::string Cause(const std::string& id) const;
  // Such as "`chat` at once, and `phone` after 15m as an emergency".
  [[nodiscard]] std::string Route(const std::vector<Step>& steps) const;

 private:
  const Config& config_;
  std::vector<std::string> tenants_;
  absl::TimeZone zone_;
  Time wall_;
};

// A name or a setting, between backticks.
std::string AsCode(std::string_view name);

// Such as "a, b and c". If `total` is larger than the list, it ends in "and 3 more" or the like.
std::string Listed(std::vector<std::string> items, int64_t total = 0);
std::string ListedAsCode(std::span<const std::string> names, int64_t total = 0);

// To follow a verb: nothing, " loudly" or " as an emergency".
std::string_view HowUrgently(Urgency urgency);

}  // namespace heartwatch
