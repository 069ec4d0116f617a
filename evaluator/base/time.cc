#include "evaluator/base/time.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

struct Unit {
  Duration size;
  std::array<std::string_view, 5> names;
};

constexpr std::array<Unit, 6> kUnits{{
    {168h, {"w", "week", "weeks"}},
    {24h, {"d", "day", "days"}},
    {1h, {"h", "hr", "hrs", "hour", "hours"}},
    {1min, {"m", "min", "mins", "minute", "minutes"}},
    {1s, {"s", "sec", "secs", "second", "seconds"}},
    {1ms, {"ms", "msec", "millisecond", "milliseconds"}},
}};

constexpr Duration kLongest = 100 * 365 * 24h;
constexpr double kYear10000 = 253402300800;

std::optional<Duration> UnitSize(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const std::string lower = Lower(name);
  for (const Unit& unit : kUnits) {
    if (Contains(unit.names, lower)) return unit.size;
  }
  return std::nullopt;
}

std::optional<Time> ParseAs(const char* format, std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr)) return std::nullopt;
  return FromAbsl(time);
}

// Abseil would also take a path, or "localtime", which differs between machines. It also caches
// every name that it is asked for, so it is given only a zone's canonical spelling.
bool IsZoneName(const std::string& name) {
  const auto is_part = [](std::string_view part) {
    return !part.empty() && std::isupper(static_cast<unsigned char>(part[0])) != 0;
  };
  if (!std::ranges::all_of(Split(name, '/'), is_part) || !IsPrintableAscii(name)) return false;
  const char* chosen = std::getenv("TZDIR");
  const std::filesystem::path zones =
      chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
  std::error_code error;
  return std::filesystem::is_regular_file(zones / name, error);
}

}  // namespace

absl::StatusOr<Duration> ParseDuration(std::string_view text) {
  const auto malformed = [] {
    return absl::InvalidArgumentError("expected a duration such as 90s, 10m, 1h30m or 2d");
  };
  text = Trim(text);
  double millis = 0;
  if (const std::optional<double> seconds = ParseNumber(text)) {
    millis = *seconds * 1000;
  } else {
    do {
      double count = 0;
      const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
      if (error != std::errc() || !(count >= 0)) return malformed();
      text = Trim({end, text.end()});
      const std::string_view name = text.substr(0, text.find_first_of(" 0123456789."));
      if (name == "M") {
        return absl::InvalidArgumentError("M could be minutes or months: write m, or use d");
      }
      const std::optional<Duration> size = UnitSize(name);
      if (!size) return malformed();
      millis += count * static_cast<double>(size->count());
      text = Trim(text.substr(name.size()));
    } while (!text.empty());
  }
  if (millis < 0) return absl::InvalidArgumentError("a duration cannot be negative");
  if (millis > static_cast<double>(kLongest.count())) {
    return absl::InvalidArgumentError("a duration can be at most 100 years");
  }
  return Duration(std::llround(millis));
}

std::string FormatDuration(Duration duration) {
  std::string text;
  for (const Unit& unit : kUnits) {
    if (unit.size > 24h || duration < unit.size) continue;
    text += fmt::format("{}{}", duration / unit.size, unit.names[0]);
    duration %= unit.size;
  }
  return text.empty() ? "0s" : text;
}

std::string RoughDuration(Duration duration) {
  Duration grain = 1ms;
  if (duration >= 1s) grain = 1s;
  if (duration >= 5min) grain = 1min;
  if (duration >= 24h) grain = 1h;
  return FormatDuration(duration - duration % grain);
}

