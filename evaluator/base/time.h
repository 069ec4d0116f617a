#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace heartwatch {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;

// On the core's timeline, unless it is said to be wall time. Clock relates the two.
using Time = std::chrono::sys_time<Duration>;

// Bounds for comparisons. Never do arithmetic on them, except through Plus.
inline constexpr Time kNever = Time::max();
inline constexpr Time kAtOnce = Time::min();

constexpr Time Plus(Time time, Duration more) { return time == kNever ? time : time + more; }

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline double UnixSeconds(Time time) { return Seconds(time.time_since_epoch()); }
inline int64_t UnixMillis(Time time) { return time.time_since_epoch().count(); }
inline absl::Time ToAbsl(Time time) { return absl::FromUnixMillis(UnixMillis(time)); }
inline Time FromAbsl(absl::Time time) { return Time(Duration(absl::ToUnixMillis(time))); }

// For the shell only: the core is always handed its time.
inline Time WallNow() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

// Reads "500ms", "1h30m", "2 days" or a bare number of seconds, up to 100 years.
absl::StatusOr<Duration> ParseDuration(std::string_view text);

// Exact, in the form that ParseDuration reads.
std::string FormatDuration(Duration duration);

// Rounded down to what a person needs: "45s", "12m", "1d2h".
std::string RoughDuration(Duration duration);

struct Timestamp {
  Time time;
  bool has_offset = true;
};

// Reads RFC 3339 (UTC if it has no offset) or a Unix time.
std::optional<Timestamp> ParseTimestamp(std::string_view text);

// Reads a local date, with or without a time, such as "2027-01-04 09:00".
std::optional<absl::CivilSecond> ParseLocalTime(std::string_view text);
// Reads a time as a person types it: either form above, in `zone` unless it has an offset.
absl::StatusOr<Time> ParseTimeIn(std::string_view text, absl::TimeZone zone);
// Seconds, milliseconds, microseconds or nanoseconds, told apart by size.
std::optional<Timestamp> FromUnixNumber(double number);

// RFC 3339, with a fraction only where there is one.
std::string FormatTime(Time time, absl::TimeZone zone = absl::UTCTimeZone());

// An IANA name such as "Europe/Oslo".
absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name);

// The name of the zone that this machine's cron and timers follow, whatever TZ says, if it has one.
std::optional<std::string> MachineZone();

}  // namespace heartwatch
