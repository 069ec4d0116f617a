#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// A systemd unit's assignments, in the order that they apply.
class SystemdUnit {
 public:
  struct Assignment {
    std::string key;  // With its section: "Timer.OnCalendar".
    std::string value;
  };

  // Adds its file, or a drop-in.
  void Read(std::string_view text);

  [[nodiscard]] const std::vector<Assignment>& assignments() const { return assignments_; }

  // The values since the last empty one, which resets a list.
  [[nodiscard]] std::vector<std::string> All(std::string_view key) const;
  [[nodiscard]] std::string Last(std::string_view key) const;

  // The last value that is a valid time span, since systemd ignores any other.
  [[nodiscard]] std::optional<Duration> Span(std::string_view key) const;

 private:
  std::vector<Assignment> assignments_;
};

// ParseTimeSpan follows systemd.time(7), and rounds up to a millisecond. Any span beyond a century
// is kEndlessSpan.
inline constexpr Duration kEndlessSpan = 36500 * 24h;
std::optional<Duration> ParseTimeSpan(std::string_view text);

// "a@b.timer" has the instance "b" and the template "a@.timer". Others have neither.
std::string InstanceOf(const std::string& unit);
std::string TemplateOf(const std::string& unit);

}  // namespace heartwatch
