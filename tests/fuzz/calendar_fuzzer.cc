// An iCalendar feed, which is then written as a rotation's is and read again.

#include "evaluator/calendar/icalendar.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {

void Fuzz(std::string_view input) {
  constexpr size_t kMostWritten = 20;
  const Time wall = AsIfUtc(absl::CivilDay(2027, 1, 4));
  const Span window = FeedWindowAt(wall);
  const absl::StatusOr<Calendar> calendar = ReadICalendar(input, window);
  if (!calendar.ok()) return CheckError(calendar.status());
  const std::vector<Occurrence>& all = calendar->occurrences;
  REQUIRE(all.size() <= kMaxOccurrences);
  REQUIRE(std::ranges::is_sorted(all, {}, [](const Occurrence& one) { return one.span.began(); }));
  for (const Occurrence& one : all) {
    REQUIRE(one.span.length > 0s);
    REQUIRE(one.span.ended > window.began() && one.span.began() < window.ended);
    REQUIRE(IsCleanText(one.title, 200));
  }

  // No title may add an event or move one.
  std::vector<Occurrence> shifts;
  for (const Occurrence& one : std::span(all).first(std::min(all.size(), kMostWritten))) {
    const Time start = wall + std::ssize(shifts) * 24h;
    shifts.push_back({Span::Between(start, start + 24h), false, "team: " + one.title});
  }
  const Calendar reread = ReadICalendar(WriteICalendar("team", shifts, wall), window).value();
  REQUIRE(std::ranges::equal(reread.occurrences, shifts, {}, &Occurrence::span, &Occurrence::span));
}

}  // namespace heartwatch
