#pragma once

#include "evaluator/base/fields.h"
#include "evaluator/policy/learning/rhythm.h"

namespace heartwatch::learning {

// The store keeps the segments in the short form of ToNumbers.
void ForEachField(Is<RunTimes> auto& times, auto&& field) { field("segments", times.segments); }

void ForEachField(Is<Regularity> auto& found, auto&& field) {
  field("on_clock", found.on_clock);
  field("monthly", found.monthly);
  field("steady", found.steady);
  field("jitter", found.jitter);
  field("gaps", found.gaps);
  field("usual_gap", found.usual_gap);
  field("longest_gap", found.longest_gap);
}

void ForEachField(Is<RestBetweenRuns> auto& rest, auto&& field) {
  field("since", rest.since);
  field("length", rest.length);
  field("error", rest.error);
  field("streak", rest.streak);
  field("follows_end", rest.follows_end);
}

void ForEachField(Is<Misses> auto& misses, auto&& field) {
  field("since", misses.since);
  field("until", misses.until);
  field("count", misses.count);
  field("kept", misses.kept);
  field("most_kept", misses.most_kept);
}

void ForEachField(Is<OffTimeRun> auto& stray, auto&& field) {
  field("at", stray.at);
  field("by", stray.by);
}

void ForEachField(Is<Rhythm> auto& rhythm, auto&& field) {
  field("times", rhythm.times);
  field("since", rhythm.since);
  field("regularity", rhythm.regularity);
  field("last_gap", rhythm.last_gap);
  field("rest", rhythm.rest);
  field("misses", rhythm.misses);
  field("stray", rhythm.stray);
  field("samples", rhythm.samples);
  field("last_pace", rhythm.last_pace);
  field("wobble", rhythm.wobble);
  field("early_since", rhythm.early_since);
  field("early_runs", rhythm.early_runs);
  field("clock_known_at", rhythm.clock_known_at);
  field("other_zones", rhythm.other_zones);
}

}  // namespace heartwatch::learning
