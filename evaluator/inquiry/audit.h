#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "evaluator/core/core.h"
#include "evaluator/inquiry/viewer.h"
#include "evaluator/inquiry/weakness.h"
#include "evaluator/store/past.h"

namespace heartwatch {

// In its sentences, backticks mark names.
struct AuditFinding {
  Weakness kind = Weakness::kNeverPages;
  std::string problem;
  std::string fix;
  std::vector<std::string> agents{};  // The first few agents that it is about...
  int64_t count = 0;                  // ...and how many there are in all.
};

// Finds weaknesses in the monitoring. Show it each agent that the viewer sees, then the rest of the
// service, and then ask for its findings.
class Audit {
 public:
  static constexpr Duration kBusiestOver = 30 * 24h;

  explicit Audit(const Viewer& viewer) : viewer_(viewer) {}

  void LookAt(const Agent& agent, const Core& core, Time now);
  void LookAtService(const Core& core, Time now);
  void LookAtTraffic(const Traffic& traffic);
  // `scraped` is whether anything has read the metrics lately.
  void LookAtWatchers(bool scraped);

  // Findings with the same kind and problem are one. `agent` may be empty.
  void Add(Weakness kind, std::string problem, std::string_view fix, const std::string& agent = "");

  [[nodiscard]] std::vector<AuditFinding> Findings() const;

 private:
  struct Flaw {
    Weakness kind;
    std::string problem;
    std::string_view fix;
  };

  const std::vector<Flaw>& FlawsOf(const Agent& agent, const Core& core);
  std::vector<Flaw> FlawsOfRoute(const Settings& settings, const Calendars& calendars);
  void LookAtSilence(const Silence& silence, const Clock& clock, Time now);
  void LookAtMatches();
  [[nodiscard]] bool Owns(const Receiver& receiver) const;

  const Viewer& viewer_;
  std::map<Weakness, std::vector<AuditFinding>> findings_;

  // Agents that are treated alike share their settings, which are looked at once.
  absl::flat_hash_map<std::shared_ptr<const Settings>, std::vector<Flaw>> flaws_;
  std::map<std::set<std::string>, std::string> holes_;  // By the hours of a route's steps.
  std::set<int64_t> used_matches_;
  std::set<int64_t> used_windows_;
  absl::flat_hash_set<int64_t> used_silences_;
  std::set<std::string> failing_;
  Time oldest_ = kNever;  // When the first agent became known, as wall time.
};

// The visible agents that paged most, with their counts of pages, highest first.
std::vector<std::pair<std::string, int64_t>> BusiestAgents(const Traffic& traffic,
                                                           const Viewer& viewer);

}  // namespace heartwatch
