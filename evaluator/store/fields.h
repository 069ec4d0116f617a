#pragma once

#include <concepts>
#include <type_traits>

#include "evaluator/core/changes.h"

// The stored fields of each record, listed once for both reading and writing. The names are part of
// the store's format. A new field needs no migration if old stores may read as its empty value.

namespace heartwatch {

template <class Type, class Record>
concept Is = std::same_as<std::remove_const_t<Type>, Record>;

void ForEachField(Is<Span> auto& span, auto&& field) {
  field("ended", span.ended);
  field("length", span.length);
}

void ForEachField(Is<Clock::Offset> auto& offset, auto&& field) {
  field("since", offset.since);
  field("ahead", offset.ahead);
}

void ForEachField(Is<Bookmark> auto& bookmark, auto&& field) {
  field("listening_at", bookmark.listening_at);
  field("running", bookmark.running);
  field("last_event", bookmark.last_event);
  field("last_notification", bookmark.last_notification);
  field("last_silence", bookmark.last_silence);
  field("clock_offsets", bookmark.clock_offsets);
}

}  // namespace heartwatch