std::optional<Timestamp> ParseTimestamp(std::string_view text) {
  text = Trim(text);
  // Insisting on a four-digit year also keeps out Abseil's "infinite-future".
  if (text.size() < 16 || text[4] != '-' || !IsDigits(text.substr(0, 4))) {
    const std::optional<double> number = ParseNumber(text);
    return number ? FromUnixNumber(*number) : std::nullopt;
  }
  const bool spaced = text[10] == ' ';
  if (auto time = ParseAs(spaced ? "%Y-%m-%d %H:%M:%E*S %Ez" : "%Y-%m-%d%ET%H:%M:%E*S %Ez", text)) {
    return Timestamp{*time, true};
  }
  if (auto time = ParseAs(spaced ? "%Y-%m-%d %H:%M:%E*S" : "%Y-%m-%d%ET%H:%M:%E*S", text)) {
    return Timestamp{*time, false};
  }
  return std::nullopt;
}

std::optional<absl::CivilSecond> ParseLocalTime(std::string_view text) {
  std::string plain(Trim(text));
  if (plain.size() < 10 || !IsDigits(plain.substr(0, 4)) || plain[4] != '-') return std::nullopt;
  if (plain.size() > 10 && plain[10] == ' ') plain[10] = 'T';
  for (const char* format : {"%Y-%m-%d%ET%H:%M:%S", "%Y-%m-%d%ET%H:%M", "%Y-%m-%d"}) {
    if (const auto time = ParseAs(format, plain)) return absl::UTCTimeZone().At(ToAbsl(*time)).cs;
  }
  return std::nullopt;
}

absl::StatusOr<Time> ParseTimeIn(std::string_view text, absl::TimeZone zone) {
  if (const auto local = ParseLocalTime(text)) return FromAbsl(absl::FromCivil(*local, zone));
  // A year alone, or a time of day without its colon, would pass for a Unix time in 1970.
  constexpr Time kEarliest(std::chrono::seconds(1'000'000'000));
  if (const auto stamp = ParseTimestamp(text); stamp && stamp->time >= kEarliest) {
    if (stamp->has_offset) return stamp->time;
    return FromAbsl(absl::FromCivil(absl::UTCTimeZone().At(ToAbsl(stamp->time)).cs, zone));
  }
  if (const auto time = ParseAs("%E4Y-%m-%d%ET%H:%M %Ez", Replace(Trim(text), " ", "T")))
    return *time;
  return absl::InvalidArgumentError(
      "expected a time such as '2027-01-04 09:00' or 2027-01-04T09:00:00+01:00");
}

std::optional<Timestamp> FromUnixNumber(double number) {
  for (int step = 0; step < 3 && number >= 1e11; ++step) number /= 1000;
  if (!(number >= 0 && number < kYear10000)) return std::nullopt;
  return Timestamp{Time(Duration(std::llround(number * 1000)))};
}

// A listing has millions of these, and absl::FormatTime would take most of its time.
std::string FormatTime(Time time, absl::TimeZone zone) {
  const absl::TimeZone::CivilInfo local = zone.At(ToAbsl(time));
  std::string text = fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"),
                                 local.cs.year(), local.cs.month(), local.cs.day(), local.cs.hour(),
                                 local.cs.minute(), local.cs.second());
  if (const int64_t millis = absl::ToInt64Milliseconds(local.subsecond); millis != 0)
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(".{:03}"), millis);
  return text += zone == absl::UTCTimeZone() ? "Z" : absl::FormatTime("%Ez", ToAbsl(time), zone);
}

absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name) {
  if (Lower(name) == "utc") return absl::UTCTimeZone();
  if (absl::TimeZone zone; IsZoneName(name) && absl::LoadTimeZone(name, &zone)) return zone;
  return absl::InvalidArgumentError(
      fmt::format("unknown time zone '{}': use an IANA name such as America/New_York", name));
}

std::optional<std::string> MachineZone() {
  constexpr std::string_view kZones = "zoneinfo/";
  std::error_code error;
  const std::string path = std::filesystem::read_symlink("/etc/localtime", error);
  if (error == std::errc::no_such_file_or_directory || path.ends_with("/UTC")) return "UTC";
  const size_t at = path.find(kZones);
  return at == std::string::npos ? std::nullopt : std::optional(path.substr(at + kZones.size()));
}

}  // namespace heartwatch
