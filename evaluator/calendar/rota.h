#pragma once

#include <span>

#include "evaluator/calendar/calendar.h"
#include "evaluator/calendar/rotation.h"

namespace heartwatch {

// A time in which the same members are on call. Its times are wall times.
struct Shift {
  Time from = kAtOnce;
  Time until = kNever;
  std::vector<size_t> members{};  // Indexes into the rotation's members, sorted. Never empty.
  bool hole = false;              // The rota names nobody, so all are on call.
  int64_t cover = 0;              // The id of the cover that it comes from, or 0.

  [[nodiscard]] bool Has(Time wall) const { return from <= wall && wall < until; }
};

// The shifts of one rotation.
class Rota {
 public:
  // `events` come from the rotation's calendar. Where two `covers` overlap, the later in the list
  // wins.
  Rota(Rotation rotation, const std::vector<Occurrence>& events, std::vector<Cover> covers);

  [[nodiscard]] Shift At(Time wall) const;
  // Like At, but ignoring covers.
  [[nodiscard]] Shift Planned(Time wall) const {
    return rotation_.calendar.empty() ? ByTurns(wall) : ByCalendar(wall);
  }
  // The first later shift of somebody who is neither on call at `wall`, nor being covered for. If
  // there is none, the result has the other members, and no times.
  [[nodiscard]] Shift NextAfter(Time wall) const;
  // The shifts that touch the span, up to `most`.
  [[nodiscard]] std::vector<Shift> During(const Span& span, size_t most) const;

  [[nodiscard]] const Rotation& rotation() const { return rotation_; }
  // Finds a member by name, or by a receiver that no other member has.
  [[nodiscard]] std::optional<size_t> FindMember(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> NamesIn(const Shift& shift) const;
  [[nodiscard]] std::vector<std::string> ReceiversIn(const Shift& shift) const;

 private:
  [[nodiscard]] Shift Hole(Time from, Time until) const;
  [[nodiscard]] Shift ByTurns(Time wall) const;
  [[nodiscard]] Shift ByCalendar(Time wall) const;

  Rotation rotation_;
  std::vector<Shift> listed_;  // The shifts from its calendar, in order, without the holes.
  std::vector<Cover> covers_;
};

// The members whose name, or one of whose receivers', is in the title as whole words.
std::vector<size_t> MembersNamedIn(std::string_view title, std::span<const RotaMember> members);

}  // namespace heartwatch
