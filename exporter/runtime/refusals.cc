#include "exporter/runtime/refusals.h"

#include <fmt/core.h>

#include <utility>

namespace heartwatch {
namespace {

std::string LineAbout(const RefusedReport& report, int64_t unlogged) {
  const auto part = [](const char* before, const std::string& text) {
    return text.empty() ? text : before + text;
  };
  return fmt::format("refused a report{} ({}): {}; through {}{}{}{}", part(" for ", report.agent),
                     Name(report.cause), report.error, report.route, part(" from ", report.address),
                     part(" with ", report.sender),
                     unlogged == 0 ? "" : fmt::format("; {} before it were not logged", unlogged));
}

}  // namespace

RefusalCause RefusalCauseOf(const absl::Status& error) {
  using enum RefusalCause;
  if (absl::IsUnauthenticated(error)) return kUnauthenticated;
  if (absl::IsPermissionDenied(error)) return kForbidden;
  if (absl::IsNotFound(error)) return kUnknownAgent;
  if (absl::IsOutOfRange(error)) return kTooLarge;
  if (absl::IsResourceExhausted(error)) return kFleetFull;
  return absl::IsUnavailable(error) ? kUnavailable : kInvalid;
}

std::optional<std::string> Refusals::Add(const RefusedReport& report, Time wall, SteadyTime now) {
  const MutexLock lock(mutex_);
  if (records_.size() == kMostKept && !records_.contains(report)) {
    records_.erase(
        std::ranges::min_element(records_, {}, [](auto& kept) { return kept.second.turn; }));
  }
  Record& record = records_[report];
  if (record.count++ == 0) record.first_at = wall;
  record.last_at = wall;
  record.turn = ++turns_;
  if (now < record.quiet_until || !TakeLine(now)) {
    ++unlogged_;
    return std::nullopt;
  }
  record.quiet_until = now + kLogAgainAfter;
  return LineAbout(report, std::exchange(unlogged_, 0));
}

bool Refusals::TakeLine(SteadyTime now) {
  if (now >= minute_ends_) {
    minute_ends_ = now + 1min;
    lines_left_ = kLinesPerMinute;
  }
  if (lines_left_ == 0) return false;
  --lines_left_;
  return true;
}

std::vector<Refusals::Entry> Refusals::Latest() const {
  std::map<int64_t, Entry, std::greater<>> by_turn;
  const MutexLock lock(mutex_);
  for (const auto& [report, record] : records_) {
    by_turn[record.turn] = {report, record.first_at, record.last_at, record.count};
  }
  std::vector<Entry> entries;
  entries.reserve(by_turn.size());
  for (auto& [turn, entry] : by_turn) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace heartwatch
