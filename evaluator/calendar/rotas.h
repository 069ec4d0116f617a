#pragma once

#include "evaluator/calendar/calendars.h"
#include "evaluator/calendar/rota.h"

namespace heartwatch {

struct Covers {
  int64_t last_id = 0;
  std::vector<Cover> list{};  // Oldest first.
};

// Who is on call: the rotations in force, with their covers. Times are wall times. Not thread-safe.
class Rotas {
 public:
  static constexpr size_t kMostCovers = 1000;  // In one rotation.
  // How long a cover is remembered after its end, for the questions about the past.
  static constexpr Duration kCoversKept = 35 * 24h;

  Rotas(const Calendars& calendars, Rotations rotations, Covers stored = {})
      : calendars_(calendars), rotations_(std::move(rotations)), covers_(std::move(stored)) {}

  // A cover outlasts its rotation or its member, in case the next reload brings them back.
  void Configure(Rotations rotations);
  // Returns the cover as it is kept. Adding the same one again changes nothing.
  absl::StatusOr<Cover> Add(Cover cover, Time wall);
  // A cover that has begun is ended now instead, and so stays on record.
  absl::StatusOr<Cover> Remove(const std::string& rotation, int64_t id, Time wall);

  // Null if there is no such rotation. Valid until the rotations, covers or calendars change.
  [[nodiscard]] const Rota* Find(std::string_view name) const;

  // The receivers that are on call in one rotation, and next. `shift` says for how long this holds.
  struct OnCall {
    Shift shift{kNever};
    std::vector<std::string> now{};
    std::vector<std::string> next{};
    bool known = true;  // False while its calendar awaits its first reading.
  };
  // The reference is valid until the next call.
  [[nodiscard]] const OnCall& At(std::string_view name, Time wall) const;
  [[nodiscard]] bool IsOnCallAnywhere(const std::string& receiver, Time wall) const;

  [[nodiscard]] const Calendars& calendars() const { return calendars_; }
  [[nodiscard]] const Rotations& rotations() const { return rotations_; }
  [[nodiscard]] int64_t last_id() const { return covers_.last_id; }
  [[nodiscard]] const std::vector<Cover>& covers() const { return covers_.list; }

  [[nodiscard]] bool HasChanges() const { return changed_; }
  void MarkAllChanged() { changed_ = true; }
  std::optional<Covers> TakeChanges();

 private:
  struct Entry {
    Rota rota;
    std::vector<OnCall> recent{};
  };

  [[nodiscard]] Entry* EntryOf(std::string_view name) const;
  void NoteChange(const std::string& rotation);

  const Calendars& calendars_;
  Rotations rotations_;
  Covers covers_;
  bool changed_ = false;
  mutable std::map<std::string, Entry, std::less<>> entries_;  // Made when they are asked for.
  mutable int64_t edition_ = 0;  // The calendars' edition in `entries_`.
};

}  // namespace heartwatch
