#include "evaluator/store/times_log.h"

#include <fcntl.h>
#include <zlib.h>

#include <fstream>

#include "evaluator/base/status.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

// A record is a LogHead and `count` entries, in the machine's byte order. This is part of the
// store's format.
struct LogHead {
  uint32_t checksum;  // CRC-32 of `listening_at` and the entries.
  uint32_t count;
  int64_t listening_at;
};

struct LogEntry {
  uint32_t slot;
  uint32_t heard_before;  // So many milliseconds before `listening_at`.
  int64_t last_success;   // 0 for none.
  int64_t progress_at;
};
static_assert(sizeof(LogHead) == 16 && sizeof(LogEntry) == 24);

constexpr int64_t kShortestLongLog = 1 << 20;
constexpr int64_t kLogBytesPerSlot = 300;

std::string LogPath(const std::string& store) { return store + "-times"; }

uint32_t ChecksumOf(const LogHead& head, std::span<const LogEntry> entries) {
  uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(&head.listening_at), sizeof(int64_t));
  if (!entries.empty())
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(entries.data()), entries.size_bytes());
  return static_cast<uint32_t>(sum);
}

void RequireWritten(bool written) {
  if (written) return;
  const bool full = errno == ENOSPC || errno == EDQUOT;
  throw StoreError(Cause(SystemError("its log of times")),
                   full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable);
}

}  // namespace

LoggedTimes TimesLog::Read(const std::string& path) {
  LoggedTimes logged;
  std::ifstream file(LogPath(path), std::ios::binary | std::ios::ate);
  const int64_t size = file.tellg();
  file.seekg(0);
  std::vector<LogEntry> entries;
  for (LogHead head{}; file.read(reinterpret_cast<char*>(&head), sizeof(head));) {
    const auto length = static_cast<int64_t>(head.count * sizeof(LogEntry));
    if (length > size - logged.bytes) break;
    entries.resize(head.count);
    file.read(reinterpret_cast<char*>(entries.data()), length);
    if (!file || head.checksum != ChecksumOf(head, entries)) break;

    const Time at{Duration(head.listening_at)};
    logged.listening_at = at;
    logged.bytes += static_cast<int64_t>(sizeof(head)) + length;
    for (const auto& [slot, heard_before, success, progress] : entries) {
      if (slot >= logged.by_slot.size()) logged.by_slot.resize(size_t{slot} + 1);
      const auto last_success =
          success == 0 ? std::nullopt : std::optional(Time(Duration(success)));
      logged.by_slot[slot] = {
          {slot, at - Duration(heard_before), last_success, Time(Duration(progress))}, at};
    }
  }
  return logged;
}

void LoggedTimes::ApplyTo(Changes& stored, Database& database, const RunJournal& journal) const {
  stored.bookmark.listening_at = std::max(stored.bookmark.listening_at, listening_at);
  std::vector<bool> newer(by_slot.size());
  Statement rows = database.Prepare("SELECT slot, logged_until FROM agent_times WHERE slot < ?1");
  for (rows.With(std::ssize(by_slot)); rows.Step();) {
    const auto slot = static_cast<Slot>(rows.Integer(0));
    newer[slot] = by_slot[slot].logged_at > rows.TimeAt(1);
  }
  for (auto& [slot, packed] : stored.agents) {
    if (slot >= newer.size() || !newer[slot] || journal.records().contains(slot)) continue;
    const AgentTimes& times = by_slot[slot].times;
    Agent agent = *packed;
    agent.heard_at = times.heard_at;
    agent.last_success = times.last_success;
    agent.progress_at = times.progress_at;
    packed = agent;
  }
}

void LoggedTimes::WriteTo(Database& database, Pace& pace) const {
  Write(database, pace,
        "UPDATE agent_times SET heard_at = ?2, last_success = ?3, progress_at = ?4, "
        "logged_until = ?5 WHERE slot = ?1 AND logged_until < ?5");
}

void LoggedTimes::WriteToOlderFormat(Database& database, Pace& pace) const {
  Write(database, pace,
        "UPDATE agent_times SET heard_at = ?2, last_success = ?3, progress_at = ?4 "
        "WHERE slot = ?1 AND heard_at < ?2 "
        "AND (SELECT record ->> 'known_since' FROM agents WHERE slot = ?1) < ?5");
}

void LoggedTimes::Write(Database& database, Pace& pace, const std::string& update_sql) const {
  std::optional<Bookmark> bookmark;
  for (Statement row = database.Prepare("SELECT record FROM meta WHERE key = 'bookmark'");
       row.Step();) {
    bookmark = Decode<Bookmark>(row.Text(0));
  }
  if (!bookmark) return;
  bookmark->listening_at = std::max(bookmark->listening_at, listening_at);
  database.PreparePut(kMeta).Run(std::string_view("bookmark"), Encode(*bookmark));

  Statement update = database.Prepare(update_sql);
  pace.Each(by_slot, [&](const Entry& entry) {
    const auto& [slot, heard_at, success, progress] = entry.times;
    if (heard_at) update.Run(slot, heard_at, success, progress, entry.logged_at);
  });
}

TimesLog::TimesLog(const std::string& path, const LoggedTimes& read, Time listening_at)
    : path_(LogPath(path)),
      bytes_(read.bytes),
      slots_(read.by_slot.size()),
      logged_until_(listening_at) {}

void TimesLog::Append(const std::vector<AgentTimes>& times, Time listening_at) {
  listening_at = std::max(listening_at, logged_until_ + 1ms);
  if (!file_) {
    Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    RequireWritten(file && ftruncate(file.get(), bytes_) == 0);
    file_ = std::move(file);
  }
  std::vector<LogEntry> entries;
  for (const auto& [slot, heard_at, success, progress] : times) {
    // One that does not fit is not from a recent heartbeat, so the store has it.
    if (!heard_at || !std::in_range<uint32_t>((listening_at - *heard_at).count())) continue;
    entries.push_back({slot, static_cast<uint32_t>((listening_at - *heard_at).count()),
                       UnixMillis(success.value_or(Time())), UnixMillis(progress)});
    slots_ = std::max(slots_, size_t{slot} + 1);
  }
  LogHead head{0, static_cast<uint32_t>(entries.size()), UnixMillis(listening_at)};
  head.checksum = ChecksumOf(head, entries);
  std::string record(reinterpret_cast<const char*>(&head), sizeof(head));
  record.append(reinterpret_cast<const char*>(entries.data()), std::span(entries).size_bytes());

  // After a write that failed halfway, the next one takes its place.
  RequireWritten(lseek(file_.get(), bytes_, SEEK_SET) == bytes_ && WriteAll(file_.get(), record));
  bytes_ += std::ssize(record);
  logged_until_ = listening_at;
}

void TimesLog::Clear() {
  file_ = Descriptor();
  bytes_ = 0;
  RequireWritten(unlink(path_.c_str()) == 0 || errno == ENOENT);
}

bool TimesLog::IsLong() const {
  return bytes_ > std::max(kShortestLongLog, kLogBytesPerSlot * static_cast<int64_t>(slots_));
}

}  // namespace heartwatch
