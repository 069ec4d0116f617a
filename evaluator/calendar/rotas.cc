#include "evaluator/calendar/rotas.h"

#include <algorithm>
#include <utility>

namespace heartwatch {

void Rotas::Configure(Rotations rotations) {
  rotations_ = std::move(rotations);
  entries_.clear();
}

Rotas::Entry* Rotas::EntryOf(std::string_view name) const {
  if (std::exchange(edition_, calendars_.edition()) != calendars_.edition()) entries_.clear();
  if (const auto known = entries_.find(name); known != entries_.end()) return &known->second;
  const auto found = rotations_.find(name);
  if (found == rotations_.end()) return nullptr;
  const Rotation& rotation = found->second;
  std::vector<Cover> own;
  std::ranges::copy_if(covers_.list, std::back_inserter(own),
                       [&](const Cover& cover) { return cover.rotation == name; });
  Rota rota(rotation, calendars_.OccurrencesOf(rotation.calendar, rotation.zone), std::move(own));
  return &entries_.emplace(name, Entry{std::move(rota)}).first->second;
}

const Rota* Rotas::Find(std::string_view name) const {
  const Entry* entry = EntryOf(name);
  return entry == nullptr ? nullptr : &entry->rota;
}

const Rotas::OnCall& Rotas::At(std::string_view name, Time wall) const {
  static const OnCall kNobody;
  Entry* entry = EntryOf(name);
  if (entry == nullptr) return kNobody;
  for (const OnCall& answer : entry->recent) {
    if (answer.shift.Has(wall)) return answer;
  }
  constexpr size_t kMostRecent = 8;
  if (entry->recent.size() == kMostRecent) entry->recent.clear();
  const Rota& rota = entry->rota;
  Shift shift = rota.At(wall);
  const bool known = !shift.hole || !calendars_.IsAwaited(rota.rotation().calendar);
  std::vector<std::string> now = rota.ReceiversIn(shift);
  // Who is being covered for, and so who is next, can change in the middle of a cover.
  const Shift planned = rota.Planned(wall);
  shift.from = std::max(shift.from, planned.from);
  shift.until = std::min(shift.until, planned.until);
  return entry->recent.emplace_back(
      OnCall{std::move(shift), std::move(now), rota.ReceiversIn(rota.NextAfter(wall)), known});
}

bool Rotas::IsOnCallAnywhere(const std::string& receiver, Time wall) const {
  return std::ranges::any_of(
      rotations_, [&](const auto& one) { return Contains(At(one.first, wall).now, receiver); });
}

absl::StatusOr<Cover> Rotas::Add(Cover cover, Time wall) {
  const Rota* rota = Find(cover.rotation);
  if (rota == nullptr) return absl::NotFoundError("no such rotation");
  const std::vector<RotaMember>& members = rota->rotation().members;
  const std::optional<size_t> member = rota->FindMember(cover.member);
  if (!member) {
    std::vector<std::string> names(members.size());
    std::ranges::transform(members, names.begin(), &RotaMember::name);
    return absl::InvalidArgumentError("member: expected one of " + Join(names, ", "));
  }
  cover.member = members[*member].name;
  cover.from = std::max(cover.from, wall);
  if (cover.until <= cover.from)
    return absl::InvalidArgumentError("until: must be after both 'from' and the present");
  const Shift standing = rota->At(cover.from);
  if (standing.cover != 0 && standing.members[0] == *member && standing.until == cover.until)
    return *std::ranges::find(covers_.list, standing.cover, &Cover::id);

  std::erase_if(covers_.list, [&](const Cover& old) { return old.until + kCoversKept < wall; });
  const auto is_own = [&](const Cover& other) { return other.rotation == cover.rotation; };
  if (std::cmp_greater_equal(std::ranges::count_if(covers_.list, is_own), kMostCovers)) {
    const auto over = std::ranges::find_if(
        covers_.list, [&](const Cover& old) { return is_own(old) && old.until <= wall; });
    if (over == covers_.list.end())
      return absl::ResourceExhaustedError("the rotation has 1,000 covers, which is the limit");
    covers_.list.erase(over);
  }
  cover.id = ++covers_.last_id;
  NoteChange(cover.rotation);
  return covers_.list.emplace_back(std::move(cover));
}

absl::StatusOr<Cover> Rotas::Remove(const std::string& rotation, int64_t id, Time wall) {
  const auto found = std::ranges::find(covers_.list, id, &Cover::id);
  if (found == covers_.list.end() || found->rotation != rotation || found->until <= wall)
    return absl::NotFoundError("no such cover");
  const Cover removed = *found;
  found->until = wall;
  if (found->from >= wall) covers_.list.erase(found);
  NoteChange(rotation);
  return removed;
}

void Rotas::NoteChange(const std::string& rotation) {
  entries_.erase(rotation);
  changed_ = true;
}

std::optional<Covers> Rotas::TakeChanges() {
  return std::exchange(changed_, false) ? std::optional(covers_) : std::nullopt;
}

}  // namespace heartwatch
