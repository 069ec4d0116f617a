#include "evaluator/policy/hours.h"

namespace heartwatch {
namespace {

Span WeeklyAfter(Time wall, const Hours& hours) {
  const absl::CivilDay today(hours.zone.At(ToAbsl(wall)).cs);
  const auto local = [&](absl::CivilDay day, Duration time) {
    return FromAbsl(absl::FromCivil(absl::CivilSecond(day) + time / 1s, hours.zone));
  };
  // Two weeks, since a change of the clocks can skip a short span.
  for (absl::CivilDay day = today - 1; day <= today + 14; ++day) {
    if (!Contains(hours.days, static_cast<Day>(absl::GetWeekday(day)))) continue;
    const Span span = Span::Between(local(day, hours.from),
                                    local(hours.until > hours.from ? day : day + 1, hours.until));
    if (span.length > 0s && span.ended > wall) return span;
  }
  return kNoSpan;
}

Span WorkingAfter(Time wall, const Hours& hours, const Spans& days_off) {
  while (true) {
    const Span span = WeeklyAfter(wall, hours);
    const Time from = std::max(wall, span.began());
    const Span off = FirstAfter(from, days_off);
    if (!off.Has(from)) return Span::Between(from, std::min(span.ended, off.began()));
    wall = off.ended;
  }
}

}  // namespace

Time Hours::NextOpen(Time wall, const Calendars& calendars) const {
  const SharedSpans days_off = calendars.SpansOf(except, zone);
  const auto working = [&](Time time) { return WorkingAfter(time, *this, *days_off); };
  return outside ? FirstOutside(wall, working) : working(wall).began();
}

}  // namespace heartwatch
