#include "evaluator/schedule/clock_changes.h"

#include <algorithm>

#include "evaluator/base/names.h"

namespace heartwatch {
namespace {

// One zone for each moment at which some inhabited place changes its clocks. The store holds bits
// in this order, so add new zones at the end.
constexpr auto kZonesThatChange = Names(
    "Africa/Cairo", "Africa/Casablanca", "America/Adak", "America/Anchorage", "America/Chicago",
    "America/Denver", "America/Halifax", "America/Havana", "America/Los_Angeles",
    "America/Miquelon", "America/New_York", "America/Santiago", "America/St_Johns", "Asia/Beirut",
    "Asia/Gaza", "Asia/Jerusalem", "Australia/Adelaide", "Australia/Lord_Howe", "Australia/Sydney",
    "Europe/Chisinau", "Europe/London", "Pacific/Auckland", "Pacific/Norfolk");

constexpr Time kFirstListed = std::chrono::sys_days(std::chrono::year(2020) / 1 / 1);
constexpr Time kLastListed = std::chrono::sys_days(std::chrono::year(2106) / 1 / 1);

void AddChanges(absl::TimeZone zone, Time from, Time until, uint64_t bit, ClockChanges& changes) {
  absl::TimeZone::CivilTransition change;
  while (zone.NextTransition(ToAbsl(from), &change)) {
    from = FromAbsl(zone.At(std::min(change.from, change.to)).trans);
    if (from > until) break;
    changes.push_back({from, (change.to - change.from) * 1s, bit});
  }
}

ClockChanges WorldsChanges() {
  ClockChanges changes;
  uint64_t bit = 1;
  for (const std::string_view name : kZonesThatChange) {
    bit <<= 1U;
    if (const absl::StatusOr<absl::TimeZone> zone = LoadZone(std::string(name)); zone.ok())
      AddChanges(*zone, kFirstListed, kLastListed, bit, changes);
  }
  std::ranges::stable_sort(changes, {}, &ClockChange::at);
  return changes;
}

}  // namespace

ClockChanges PossibleClockChanges(absl::TimeZone zone, Time from, Time until) {
  ClockChanges changes;
  if (zone != absl::UTCTimeZone()) {
    AddChanges(zone, from, until, 0, changes);
    return changes;
  }
  static const ClockChanges kAll = WorldsChanges();
  for (const auto* change = std::ranges::upper_bound(kAll, from, {}, &ClockChange::at);
       change != kAll.end() && change->at <= until; ++change) {
    changes.push_back(*change);
  }
  return changes;
}

}  // namespace heartwatch
