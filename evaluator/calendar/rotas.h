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
  // Gives it as it is kept. The same one again changes nothing.
  absl::StatusOr<Cover> Add(Cover cover, Time wall);
  // One that has begun ends now, and so stays on record.
  absl::StatusOr<Cover> Remove(const std::string& rotation, int64_t id, Time wall);

  // None if there is no such rotation. It lasts until this or the calendars change.
  [[nodiscard]] const Rota* Find(std::string_view name) const;

  // The receivers of one rotation's members, for the time until that may change.
  struct OnCall {
    Shift shift{kNever};
    std::vector<std::string> now{};
    std::vector<std::string> next{};
    bool known = true;  // Or else its calendar is about to be read for the first time.
  };
  // The answer lasts until the next question.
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
  mutable int64_t edition_ = 0;                                // Of the calendars in those.
};

}  // namespace heartwatch
