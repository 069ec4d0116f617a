#include "evaluator/calendar/rota.h"

#include <utf8proc.h>

#include <algorithm>
#include <numeric>

namespace heartwatch {
namespace {

constexpr size_t kMostShiftsAhead = 500;

// The text's letters and digits in lower case, with a space before and after each word.
std::string SpacedWords(std::string_view text) {
  std::string words = " ";
  while (!text.empty()) {
    const int32_t code = TakeCharacter(text).first;
    const utf8proc_category_t kind = utf8proc_category(code);
    if (code > 0 && kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NO) {
      std::array<utf8proc_uint8_t, 4> bytes{};
      words.append(bytes.begin(),
                   bytes.begin() + utf8proc_encode_char(utf8proc_tolower(code), bytes.data()));
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return words.back() == ' ' ? words : words + ' ';
}

// Where events overlap, all whom they name are on call.
std::vector<Shift> ShiftsOf(const std::vector<Occurrence>& events,
                            std::span<const RotaMember> members) {
  std::map<std::string_view, std::vector<size_t>> named;
  std::map<Time, std::vector<std::pair<size_t, int>>> changes;
  for (const Occurrence& event : events) {
    const auto [known, fresh] = named.try_emplace(event.title);
    if (fresh) known->second = MembersNamedIn(event.title, members);
    for (const size_t member : known->second) {
      changes[event.span.began()].emplace_back(member, 1);
      changes[event.span.ended].emplace_back(member, -1);
    }
  }
  std::vector<Shift> shifts;
  std::vector<int> events_of(members.size());
  for (const auto& [time, steps] : changes) {
    for (const auto& [member, step] : steps) events_of[member] += step;
    Shift shift{time};
    for (size_t member = 0; member < members.size(); ++member) {
      if (events_of[member] > 0) shift.members.push_back(member);
    }
    if (!shifts.empty() && shifts.back().until == kNever) {
      if (shifts.back().members == shift.members) continue;
      shifts.back().until = time;
    }
    if (!shift.members.empty()) shifts.push_back(std::move(shift));
  }
  return shifts;
}

}  // namespace

// A longer name goes first and uses up its words, so "ann marie" is not also "ann".
std::vector<size_t> MembersNamedIn(std::string_view title, std::span<const RotaMember> members) {
  std::map<std::string, std::vector<size_t>> by_name;
  for (size_t member = 0; member < members.size(); ++member) {
    by_name[SpacedWords(members[member].name)].push_back(member);
    for (const std::string& receiver : members[member].receivers) {
      const auto has_it = [&](const RotaMember& other) {
        return Contains(other.receivers, receiver);
      };
      if (std::ranges::count_if(members, has_it) == 1)
        by_name[SpacedWords(receiver)].push_back(member);
    }
  }
  std::vector<std::string> names = KeysOf(by_name);
  std::ranges::stable_sort(names, std::greater(), &std::string::size);
  std::string words = SpacedWords(title);
  std::vector<size_t> found;
  for (const std::string& name : names) {
    if (name == " " || words.find(name) == std::string::npos) continue;
    words = Replace(words, name, " / ");
    std::ranges::copy_if(by_name[name], std::back_inserter(found),
                         [&](size_t member) { return !Contains(found, member); });
  }
  std::ranges::sort(found);
  return found;
}

Rota::Rota(Rotation rotation, const std::vector<Occurrence>& events, std::vector<Cover> covers)
    : rotation_(std::move(rotation)),
      listed_(ShiftsOf(events, rotation_.members)),
      covers_(std::move(covers)) {
  std::erase_if(covers_, [&](const Cover& cover) { return !FindMember(cover.member); });
}

std::optional<size_t> Rota::FindMember(const std::string& name) const {
  const std::vector<RotaMember>& members = rotation_.members;
  auto found = std::ranges::find(members, name, &RotaMember::name);
  const auto has_it = [&](const RotaMember& member) { return Contains(member.receivers, name); };
  if (found == members.end() && std::ranges::count_if(members, has_it) == 1)
    found = std::ranges::find_if(members, has_it);
  if (found == members.end()) return std::nullopt;
  return found - members.begin();
}

Shift Rota::Hole(Time from, Time until) const {
  Shift hole{from, until, std::vector<size_t>(rotation_.members.size()), true};
  std::iota(hole.members.begin(), hole.members.end(), 0);
  return hole;
}

// Turns are counted in local time, so they change at the same hour when the clocks have.
Shift Rota::ByTurns(Time wall) const {
  const int64_t seconds = rotation_.every / 1s;
  const auto start_of = [&](int64_t turn) {
    return FromAbsl(absl::FromCivil(rotation_.from + turn * seconds, rotation_.zone));
  };
  if (wall < start_of(0)) return Hole(kAtOnce, start_of(0));
  int64_t turn =
      std::max<int64_t>(rotation_.zone.At(ToAbsl(wall)).cs - rotation_.from, 0) / seconds;
  while (start_of(turn + 1) <= wall) ++turn;  // Needed in the hour that is repeated in autumn.
  return {
      start_of(turn), start_of(turn + 1), {static_cast<size_t>(turn) % rotation_.members.size()}};
}

Shift Rota::ByCalendar(Time wall) const {
  const auto next = std::ranges::upper_bound(listed_, wall, {}, &Shift::until);
  if (next != listed_.end() && next->Has(wall)) return *next;
  return Hole(next == listed_.begin() ? kAtOnce : std::prev(next)->until,
              next == listed_.end() ? kNever : next->from);
}

Shift Rota::At(Time wall) const {
  Shift shift = Planned(wall);
  for (const Cover& cover : covers_) {
    if (cover.until <= wall) {
      shift.from = std::max(shift.from, cover.until);
    } else if (cover.from > wall) {
      shift.until = std::min(shift.until, cover.from);
    } else {
      shift = {cover.from, cover.until, {FindMember(cover.member).value()}, false, cover.id};
    }
  }
  return shift;
}

Shift Rota::NextAfter(Time wall) const {
  const Shift current = At(wall);
  const Shift planned = Planned(wall);
  const auto is_on_call = [&](size_t member) { return Contains(current.members, member); };
  const auto is_busy_or_away = [&](size_t member) {
    return is_on_call(member) || (!planned.hole && Contains(planned.members, member));
  };
  Shift others = Hole(kNever, kNever);
  others.hole = false;
  std::vector<size_t> free = others.members;
  std::erase_if(free, is_busy_or_away);
  // If nobody is free, the next is anyone not on call. In a hole, it is whoever's shift ends it.
  const auto is_out = [&](size_t member) {
    return free.empty() ? is_on_call(member) && !current.hole : is_busy_or_away(member);
  };
  Shift next = current;
  for (size_t ahead = 0; ahead < kMostShiftsAhead && next.until != kNever; ++ahead) {
    next = At(next.until);
    std::erase_if(next.members, is_out);
    if (!next.hole && !next.members.empty()) return next;
  }
  if (!std::ranges::all_of(others.members, is_out)) std::erase_if(others.members, is_out);
  return others;
}

std::vector<Shift> Rota::During(const Span& span, size_t most) const {
  std::vector<Shift> shifts;
  for (Time wall = span.began(); wall < span.ended && shifts.size() < most;)
    wall = shifts.emplace_back(At(wall)).until;
  return shifts;
}

std::vector<std::string> Rota::NamesIn(const Shift& shift) const {
  std::vector<std::string> names;
  names.reserve(shift.members.size());
  for (const size_t member : shift.members) names.push_back(rotation_.members[member].name);
  return names;
}

std::vector<std::string> Rota::ReceiversIn(const Shift& shift) const {
  std::vector<std::string> receivers;
  for (const size_t member : shift.members)
    AddMissing(rotation_.members[member].receivers, receivers);
  return receivers;
}

}  // namespace heartwatch
