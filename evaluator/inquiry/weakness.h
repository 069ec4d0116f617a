#pragma once

#include "evaluator/base/names.h"

namespace heartwatch {

// What would let a failure go unnoticed, worst first.
enum class Weakness : uint8_t {
  kNeverPages,
  kFailingReceiver,
  kRefusedReports,
  kUncoveredHours,
  kUnwatched,
  kOwnTrouble,
  kLongPause,
  kLongSilence,
  kLongIdle,
  kBrokenDeclaration,
  kDrift,
  kUnknownParent,
  kUnusedMatch,
  kUnusedSilence,
  kUnusedReceiver,
};
constexpr auto NamesOf(Weakness) {
  return Names("never-pages", "failing-receiver", "refused-reports", "uncovered-hours", "unwatched",
               "own-trouble", "long-pause", "long-silence", "long-idle", "broken-declaration",
               "drift", "unknown-parent", "unused-match", "unused-silence", "unused-receiver");
}

}  // namespace heartwatch
